//! The `container` block of an implementation.

use super::Reader;
use super::config::PREPARE_NAMES;
use crate::yaml::YamlNode;
use crate::{Container, Mount, schema};

impl Reader<'_> {
    pub(super) fn container(&mut self, node: &YamlNode, has_url: bool) -> Option<Container> {
        let fields = self.fields(node, "`container`", &schema::CONTAINER)?;
        let network = self.optional(&fields, "network", Self::word);
        if has_url && network.as_deref() != Some("host") {
            let message = "a container that is reached by `url` needs the host's network";
            self.report(node, message, "add `network: host`, or use stdio");
        }
        // The image is pulled before there is a workspace.
        let image = self.with_names(PREPARE_NAMES, |reader| {
            reader.required(&fields, "image", Self::word_template)
        });
        let engine = self.optional(&fields, "engine", Self::word);
        let mounts = self.list(&fields, "mounts", Self::mount);
        let user = self.optional(&fields, "user", Self::word);
        let workdir = self.optional(&fields, "workdir", Self::word_template);
        let options = self.list(&fields, "options", Self::template);
        Some(Container {
            image: image?,
            engine,
            mounts,
            network: network.unwrap_or_else(|| "none".to_owned()),
            user,
            workdir,
            options,
        })
    }

    fn mount(&mut self, node: &YamlNode) -> Option<Mount> {
        let fields = self.fields(node, "a mount", &schema::MOUNT)?;
        let source = self.required(&fields, "source", Self::existing_path);
        let target = self.required(&fields, "target", |reader, node| {
            let target = reader.word(node)?;
            match target.starts_with('/') {
                true => Some(target),
                false => reader.fail(node, "a target is an absolute path", "begin it with `/`"),
            }
        });
        let writable = self.optional(&fields, "writable", Self::flag) == Some(true);
        Some(Mount {
            source: source?,
            target: target?,
            writable,
        })
    }
}
