//! The events of libyaml's parser, as safe values.
//!
//! libyaml takes some forms that YAML 1.2 forbids, such as `[cat, -]`. Users' files have them, so a
//! stricter parser would not do.

#![expect(
    unsafe_code,
    reason = "the library has the interface of the C original"
)]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use libyaml_rs as sys;

pub(super) enum Event {
    DocumentStart,
    Alias(String),
    Scalar {
        properties: Properties,
        value: String,
        is_plain: bool,
    },
    SequenceStart(Properties),
    SequenceEnd,
    MappingStart(Properties),
    MappingEnd,
    /// The start of the stream, or the end of a document.
    Other,
}

#[derive(Clone)]
pub(super) struct Properties {
    pub(super) anchor: Option<String>,
    pub(super) tag: Option<String>,
}

/// Gives each event, or the problem that ends them, with its offset in bytes.
pub(super) struct Events<'s> {
    /// On the heap, since the parser points to itself.
    parser: NonNull<sys::yaml_parser_t>,
    has_ended: bool,
    text: PhantomData<&'s str>,
}

impl<'s> Events<'s> {
    pub(super) fn new(text: &'s str) -> Self {
        let parser = NonNull::from(Box::leak(Box::<sys::yaml_parser_t>::new_uninit())).cast();
        // SAFETY: the parser is initialised before use, and `text` outlives it. Initialising fails
        // only for want of memory, which aborts.
        unsafe {
            let _ = sys::yaml_parser_initialize(parser.as_ptr());
            sys::yaml_parser_set_encoding(parser.as_ptr(), sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(parser.as_ptr(), text.as_ptr(), text.len() as u64);
        }
        Self {
            parser,
            has_ended: false,
            text: PhantomData,
        }
    }
}

impl Iterator for Events<'_> {
    type Item = (Result<Event, String>, usize);

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let mut event = MaybeUninit::uninit();
        // SAFETY: the parser is initialised. A call that succeeds fills in the event, which is
        // copied and then freed once. One that fails sets the parser's `problem`.
        unsafe {
            if sys::yaml_parser_parse(self.parser.as_ptr(), event.as_mut_ptr()).fail {
                self.has_ended = true;
                let parser = self.parser.as_ref();
                let offset = match parser.error {
                    sys::YAML_READER_ERROR => parser.problem_offset,
                    _ => parser.problem_mark.index,
                };
                let problem = text_at(parser.problem.cast()).unwrap_or_default();
                return Some((Err(problem), offset as usize));
            }
            let event = event.assume_init_mut();
            self.has_ended = event.type_ == sys::YAML_STREAM_END_EVENT;
            let copied = (Ok(copy(event)), event.start_mark.index as usize);
            sys::yaml_event_delete(event);
            Some(copied)
        }
    }
}

impl Drop for Events<'_> {
    fn drop(&mut self) {
        // SAFETY: the parser is initialised, and its memory came from a box.
        unsafe {
            sys::yaml_parser_delete(self.parser.as_ptr());
            drop(Box::from_raw(
                self.parser
                    .cast::<MaybeUninit<sys::yaml_parser_t>>()
                    .as_ptr(),
            ));
        }
    }
}

/// # Safety
///
/// The event is as the parser gave it.
unsafe fn copy(event: &sys::yaml_event_t) -> Event {
    // SAFETY: the event's type tells which member of its data is set.
    unsafe {
        let properties = |anchor: *mut u8, tag: *mut u8| Properties {
            anchor: text_at(anchor),
            tag: text_at(tag),
        };
        match event.type_ {
            sys::YAML_DOCUMENT_START_EVENT => Event::DocumentStart,
            sys::YAML_ALIAS_EVENT => {
                Event::Alias(text_at(event.data.alias.anchor).unwrap_or_default())
            }
            sys::YAML_SCALAR_EVENT => {
                let scalar = event.data.scalar;
                let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                Event::Scalar {
                    properties: properties(scalar.anchor, scalar.tag),
                    value: String::from_utf8_lossy(bytes).into_owned(),
                    is_plain: scalar.style == sys::YAML_PLAIN_SCALAR_STYLE,
                }
            }
            sys::YAML_SEQUENCE_START_EVENT => {
                let start = event.data.sequence_start;
                Event::SequenceStart(properties(start.anchor, start.tag))
            }
            sys::YAML_MAPPING_START_EVENT => {
                let start = event.data.mapping_start;
                Event::MappingStart(properties(start.anchor, start.tag))
            }
            sys::YAML_SEQUENCE_END_EVENT => Event::SequenceEnd,
            sys::YAML_MAPPING_END_EVENT => Event::MappingEnd,
            _ => Event::Other,
        }
    }
}

/// # Safety
///
/// The pointer is null, or points to a string that ends in NUL.
unsafe fn text_at(start: *const u8) -> Option<String> {
    // SAFETY: as the caller promises.
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start.cast()) });
    text.map(|text| text.to_string_lossy().into_owned())
}
