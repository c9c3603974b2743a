//! A finished picture, as SVG or PNG.

use std::path::Path;

use mercer::internal::write_atomically;
use mercer::{Error, Result};
use resvg::{tiny_skia, usvg};

const PIXELS_PER_UNIT: f32 = 2.0;

/// A finished picture.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(crate) svg: String,
}

impl Picture {
    /// The picture as an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// The picture as a PNG file, with two pixels to each unit of the SVG.
    pub fn png(&self) -> Result<Vec<u8>> {
        let failed = |why: &dyn std::fmt::Display| {
            Error::Unsupported(format!("cannot draw the picture as PNG: {why}"))
        };
        let resolvers = usvg::Resolvers { font: &BundledFont, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers);
        let tree = tree.map_err(|why| failed(&why))?;
        let [width, height] =
            [tree.size().width(), tree.size().height()].map(|side| (side * PIXELS_PER_UNIT) as u32);
        let mut pixels =
            tiny_skia::Pixmap::new(width, height).ok_or_else(|| failed(&"it is too large"))?;
        let zoom = tiny_skia::Transform::from_scale(PIXELS_PER_UNIT, PIXELS_PER_UNIT);
        resvg::render(&tree, zoom, &mut pixels.as_mut());
        pixels.encode_png().map_err(|why| failed(&why))
    }

    /// Whether `path` asks for PNG and not SVG. Any other ending is an error.
    pub fn is_png(path: &Path) -> Result<bool> {
        match path.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "png" || ending == "svg" => Ok(ending == "png"),
            _ => Err(Error::Data(format!(
                "cannot tell what kind of picture {} is to be; end its name in .svg or .png",
                path.display()
            ))),
        }
    }

    /// Writes the picture in the format that the end of `path` names.
    pub fn save(&self, path: &Path) -> Result<()> {
        let bytes = if Self::is_png(path)? { self.png()? } else { self.svg.clone().into_bytes() };
        write_atomically(path, |file| file.write_all(&bytes))
    }
}

/// The one font, so that a PNG looks the same on every machine.
struct BundledFont;

impl usvg::FontResolver for BundledFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(include_bytes!("../fonts/DejaVuSans.ttf"), 0))
    }
}
