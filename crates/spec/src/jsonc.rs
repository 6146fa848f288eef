//! JSON with comments and trailing commas, as editors write their configs.

use jsonc_parser::ParseOptions;
use mcp_parity_model::Json;

use crate::Mistake;
use crate::yaml::Source;

/// Parses the file called `name`. The mistake's `message` quotes nothing of the text, so it can be
/// shown alone for a file that holds secrets.
pub fn parse_jsonc(name: &str, text: &str) -> Result<Json, Mistake> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let source = Source::new(name, text.to_owned());
    let parsed = jsonc_parser::parse_to_serde_value::<serde_json::Value>(source.text(), &options);
    parsed.map(Json::from).map_err(|error| {
        let at = source.position(source.text().floor_char_boundary(error.range().start));
        let cause = error.kind().to_string().to_lowercase();
        Mistake::new(format!("{name} is not JSON: {cause} at line {}", at.line)).at(Some(&at))
    })
}
