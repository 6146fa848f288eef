//! The repository's own configs, specs and documented examples.

use super::*;
use crate::{Config, load_specs};

pub(super) fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

#[test]
fn configs_and_their_specs_load() {
    for name in [
        "configs/parity.yaml",
        "configs/filesystem.yaml",
        "configs/hanzo.yaml",
    ] {
        let config = Config::load(&repository().join(name)).unwrap_or_else(|all| panic!("{all}"));
        let ids: Vec<_> = config.implementations.into_iter().map(|i| i.id).collect();
        let specs = load_specs(&config.specs, Some(&ids)).unwrap_or_else(|all| panic!("{all}"));
        assert!(specs.iter().map(|spec| spec.cases.len()).sum::<usize>() >= 40);
    }
}

fn examples(page: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let blocks = text.split("```yaml").skip(1);
    let blocks = blocks.map(|rest| rest.split("```").next().unwrap().to_owned());
    let blocks: Vec<_> = blocks.collect();
    assert!(!blocks.is_empty(), "{page}");
    blocks
}

#[test]
fn the_examples_in_the_docs_load() {
    for text in examples("specs.md") {
        assert!(!spec(&text).cases.is_empty());
    }
    for text in examples("scenarios.md") {
        let is_whole = text.contains("cases:");
        let text = if is_whole {
            text
        } else {
            spec_text(text.trim())
        };
        assert!(!spec(&text).cases.is_empty());
    }
    for text in examples("config.md") {
        let folder = folder(&[("parity.yaml", &text), ("python/a", ""), ("project/a", "")]);
        let config = Config::load(&folder.path().join("parity.yaml"));
        assert!(
            !config
                .unwrap_or_else(|all| panic!("{all}"))
                .implementations
                .is_empty()
        );
    }
}

#[test]
fn the_catalog_and_its_example_load() {
    let example = folder(&[("catalog.yaml", &examples("catalog.md")[0])]);
    for folder in [example.path(), &repository().join("fixtures/published")] {
        let catalog = crate::Catalog::load(&folder.join("catalog.yaml"));
        assert!(catalog.unwrap_or_else(|all| panic!("{all}")).servers.len() > 1);
    }
}
