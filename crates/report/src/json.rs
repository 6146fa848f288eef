//! The report as JSON.

use std::io::{self, Write};

use mcp_parity_model::{Json, Report};
use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter};

use crate::buffered;

/// Indenting more results than this would double a file that only programs read.
const MAX_INDENTED_RESULTS: usize = 500;
const MAX_INDENTED_VALUES: usize = 100_000;
/// The report and its lists. Each item of those then takes one line.
const OUTER_LEVELS: usize = 2;

/// Writes the report as indented JSON; if it is large, with each result and comparison on one line.
pub fn write_json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let is_large = report.results.len() > MAX_INDENTED_RESULTS || has_many_values(report);
    let layout = JsonLayout {
        indented: PrettyFormatter::new(),
        levels: if is_large { OUTER_LEVELS } else { usize::MAX },
        depth: 0,
    };
    let mut out = buffered(out);
    report.serialize(&mut Serializer::with_formatter(&mut out, layout))?;
    out.write_all(b"\n")?;
    out.flush()
}

fn has_many_values(report: &Report) -> bool {
    fn exceeds(value: &Json, room: &mut usize) -> bool {
        *room = room.saturating_sub(1);
        *room == 0
            || match value {
                Json::Array(items) => items.iter().any(|item| exceeds(item, room)),
                Json::Object(members) => members.values().any(|member| exceeds(member, room)),
                _ => false,
            }
    }
    let mut room = MAX_INDENTED_VALUES;
    let mut seen = report
        .results
        .iter()
        .flat_map(|result| result.observations.load());
    seen.any(|steps| {
        steps
            .iter()
            .flat_map(|step| &step.result)
            .any(|one| exceeds(one, &mut room))
    })
}

/// Indents the outer `levels` of arrays and objects, and no others.
struct JsonLayout {
    indented: PrettyFormatter<'static>,
    levels: usize,
    depth: usize,
}

/// Passes each method to the formatter for the depth, which changes by the two numbers before and
/// after the call.
macro_rules! by_depth {
    ($($method:ident($($first:ident)?) $deeper:literal $shallower:literal,)*) => {$(
        #[inline]
        fn $method<W: Write + ?Sized>(&mut self, out: &mut W $(, $first: bool)?) -> io::Result<()> {
            let depth = self.depth + $deeper;
            self.depth = depth - $shallower;
            match depth <= self.levels {
                true => self.indented.$method(out $(, $first)?),
                false => CompactFormatter.$method(out $(, $first)?),
            }
        }
    )*};
}

impl Formatter for JsonLayout {
    by_depth! {
        begin_array() 1 0,
        begin_array_value(first) 0 0,
        end_array_value() 0 0,
        end_array() 0 1,
        begin_object() 1 0,
        begin_object_key(first) 0 0,
        begin_object_value() 0 0,
        end_object_value() 0 0,
        end_object() 0 1,
    }
}
