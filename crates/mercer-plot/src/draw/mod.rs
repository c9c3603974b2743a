//! Drawing tools, which know nothing of models.

mod canvas;
pub(crate) mod colour;
mod contour;
mod font;
mod frame;
mod legend;
mod page;
pub(crate) mod png;
pub(crate) mod svg;
pub(crate) mod words;

pub(crate) use canvas::Canvas;
pub(crate) use contour::Field;
pub(crate) use frame::{Axis, Frame};
pub(crate) use legend::{Key, Legend};
pub(crate) use page::{Anchor, Page, Point, Rect, Stroke};
