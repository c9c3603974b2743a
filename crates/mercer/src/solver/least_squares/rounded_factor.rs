//! A Cholesky factor of A whose entries are rounded to 16 bits, as a preconditioner. Products of
//! such numbers take half the time of those in f32, and the factor a quarter of the memory.
//!
//! It is made a block of columns at a time. Later blocks are computed from the earlier ones as they
//! were rounded, so L Lᵀ differs from A only by each block's rounding times its own corner.

use mercer_linalg::{CholeskyF32, View, product_single};
use mercer_simd::{Aligned, Isa, Packing, Panels, Rounded, RoundedRows, transposed};

use super::System;
use crate::Result;
use crate::gram::{Columns, Precision, Rows};
use crate::parallel::*;

/// The columns of a block. A row has one scale in each.
const WIDTH: usize = 256;
const WORDS: usize = WIDTH / 2;
const ROWS_PER_TASK: usize = 96;
/// The rows whose part of a substitution is summed together, whatever the number of threads.
const ROWS_PER_SUM: usize = 16 * ROWS_PER_TASK;
/// With rounding errors past this share of α, the factor may break down or be of little help.
const LARGEST_ERROR: f64 = 0.5;

/// The factor of a multiple of A.
pub(super) struct RoundedFactor {
    isa: Isa,
    blocks: Vec<Block>,
}

/// Some columns of the factor: their triangle on the diagonal, and the rounded rows under it.
struct Block {
    corner: CholeskyF32,
    words: Vec<u32>,
    rows: Vec<Rounded>,
}

impl Block {
    fn rows(&self, first: usize, count: usize) -> RoundedRows<'_> {
        RoundedRows {
            words: &self.words[first * WORDS..][..count * WORDS],
            rows: &self.rows[first..][..count],
        }
    }
}

impl RoundedFactor {
    /// Whether the processor multiplies 16-bit numbers more quickly than floats.
    pub(super) fn pays(system: &System) -> bool {
        Packing::Halves.cost(system.context.isa).is_some()
    }

    /// `None` if 16 bits are too few for this α, or the time has run out.
    pub(super) fn new(system: &System) -> Result<Option<Self>> {
        let (n, mut should_stop) = (system.size(), system.poll(true));
        let mut factor = Self { isa: system.context.isa, blocks: Vec::new() };
        let mut buffer = Aligned::zeros(n * WIDTH);
        for left in (0..n).step_by(WIDTH) {
            let share = left as f64 / n as f64;
            if should_stop(share * share * (3.0 - 2.0 * share)) {
                return system.context.check().map(|()| None);
            }
            let width = WIDTH.min(n - left);
            let values = &mut buffer[..(n - left) * width];
            factor.remainder(system, left, width, values)?;
            let Some(block) = factor.block(values, width, system.alpha * system.rough_scale())
            else {
                return Ok(None);
            };
            factor.blocks.push(block);
        }
        Ok(Some(factor))
    }

    /// Writes what the blocks so far leave of `width` columns of A, from its diagonal down.
    fn remainder(&self, system: &System, left: usize, width: usize, out: &mut [f32]) -> Result<()> {
        let columns = system.gram.columns(&system.rows[left..][..width], Precision::Single)?;
        let start_in = |block: usize| left - (block + 1) * WIDTH;
        let pack = |(index, block): (usize, &Block)| {
            let mut panels = Rounded::panels(self.isa, WIDTH, WORDS);
            let RoundedRows { words, rows } = block.rows(start_in(index), width);
            let each = rows.iter().zip(words.chunks(WORDS)).enumerate();
            each.for_each(|(at, (row, words))| row.pack(words, &mut panels, at));
            panels
        };
        let panels: Vec<Panels<u32>> = self.blocks.par_iter().enumerate().map(pack).collect();
        system.count(out.len());
        let tasks = out.par_chunks_mut(ROWS_PER_TASK * width).enumerate().with_max_len(4);
        tasks.try_for_each_init(Aligned::default, |strip, (task, out)| {
            let (top, count) = (task * ROWS_PER_TASK, out.len() / width);
            fill(system, columns.as_ref(), [left + top, left], out)?;
            let strip = strip.scratch(count * WIDTH);
            for (index, (block, panels)) in self.blocks.iter().zip(&panels).enumerate() {
                block.rows(start_in(index) + top, count).strip(panels, 0, strip);
                for (row, products) in out.chunks_mut(width).zip(strip.chunks(WIDTH)) {
                    row.iter_mut().zip(products).for_each(|(value, product)| *value -= product);
                }
            }
            Ok(())
        })
    }

    /// The next block, from the remainder of its columns, unless its errors would rival `alpha`.
    fn block(&self, values: &mut [f32], width: usize, alpha: f64) -> Option<Block> {
        let (corner, below) = values.split_at_mut(width * width);
        // By Gershgorin's theorem, this bounds the square of the corner's norm.
        let sums = corner.chunks(width).map(|row| row.iter().map(|value| value.abs()).sum());
        let largest_sum = sums.fold(0.0, f32::max);
        let corner = CholeskyF32::new(corner.to_vec(), width, &mut |_| false).ok()?;
        corner.solve_lower(below);

        let count = below.len() / width;
        let (mut words, origin) = (vec![0; count * WORDS], [0.0; WIDTH]);
        let each = below.par_chunks(WIDTH).zip(words.par_chunks_mut(WORDS));
        let round = |scratch: &mut Vec<f32>, (row, words): (&[f32], &mut [u32])| {
            let row: [f64; WIDTH] = std::array::from_fn(|column| row[column].into());
            Rounded::new(self.isa, (&row, &origin), scratch, words)
        };
        let mut rows: Vec<_> = each.with_min_len(ROWS_PER_TASK).map_init(Vec::new, round).collect();
        let squares: f64 = rows.iter_mut().map(|row| std::mem::take(&mut row.offset) as f64).sum();
        let error = Rounded::ERROR * (squares * f64::from(largest_sum)).sqrt();
        (error <= LARGEST_ERROR * alpha).then_some(Block { corner, words, rows })
    }

    /// Replaces each of `vectors`, which have `n` entries, with (L Lᵀ)⁻¹ times it.
    pub(super) fn solve(&self, vectors: &mut [f32], n: usize) {
        let count = vectors.len() / n;
        let mut by_row = transposed(self.isa, vectors, n);
        let solve_corner = |own: &mut [f32], solve: &dyn Fn(&mut [f32])| {
            let mut vectors = transposed(self.isa, own, count);
            solve(&mut vectors);
            own.copy_from_slice(&transposed(self.isa, &vectors, own.len() / count));
        };
        for (index, block) in self.blocks.iter().enumerate() {
            let rest = &mut by_row[index * WIDTH * count..];
            let (own, below) = rest.split_at_mut(rest.len().min(WIDTH * count));
            solve_corner(own, &|vectors| block.corner.solve_lower(vectors));
            below.par_chunks_mut(ROWS_PER_SUM * count).enumerate().for_each(|(part, below)| {
                self.for_each_run(block, part, |first, entries, rows| {
                    let known = product_single(entries, View::new(own, WIDTH, count));
                    subtract(&mut below[first * count..][..rows * count], &known);
                });
            });
        }
        for (index, block) in self.blocks.iter().enumerate().rev() {
            let rest = &mut by_row[index * WIDTH * count..];
            let (own, below) = rest.split_at_mut(rest.len().min(WIDTH * count));
            let parts = below.par_chunks(ROWS_PER_SUM * count).enumerate().map(|(part, below)| {
                let mut changes = vec![0.0; own.len()];
                self.for_each_run(block, part, |first, entries, rows| {
                    let solved = View::new(&below[first * count..][..rows * count], rows, count);
                    subtract(&mut changes, &product_single(entries.transposed(), solved));
                });
                changes
            });
            for changes in parts.collect::<Vec<_>>() {
                own.iter_mut().zip(changes).for_each(|(entry, change)| *entry += change);
            }
            solve_corner(own, &|vectors| block.corner.solve_upper(vectors));
        }
        vectors.copy_from_slice(&transposed(self.isa, &by_row, count));
    }

    /// Calls `visit` on one run of rows after another in a `part` of those under a block's corner,
    /// with the run's place in the part, its entries and its length.
    fn for_each_run(
        &self,
        block: &Block,
        part: usize,
        mut visit: impl FnMut(usize, View<f32>, usize),
    ) {
        let (top, mut buffer) = (part * ROWS_PER_SUM, Aligned::zeros(ROWS_PER_TASK * WIDTH));
        let length = ROWS_PER_SUM.min(block.rows.len() - top);
        for first in (0..length).step_by(ROWS_PER_TASK) {
            let rows = ROWS_PER_TASK.min(length - first);
            block.rows(top + first, rows).unround(self.isa, &mut buffer);
            visit(first, View::new(&buffer[..rows * WIDTH], rows, WIDTH), rows);
        }
    }
}

/// Writes the block of a multiple of A that starts at `[top, left]`.
fn fill(
    system: &System,
    columns: &dyn Columns,
    [top, left]: [usize; 2],
    out: &mut [f32],
) -> Result<()> {
    let (width, scale) = (columns.width(), system.rough_scale());
    let mut values = vec![0.0; out.len()];
    columns.fill(Rows::Own(&system.rows[top..][..out.len() / width]), &mut values)?;
    for ((row, out), values) in (top..).zip(out.chunks_mut(width)).zip(values.chunks(width)) {
        let (factor, roots) = (scale * system.roots[row], &system.roots[left..]);
        for ((slot, k), root) in out.iter_mut().zip(values).zip(roots) {
            *slot = System::narrowed(factor * k * root);
        }
        if let Some(diagonal) = out.get_mut(row - left) {
            *diagonal += (scale * system.alpha) as f32;
        }
    }
    Ok(())
}

fn subtract(values: &mut [f32], amounts: &[f32]) {
    values.iter_mut().zip(amounts).for_each(|(value, amount)| *value -= amount);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::data::all_rows;
    use crate::random::Random;
    use crate::{Kernel, Matrix, Options, gram};

    /// The residual that the factor leaves, as a share of the side, unless it declines.
    fn residual(rows: usize, alpha: f64, isa: Isa) -> Option<f64> {
        let mut random = Random::new(3);
        let mut normals = |count| (0..count).map(|_| random.normal()).collect::<Vec<f64>>();
        let x = Matrix::dense(rows, 6, normals(6 * rows)).unwrap().into();
        let weights: Vec<f64> = normals(rows).iter().map(|value| 0.5 + value.abs()).collect();
        let (sides, all) = (normals(2 * rows), all_rows(rows));
        let mut context = Context::start(&Options::default());
        context.isa = isa;
        let work = || {
            let gram = gram::build(&Kernel::rbf(0.3), &x)?;
            let system = System::new((gram.as_ref(), true), (&all, &weights), alpha, &context)?;
            let Some(factor) = RoundedFactor::new(&system)? else { return Ok(None) };
            let mut solved: Vec<f32> = sides.iter().map(|&value| value as f32).collect();
            factor.solve(&mut solved, rows);
            let solved: Vec<_> =
                solved.iter().map(|&u| f64::from(u) * system.rough_scale()).collect();
            let columns = gram.columns(&all, Precision::Double)?;
            let residuals = system.residuals(columns.as_ref(), &solved, &sides)?;
            Ok(Some(system.worst_residual(&residuals, &sides)))
        };
        context.run(work).unwrap()
    }

    #[test]
    fn it_nearly_solves_the_equations_or_declines() {
        for isa in Isa::available() {
            for rows in [WIDTH, 2 * WIDTH + 7] {
                assert!(residual(rows, 0.1, isa).unwrap() < 1e-2, "{rows} {}", isa.name());
            }
        }
        assert!(residual(WIDTH + ROWS_PER_SUM + 50, 0.1, Isa::current()).unwrap() < 1e-2);
        assert_eq!(residual(3 * WIDTH, 1e-7, Isa::current()), None);
    }
}
