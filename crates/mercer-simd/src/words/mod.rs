//! Exact products of rows of small whole numbers, packed in 32-bit words.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod rounded;
mod tile;

pub use rounded::{Rounded, RoundedRows};

use crate::isa::with_simd;
use crate::lanes::Lanes;
use crate::{Isa, Panels};

/// How levels are packed in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// 32 levels of 0 or 1.
    Bits,
    /// Four levels from 0 to 255.
    Bytes,
    /// Two levels from 0 to 255, for processors that multiply nothing shorter than 16 bits.
    Halves,
}

impl Packing {
    /// The words that hold a row of `columns` levels.
    pub fn words(self, columns: usize) -> usize {
        columns.div_ceil(match self {
            Self::Bits => 32,
            Self::Bytes => 4,
            Self::Halves => 2,
        })
    }

    /// The time of a word's product, in products of two floats, if `isa` has a tile for it.
    pub fn cost(self, isa: Isa) -> Option<f64> {
        match (isa, self) {
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx512(_), Self::Bits | Self::Bytes) | (Isa::Avx2(_), Self::Halves) => Some(1.1),
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx512(_), Self::Halves) => Some(1.3),
            (Isa::Portable(_), _) => None,
            (_, Self::Bits) => Some(6.0),
            _ => None,
        }
    }

    /// What [`Packing::for_panel`] takes off each level.
    pub fn bias(self) -> u32 {
        if self == Self::Bytes { 128 } else { 0 }
    }

    /// A word as a panel holds it. The processor multiplies unsigned bytes by signed ones.
    pub fn for_panel(self, word: u32) -> u32 {
        word ^ (self.bias() * 0x0101_0101)
    }

    /// The dot product of a row's word with a panel's.
    fn product(self, x: u32, z: u32) -> u32 {
        let bytes = x.to_le_bytes().into_iter().zip(z.to_le_bytes());
        match self {
            Self::Bits => (x & z).count_ones(),
            Self::Bytes => {
                bytes.map(|(x, z)| i32::from(x) * i32::from(z as i8)).sum::<i32>() as u32
            }
            Self::Halves => (x & 0xffff) * (z & 0xffff) + (x >> 16) * (z >> 16),
        }
    }
}

/// The values `low` + k × `step`, for each level k that the packing holds.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub packing: Packing,
    pub low: f64,
    pub step: f64,
    /// How far from a level, in steps, a value may be.
    pub slack: f64,
}

/// The sum of a row's levels, and that of their squares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub sum: u32,
    pub squares: u32,
}

impl Levels {
    /// Packs `row` into `words`, unless a value is at no level. `bytes` is scratch space.
    pub fn pack(
        &self,
        isa: Isa,
        row: &[f64],
        bytes: &mut Vec<u8>,
        words: &mut [u32],
    ) -> Option<Totals> {
        let Self { packing, low, step, slack } = *self;
        let (scale, top) = (1.0 / step, if packing == Packing::Bits { 1.0 } else { 255.0 });
        bytes.clear();
        bytes.resize(row.len().next_multiple_of(32), 0);
        with_simd!(isa, _simd => {
            let mut strays = 0u64;
            for (byte, &value) in bytes.iter_mut().zip(row) {
                let exact = (value - low) * scale;
                let rounded = exact + f64::ROUNDER;
                let level = rounded - f64::ROUNDER;
                let fits = ((exact - level).abs() <= slack) & (level >= 0.0) & (level <= top);
                strays += u64::from(!fits);
                *byte = rounded.to_bits() as u8;
            }
            let mut totals = Totals::default();
            for &byte in bytes.iter() {
                totals.sum += u32::from(byte);
                totals.squares += u32::from(byte) * u32::from(byte);
            }
            let fours = bytes.as_chunks::<4>().0;
            if packing == Packing::Bytes {
                words.iter_mut().zip(fours).for_each(|(word, four)| *word = u32::from_le_bytes(*four));
            } else if packing == Packing::Halves {
                for (word, &[low, high]) in words.iter_mut().zip(bytes.as_chunks::<2>().0) {
                    *word = u32::from(low) | u32::from(high) << 16;
                }
            } else {
                for (word, eight) in words.iter_mut().zip(fours.as_chunks::<8>().0) {
                    *word = eight.iter().fold(0, |bits, four| bits << 1 | u32::from_le_bytes(*four));
                }
            }
            (strays == 0).then_some(totals)
        })
    }
}

/// Rows of as many words as the panels that they meet, with a whole and a real offset for each.
#[derive(Clone, Copy)]
pub struct WordRows<'a> {
    pub words: &'a [u32],
    pub offsets: &'a [(u32, f32)],
}

/// `scale` × (both whole offsets + `factor` × the dot product) + the row's real offset.
///
/// The sum in brackets may wrap round on its way, and has to end between 0 and 2³¹.
#[derive(Clone, Copy, Debug)]
pub struct WordMeasure {
    pub packing: Packing,
    pub factor: i32,
    pub scale: f32,
}

impl WordMeasure {
    /// Sets `strip[i][j]` to the measure between row i and packed row `first + j`.
    pub fn strip(self, panels: &Panels<u32>, first: usize, rows: WordRows, strip: &mut [f32]) {
        match (panels.isa, self.packing) {
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx512(simd), Packing::Bits) => {
                avx512::strip::<true>(simd, self, panels, first, rows, strip);
            }
            #[cfg(target_arch = "x86_64")]
            (Isa::Avx512(simd), Packing::Bytes) => {
                avx512::strip::<false>(simd, self, panels, first, rows, strip);
            }
            (Isa::Portable(_), _) | (_, Packing::Bytes) => {
                self.plain_strip(panels, first, rows, strip);
            }
            (isa, Packing::Bits) => with_simd!(isa, simd => {
                tile::strip::<_, _, 3, true>(simd, (self, rows), panels, first, strip);
            }),
            (isa, Packing::Halves) => with_simd!(isa, simd => {
                tile::strip::<_, _, 6, false>(simd, (self, rows), panels, first, strip);
            }),
        }
    }

    fn plain_strip(self, panels: &Panels<u32>, first: usize, rows: WordRows, strip: &mut [f32]) {
        let (width, stride) = (panels.width, strip.len() / rows.offsets.len());
        for (index, panel) in panels.span(first, stride).enumerate() {
            for (row, words) in rows.words.chunks(panels.depth).enumerate() {
                let (whole, real) = rows.offsets[row];
                for lane in 0..width {
                    let lines = words.iter().zip(panel[width + lane..].iter().step_by(width));
                    let product = lines
                        .fold(0u32, |sum, (&x, &z)| sum.wrapping_add(self.packing.product(x, z)));
                    let offsets = whole.wrapping_add(panel[lane]);
                    let sum = product.wrapping_mul(self.factor as u32).wrapping_add(offsets);
                    strip[row * stride + index * width + lane] =
                        (sum as i32 as f32).mul_add(self.scale, real);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_of_packed_rows_are_exact() {
        let packings = [Packing::Bits, Packing::Bytes, Packing::Halves];
        let isas = Isa::available().into_iter();
        for (isa, packing) in isas.flat_map(|isa| packings.map(|packing| (isa, packing))) {
            let (count, columns) = (11, 45);
            let top = if packing == Packing::Bits { 2 } else { 256 };
            let level = |row: usize, column: usize| (row * 97 + column * column * 31 / 7) % top;
            let levels = Levels { packing, low: -3.0, step: 0.1, slack: 1e-6 };
            let depth = packing.words(columns);
            let (mut panels, mut words) =
                (Panels::for_dense(isa, count, depth), vec![0; count * depth]);
            let mut offsets = Vec::new();
            for (row, words) in words.chunks_mut(depth).enumerate() {
                let mut values: Vec<_> =
                    (0..columns).map(|column| 0.1 * level(row, column) as f64 - 3.0).collect();
                let totals = levels.pack(isa, &values, &mut Vec::new(), words).unwrap();
                panels.set(row, 5, words.iter().map(|&word| packing.for_panel(word)).enumerate());
                offsets.push((packing.bias() * totals.sum, 0.5));
                for stray in [-3.1, -2.95, 23.0, f64::NAN] {
                    values[row] = stray;
                    assert!(
                        levels.pack(isa, &values, &mut Vec::new(), &mut vec![0; depth]).is_none()
                    );
                }
            }
            let mut strip = vec![0.0; count * panels.padded_rows()];
            let rows = WordRows { words: &words, offsets: &offsets };
            WordMeasure { packing, factor: 1, scale: 2.0 }.strip(&panels, 0, rows, &mut strip);
            for (i, j) in (0..count).flat_map(|i| (0..count).map(move |j| (i, j))) {
                let product: usize = (0..columns).map(|c| level(i, c) * level(j, c)).sum();
                assert_eq!(strip[i * panels.padded_rows() + j], 2.0 * (product + 5) as f32 + 0.5);
            }
        }
    }
}
