//! A finished picture, as SVG or PNG.

use std::path::Path;

use mercer::internal::write_atomically;
use mercer::{Error, Result};

use crate::draw::{Page, png, svg};

/// A finished picture.
#[derive(Clone, Debug)]
pub struct Picture {
    page: Page,
    svg: String,
}

impl Picture {
    pub(crate) fn new(page: Page) -> Self {
        Self { svg: svg::write(&page), page }
    }

    /// The picture as an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// The picture as a PNG file, with two pixels to each unit of the SVG.
    pub fn png(&self) -> Result<Vec<u8>> {
        png::write(&self.page)
            .map_err(|why| Error::Unsupported(format!("cannot draw the picture as PNG: {why}")))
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
