//! How near one thread comes to the processor's multiply-add peak in the fused f32 tile.
//!
//! The tile is timed as users meet it, in an RBF model's predictions on wide dense rows. Only the
//! products' operations count, but the time includes centring, exp and the weighted sum.

use std::hint::black_box;
use std::time::Instant;

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use mercer::internal::Random;
use mercer::{Kernel, Matrix, Result, Svc, with_threads};
use mercer_simd::Isa;

const ROWS: usize = 6144;
const COLUMNS: usize = 784;
const TRIALS: usize = 12;

fn main() -> Result<()> {
    let mut random = Random::new(0);
    let mut noise =
        || Matrix::dense(ROWS, COLUMNS, (0..ROWS * COLUMNS).map(|_| random.uniform()).collect());
    let (x, new) = (noise()?, noise()?);
    // Labels that mean nothing make nearly every row a support vector.
    let y: Vec<_> = (0..ROWS).map(|row| ["even", "odd"][row % 2]).collect();
    let model = Svc::new(Kernel::rbf(0.02)).fit(&x, &y)?;
    let operations = 2 * ROWS * model.support_vectors().rows() * COLUMNS;

    // The two take turns, so that a change in the clock speed meets both.
    let (isa, mut peak, mut tile) = (Isa::current(), 0.0, 0.0);
    for _ in 0..TRIALS {
        peak = rate(|| Ok(multiply_add(isa)))?.max(peak);
        let predict = || with_threads(1, || model.decision_values(&new)).map(|_| operations);
        tile = rate(predict)?.max(tile);
    }
    let share = 100.0 * tile / peak;
    println!("{}: peak {peak:.1} GFLOP/s, tile {tile:.1} GFLOP/s, {share:.1}%", isa.name());
    Ok(())
}

/// Billions of operations a second, for `work` that returns its count of them.
fn rate(work: impl FnOnce() -> Result<usize>) -> Result<f64> {
    let started = Instant::now();
    Ok(work()? as f64 / started.elapsed().as_secs_f64() / 1e9)
}

fn multiply_add(isa: Isa) -> usize {
    match isa {
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512(simd) => chains::<_, 24>(simd),
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2(simd) => chains::<_, 12>(simd),
        #[cfg(target_arch = "aarch64")]
        Isa::Neon(simd) => chains::<_, 24>(simd),
        Isa::Portable(simd) => chains::<_, 12>(simd),
    }
}

/// Runs `COUNT` independent chains of multiply-adds in registers, and returns the operations made.
fn chains<S: Simd, const COUNT: usize>(simd: S) -> usize {
    let steps = 1_200_000_000 / COUNT;
    simd.vectorize(
        #[inline(always)]
        || {
            let factor = S::f32s::splat(simd, black_box(0.999));
            let term = S::f32s::splat(simd, black_box(0.001));
            let mut sums = black_box([term; COUNT]);
            for _ in 0..steps {
                for sum in &mut sums {
                    *sum = sum.mul_add(factor, term);
                }
            }
            let mut total = term;
            for sum in sums {
                total += sum;
            }
            black_box(total);
        },
    );
    2 * steps * COUNT * S::f32s::LEN
}
