//! Writes a stored snapshot as the `paths` of a spec.

use mcp_parity_model::{Json, Location};

use crate::javascript::index;
use crate::snapshot::{SnapshotRequest, steps};

/// A matcher for each largest part of `stored` that the filters leave whole.
pub(super) fn paths(
    wanted: &SnapshotRequest,
    stored: &Json,
) -> Result<Vec<(String, Json)>, String> {
    let properties: Vec<_> = wanted.properties.iter().map(|path| steps(path)).collect();
    if properties
        .iter()
        .any(|steps| steps.last() == Some(&"length"))
    {
        return Err("its snapshot has a `length` among its properties".to_owned());
    }
    let mut walk = SnapshotWalk {
        properties,
        exclude: wanted.exclude.iter().map(|path| steps(path)).collect(),
        found: Vec::new(),
    };
    let data = wanted.filter(stored);
    walk.visit(&data, &mut Vec::new(), &Location::root());
    // mcp-jest would notice this member appear.
    let error = ["isError".to_owned()];
    if walk.is_whole(&error) && data.get("isError").is_none() {
        let absent = Json::object([("exists", false.into())]);
        walk.found.push(("$.isError".to_owned(), absent));
    }
    Ok(walk.found)
}

struct SnapshotWalk<'a> {
    properties: Vec<Vec<&'a str>>,
    exclude: Vec<Vec<&'a str>>,
    found: Vec<(String, Json)>,
}

/// Whether one is the start of the other.
fn meet(path: &[&str], here: &[String]) -> bool {
    path.iter().zip(here).all(|(step, own)| step == own)
}

impl SnapshotWalk<'_> {
    fn is_whole(&self, here: &[String]) -> bool {
        let covers = |path: &Vec<&str>| path.len() <= here.len() && meet(path, here);
        (self.properties.is_empty() || self.properties.iter().any(covers))
            && !self.exclude.iter().any(|path| meet(path, here))
    }

    fn visit(&mut self, value: &Json, here: &mut Vec<String>, location: &Location) {
        if !here.is_empty() && self.is_whole(here) {
            let matcher = Json::object([("equals", value.clone())]);
            return self.found.push((location.to_string(), matcher));
        }
        let parts: Vec<_> = match value {
            Json::Object(members) => members.iter().map(|(k, v)| (k.clone(), v)).collect(),
            Json::Array(items) => (0..).map(|at: usize| at.to_string()).zip(items).collect(),
            _ => Vec::new(),
        };
        for (step, part) in parts {
            let location = match index(&step).filter(|_| value.as_array().is_some()) {
                Some(index) => location.index(index),
                None => location.key(&step),
            };
            here.push(step);
            self.visit(part, here, &location);
            here.pop();
        }
    }
}
