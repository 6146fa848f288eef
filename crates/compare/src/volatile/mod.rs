//! Values that change from run to run: times that say "now", and what further passes reveal.
//!
//! One side's passes are lined up (`find`), down to single `words`. A word that changed is then
//! compared by its `form` and its `measure`. No other side is looked at, so a constant never equals it.

mod find;
mod form;
mod measure;
mod now;
mod version;
mod words;

pub(crate) use find::{Study, VolatileParts, lined_up};
pub(crate) use form::{Form, Kind};
pub(crate) use measure::Measure;
pub(crate) use now::{Epoch, Window};
pub(crate) use version::without_version;
pub(crate) use words::{Changing, TextPiece};
