//! What several fuzz targets share.

use mcp_parity_compare::{Acceptor, Comparer, Listed, compare_tool};
use mcp_parity_model::Json;
use mcp_parity_schema::normalize_schema;

/// Ways for a stream to arrive: at once, by the byte, and in sizes that its own bytes choose.
pub fn chunkings(stream: &[u8]) -> [Vec<&[u8]>; 3] {
    let (mut uneven, mut rest) = (Vec::new(), stream);
    while let Some(first) = rest.first() {
        let chunk;
        (chunk, rest) = rest.split_at(rest.len().min(1 + usize::from(first % 23)));
        uneven.push(chunk);
    }
    [vec![stream], stream.chunks(1).collect(), uneven]
}

/// A schema has one normal form whatever the order of its keys, and that form is its own.
pub fn check_normal_form(schema: &Json) {
    let (normal, turned) = (normalize_schema(schema), with_keys_reversed(schema));
    assert_eq!(
        normalize_schema(&turned),
        normal,
        "key order counts in {schema}"
    );
    let again = normalize_schema(&normal);
    assert!(
        again == normal,
        "{schema}\nbecomes {normal}\nand then {again}"
    );

    let [a, b] = [schema, &turned].map(|schema| Json::object([("inputSchema", schema.clone())]));
    let sides = [Listed::new("a", Some(&a)), Listed::new("b", Some(&b))];
    let diff = compare_tool("tool", &sides, &Comparer::default(), &Acceptor::default());
    let failing = diff.differences.iter().find(|found| found.fails());
    assert_eq!(failing, None, "{schema} differs from itself");
}

fn with_keys_reversed(value: &Json) -> Json {
    match value {
        Json::Array(items) => Json::Array(items.iter().map(with_keys_reversed).collect()),
        Json::Object(members) => {
            let members = members.iter().rev();
            Json::object(members.map(|(key, value)| (key, with_keys_reversed(value))))
        }
        leaf => leaf.clone(),
    }
}
