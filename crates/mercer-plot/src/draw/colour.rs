//! Colours that colour-blind readers can tell apart.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Colour(u32);

pub(crate) const INK: Colour = Colour(0x22_2222);
pub(crate) const MUTED: Colour = Colour(0x5f_6368);
pub(crate) const FAINT: Colour = Colour(0xe4_e4e4);
pub(crate) const WHITE: Colour = Colour(0xff_ffff);

/// Okabe and Ito's palette, without its yellow, which is lost on white.
const CLASSES: [u32; 7] =
    [0x00_72b2, 0xe6_9f00, 0x00_9e73, 0xcc_79a7, 0xd5_5e00, 0x56_b4e9, 0x44_4444];

/// Nine stops of viridis (Smith, van der Walt and Firing; CC0), whose lightness rises evenly.
const VIRIDIS: [u32; 9] = [
    0x44_0154, 0x47_2d7b, 0x3b_528b, 0x2c_728e, 0x21_918c, 0x28_ae80, 0x5e_c962, 0xad_dc30,
    0xfd_e725,
];

/// Classes also differ in shape, so that colours may repeat.
pub(crate) fn of_class(class: usize) -> Colour {
    Colour(CLASSES[class % CLASSES.len()])
}

/// The colour of a value that lies at `share` of its range.
pub(crate) fn of_share(share: f64) -> Colour {
    let along =
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) * (VIRIDIS.len() - 1) as f64 };
    let stop = (along as usize).min(VIRIDIS.len() - 2);
    Colour(VIRIDIS[stop]).mixed(Colour(VIRIDIS[stop + 1]), along - stop as f64)
}

impl Colour {
    /// Red, green and blue.
    pub(super) fn bytes(self) -> [u8; 3] {
        [16, 8, 0].map(|shift| (self.0 >> shift) as u8)
    }

    fn channels(self) -> [f64; 3] {
        self.bytes().map(f64::from)
    }

    /// This colour with `share` of `other`.
    pub(crate) fn mixed(self, other: Self, share: f64) -> Self {
        let pairs = self.channels().into_iter().zip(other.channels());
        Self(pairs.fold(0, |all, (a, b)| all << 8 | (a + (b - a) * share).round() as u32))
    }

    /// The colour for text on this one.
    pub(crate) fn contrast(self) -> Self {
        let [red, green, blue] = self.channels();
        if 0.3 * red + 0.59 * green + 0.11 * blue > 135.0 { INK } else { WHITE }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
