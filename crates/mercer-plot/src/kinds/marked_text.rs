//! A text with each word tinted by its share of the value.

use mercer::WordShare;

use super::bars::paint;
use crate::draw::colour::{INK, WHITE};
use crate::draw::{Anchor, Canvas, Rect, words};

const SIZE: f64 = 14.0;
const LINE_HEIGHT: f64 = 26.0;
const SPACE: f64 = 5.0;
const PADDING: f64 = 2.0;
const MOST_LINES: usize = 14;
const LONGEST_WORD: usize = 50;

pub(super) struct MarkedText {
    /// Each word with its box, counted from the top left, and its share of the largest share.
    words: Vec<(String, Rect, f64)>,
    pub(super) is_cut: bool,
}

impl MarkedText {
    pub(super) fn new(shares: &[WordShare], room: f64) -> Self {
        let most = shares.iter().fold(f64::MIN_POSITIVE, |most, word| word.share.abs().max(most));
        let (mut placed, mut left, mut line, mut end) = (Vec::new(), 0.0, 0, 0);
        for WordShare { word, start, share, .. } in shares {
            let shown = words::shortened(word, LONGEST_WORD);
            let width = width(&shown) + 2.0 * PADDING;
            left += if *start > end { SPACE } else { 0.0 };
            if left + width > room {
                (left, line) = (0.0, line + 1);
            }
            if line == MOST_LINES {
                break;
            }
            let top = LINE_HEIGHT * line as f64;
            placed.push((
                shown,
                Rect { left, top, width, height: LINE_HEIGHT - 5.0 },
                share / most,
            ));
            (left, end) = (left + width, start + word.chars().count());
        }
        Self { is_cut: placed.len() < shares.len(), words: placed }
    }

    pub(super) fn height(&self) -> f64 {
        self.words.last().map_or(0.0, |word| word.1.top + LINE_HEIGHT)
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, room: Rect) {
        for (word, own, share) in &self.words {
            let area = Rect { left: room.left + own.left, top: room.top + own.top, ..*own };
            canvas.tiles([area], WHITE.mixed(paint(*share), 0.7 * share.abs()));
            canvas.text(area.centre(), word, SIZE, Anchor::Middle, INK);
        }
    }
}

/// Nearer than [`words::width`], since words that stand side by side show every error.
fn width(word: &str) -> f64 {
    let of = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | 'J' | '.' | ',' | '\'' | '’' | ':' | ';' | '|' | '/' => 0.3,
        'f' | 'r' | 't' | '(' | ')' | '!' | '-' => 0.4,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.92,
        '\u{2e80}'.. => 1.0,
        _ if letter.is_uppercase() => 0.69,
        _ => 0.62,
    };
    SIZE * word.chars().map(of).sum::<f64>()
}
