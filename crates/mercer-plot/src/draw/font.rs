//! The one font, so that a PNG looks the same on every machine.
//!
//! It has no kerning and no ligatures, so setting a line is putting one glyph after another.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder};
use unicode_normalization::UnicodeNormalization;

pub(super) const UNITS_PER_EM: f32 = 2048.0;

/// Each character, in order, with its width and outline. `fonts/make_outlines.py` writes the file.
static GLYPHS: LazyLock<Vec<(u32, &str)>> = LazyLock::new(|| {
    let glyph = |line: &'static str| {
        let (code, glyph) = line.split_once(' ')?;
        Some((u32::from_str_radix(code, 16).ok()?, glyph))
    };
    include_str!("../../fonts/outlines.txt").lines().filter_map(glyph).collect()
});

/// The outline of a line of text and its width, in the font's units, with y pointing up. As in SVG,
/// a run of spaces counts as one, and those at the ends as none. `None` if nothing shows.
pub(super) fn outline(text: &str) -> Option<(Path, f32)> {
    let words: Vec<_> = text.split(' ').filter(|word| !word.is_empty()).collect();
    let (mut path, mut width) = (PathBuilder::new(), 0.0);
    for letter in words.join(" ").nfc().filter(|&letter| !is_invisible(letter)) {
        let letter = if letter.is_whitespace() { ' ' } else { letter };
        // The first glyph is the box that stands for a missing one.
        let at = GLYPHS.binary_search_by_key(&letter.into(), |glyph| glyph.0).unwrap_or(0);
        width += trace(GLYPHS[at].1, width, &mut path)?;
    }
    Some((path.finish()?, width))
}

/// Adds a glyph that starts at `left` to `path`, and returns its width.
fn trace(glyph: &str, left: f32, path: &mut PathBuilder) -> Option<f32> {
    let mut words = glyph.split(' ');
    let width = words.next()?.parse().ok()?;
    while let Some(command) = words.next() {
        if command == "Z" {
            path.close();
            continue;
        }
        let mut number = || words.next()?.parse::<f32>().ok();
        let (x, y) = (left + number()?, number()?);
        match command {
            "M" => path.move_to(x, y),
            "L" => path.line_to(x, y),
            "Q" => path.quad_to(x, y, left + number()?, number()?),
            _ => return None,
        }
    }
    Some(width)
}

/// Soft hyphens, joiners, marks of direction, variation selectors and byte order marks.
fn is_invisible(letter: char) -> bool {
    matches!(
        u32::from(letter),
        0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0xfe00..=0xfe0f | 0xfeff
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_glyph_can_be_traced_and_found() {
        assert!(GLYPHS.len() > 700 && GLYPHS.is_sorted_by_key(|glyph| glyph.0));
        for (code, glyph) in GLYPHS.iter() {
            assert!(trace(glyph, 0.0, &mut PathBuilder::new()).is_some(), "U+{code:04X}");
        }
    }

    #[test]
    fn text_is_set_as_a_browser_would_set_it() {
        assert_eq!(outline("e\u{301}"), outline("é"));
        assert_eq!(outline("  a   b\u{200b} "), outline("a b"));
        assert_eq!(outline("1\u{202f}000"), outline("1 000"));
        assert_eq!(outline(" "), None);
        // DejaVu Sans's digits are 1303 units wide.
        assert_eq!(outline("2024").unwrap().1, 4.0 * 1303.0);
    }

    #[test]
    fn only_a_letter_that_the_font_lacks_becomes_a_box() {
        let missing = outline("漢");
        assert!(missing.is_some() && missing == outline("字"));
        assert!(["γ", "ж", "ł", "ệ", "−"].iter().all(|letter| outline(letter) != missing));
    }
}
