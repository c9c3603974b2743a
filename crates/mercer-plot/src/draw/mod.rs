//! Drawing tools, which know nothing of models.

mod canvas;
pub(crate) mod colour;
mod contour;
mod frame;
mod legend;
pub(crate) mod words;

pub(crate) use canvas::{Anchor, Canvas, Point, Rect, Stroke};
pub(crate) use contour::Field;
pub(crate) use frame::{Axis, Frame};
pub(crate) use legend::{Key, Legend};
