//! `image` in an expectation, and `images` in `compare`.

use mcp_parity_image::ImageFormat;
use mcp_parity_model::ImageSettings;

use super::Reader;
use super::matcher::MatchTarget;
use crate::Template;
use crate::expect::{ImageCheck, Operand, Test};
use crate::schema;
use crate::yaml::YamlNode;

impl Reader<'_> {
    pub(super) fn image(&mut self, node: &YamlNode) -> Option<ImageCheck> {
        let fields = self.fields(node, "`image`", &schema::IMAGE)?;
        let format = self.optional(&fields, "format", |reader, node| {
            let name = reader.choice(node, "image format", ImageFormat::NAMES)?;
            let test = Test::Equals(Operand::Text(Template::literal(name)));
            Some(reader.single(node, "image.format", test))
        });
        let mut side = |key, check| self.matcher(fields.get(key)?, check, MatchTarget::Number);
        Some(ImageCheck {
            format,
            width: side("width", "image.width"),
            height: side("height", "image.height"),
            position: self.position(node),
        })
    }

    pub(super) fn image_settings(&mut self, node: &YamlNode) -> Option<ImageSettings> {
        let fields = self.fields(node, "`images`", &schema::IMAGES)?;
        let mut settings = ImageSettings::default();
        settings.tolerance = self.optional(&fields, "tolerance", |reader, node| {
            let steps = node.spelling().and_then(|text| text.parse().ok());
            steps.or_else(|| reader.wrong_type(node, "a whole number from 0 to 255", "write 8"))
        });
        settings.pixels = self.optional(&fields, "pixels", Self::count);
        Some(settings)
    }
}
