//! The solver's scans, the column statistics and the fused sums, on every instruction set, against
//! plain loops. The other tiles are tested through the Gram matrices that use them.

use mercer_simd::{
    Aligned, Bounds, DenseRows, Isa, LINE, Monomials, PADDING, Panels, RbfBlock, Real, Variables,
    Weighting, add_scaled_rows, count_non_zeros, transposed,
};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Multiples of 1/64 in [−2, 2), whose small sums and products are exact in f32.
fn numbers(random: &mut ChaCha8Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| f64::from(random.next_u32() % 256) / 64.0 - 2.0).collect()
}

fn check_scans<T: Real>(isa: Isa, seed: u64) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let count = PADDING * (1 + seed as usize % 5);
    let [residual, raised, lowered, side] = [(); 4].map(|()| numbers(&mut random, count));
    let rise: Vec<f64> =
        side.iter().map(|&s| if s > 1.0 { f64::NEG_INFINITY } else { 0.0 }).collect();
    let fall: Vec<f64> = side.iter().map(|&s| if s < -1.0 { f64::INFINITY } else { 0.0 }).collect();
    let moved: Vec<f64> =
        (0..count).map(|at| residual[at] - 0.5 * (raised[at] - lowered[at])).collect();
    let highest = (0..count).map(|at| moved[at] + rise[at]).fold(f64::NEG_INFINITY, f64::max);
    let lowest = (0..count).map(|at| moved[at] + fall[at]).fold(f64::INFINITY, f64::min);
    let gain =
        |at: usize| (highest - moved[at] - fall[at]).max(0.0).powi(2) / (6.0 - 2.0 * raised[at]);

    let narrow = |values: &[f64]| values.iter().map(|&value| T::of(value)).collect::<Vec<_>>();
    let (mut residual, rises, falls, row) =
        (narrow(&residual), narrow(&rise), narrow(&fall), narrow(&raised));
    let variables = Variables { residual: &mut residual, rise: &rises, fall: &falls };
    let found = T::advance(isa, variables, T::of(0.5), [&row, &narrow(&lowered)], None);
    assert_eq!((found.highest, found.lowest), (highest, lowest));
    assert_eq!(Some(found.riser), (0..count).position(|at| moved[at] + rise[at] == highest));
    assert!(residual.iter().zip(&moved).all(|(&found, &wanted)| found.into() == wanted));

    let weights: Vec<f64> = (0..count).map(|at| [1.0, 0.5, 0.125][at % 3]).collect();
    let weighted = |at: usize, offsets: &[f64]| (moved[at] + offsets[at] - 0.25) * weights[at];
    let variables = Variables { residual: &mut residual, rise: &rises, fall: &falls };
    let weighting = Weighting { weights: &narrow(&weights), level: T::of(0.25) };
    let found = T::advance(isa, variables, T::of(0.0), [&row, &row], Some(weighting));
    assert_eq!(found.highest, weighted(found.riser, &rise));
    assert!((0..count).all(|at| weighted(at, &rise) <= found.highest));
    assert_eq!(found.lowest, (0..count).map(|at| weighted(at, &fall)).fold(f64::MAX, f64::min));

    let riser = [highest, 3.0, 1e-6].map(T::of);
    let partner = T::partner(isa, [&residual, &falls], [&vec![T::of(3.0); count], &row], riser);
    assert!((0..count).all(|at| gain(at) <= gain(partner) * (1.0 + 1e-6)));

    let mut sums = moved.clone();
    T::add_scaled(isa, 0.25, &row[1..], &mut sums);
    assert!((0..count - 1).all(|at| sums[at] == moved[at] + 0.25 * raised[at + 1]));
}

#[test]
fn scans_find_what_plain_loops_find() {
    for (isa, seed) in
        Isa::available().into_iter().flat_map(|isa| (0..40).map(move |seed| (isa, seed)))
    {
        check_scans::<f32>(isa, seed);
        check_scans::<f64>(isa, seed);
    }
}

#[test]
fn bounds_counts_and_sparse_sums() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for (isa, columns) in Isa::available().into_iter().flat_map(|isa| [1, 8, 19].map(|c| (isa, c)))
    {
        let rows: Vec<_> = (0..30).map(|_| numbers(&mut random, columns)).collect();
        let (bounds, mut counts) = (Bounds::of(isa, columns, rows[..2].iter()), vec![0; columns]);
        let (mean, mut centred) = (bounds.mean(), vec![f32::NAN; columns]);
        assert!((0..columns).all(|j| mean[j] == (rows[0][j] + rows[1][j]) / 2.0));
        let differs = |&j: &u32| rows[0][j as usize] != rows[1][j as usize];
        assert!(bounds.varying().eq((0..columns as u32).filter(differs)));
        let length2 = f32::centre(isa, &rows[2], &mean, -2.0, &mut centred);
        assert!((0..columns).all(|j| f64::from(centred[j]) == -2.0 * (rows[2][j] - mean[j])));
        assert_eq!(length2, (0..columns).map(|j| (rows[2][j] - mean[j]).powi(2)).sum::<f64>());
        rows.iter().for_each(|row| count_non_zeros(isa, row, &mut counts));
        let gap = |row: &[f64], j: usize| {
            row[j] - row[j].clamp(rows[0][j].min(rows[1][j]), rows[0][j].max(rows[1][j]))
        };
        for row in &rows {
            let wanted: f64 = (0..columns).map(|j| gap(row, j).powi(2)).sum();
            assert_eq!(bounds.squared_distance(isa, row), wanted);
        }
        assert!(
            (0..columns)
                .all(|j| counts[j] as usize == rows.iter().filter(|row| row[j] != 0.0).count())
        );

        let block: Vec<[f64; LINE]> =
            (0..3).map(|_| numbers(&mut random, LINE).try_into().unwrap()).collect();
        let sums = f64::add_sparse_columns(isa, &block, &[2, 0], &[0.5, -3.0]);
        assert!((0..LINE).all(|lane| sums[lane] == 0.5 * block[2][lane] - 3.0 * block[0][lane]));
        let single: Vec<_> = block.iter().map(|line| line.map(|value| value as f32)).collect();
        assert_eq!(
            f32::add_sparse_columns(isa, &single, &[2, 0], &[0.5, -3.0]).map(f64::from),
            sums
        );

        assert!(f64::are_finite(isa, &rows.concat()) && f32::are_finite(isa, &[f32::MAX, -0.0]));
        for (at, bad) in [(0, f64::NAN), (7, f64::INFINITY), (29, f64::NEG_INFINITY)] {
            let mut values = rows.concat();
            values[at * columns] = bad;
            let single: Vec<f32> = values.iter().map(|&value| value as f32).collect();
            assert!(!f64::are_finite(isa, &values) && !f32::are_finite(isa, &single));
        }
    }
}

#[test]
fn rbf_sums_are_those_of_the_plain_values() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (count, packed, depth, gamma) = (13, 300, 5, 0.4);
    let [x, z, weights] =
        [count * depth, packed * depth, 2 * packed].map(|n| numbers(&mut random, n));
    let length2 = |row: &[f64]| row.iter().map(|value| value * value).sum::<f64>() as f32;
    let value = |i: usize, j: usize| {
        let gaps = (0..depth).map(|column| x[i * depth + column] - z[j * depth + column]);
        (-gamma * gaps.map(|gap| gap * gap).sum::<f64>()).exp()
    };
    let narrow = |values: &[f64]| values.iter().map(|&value| value as f32).collect::<Vec<_>>();
    for isa in Isa::available() {
        let mut panels = Panels::for_dense(isa, packed, depth);
        for (index, row) in z.chunks(depth).enumerate() {
            panels.set(index, length2(row), row.iter().map(|&v| -2.0 * v as f32).enumerate());
        }
        let offsets: Vec<f32> = x.chunks(depth).map(length2).collect();
        let rows = DenseRows { values: &narrow(&x), offsets: &offsets };
        let block = RbfBlock { gamma, panels: &panels, rows };
        let mut coefficients = narrow(&weights[..packed]);
        coefficients.resize(panels.padded_rows(), 0.0);
        let (mut across, mut down) = (vec![1.0; count], vec![1.0; panels.padded_rows()]);
        f32::add_rbf_row_sums(block, &coefficients, &mut across);
        f32::add_rbf_column_sums(block, &coefficients[..count], &mut down);
        for (i, found) in across.into_iter().enumerate() {
            let wanted: f64 = (0..packed).map(|j| weights[j] * value(i, j)).sum();
            assert!((found - 1.0 - wanted).abs() < 5e-6, "{} row {i}", isa.name());
        }
        for (j, found) in down.into_iter().take(packed).enumerate() {
            let wanted: f64 = (0..count).map(|i| weights[i] * value(i, j)).sum();
            assert!((found - 1.0 - wanted).abs() < 5e-6, "{} column {j}", isa.name());
        }
    }
}

#[test]
fn sums_of_monomials_are_exact_on_small_numbers() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for isa in Isa::available() {
        for (columns, degree, count) in [(1, 5, 1), (6, 1, 6), (4, 2, 10), (5, 3, 35), (3, 4, 15)] {
            let monomials = Monomials { isa, columns, degree };
            let digits = |number: usize| {
                Vec::from_iter(
                    (0..degree as u32).rev().map(|at| number / columns.pow(at) % columns),
                )
            };
            let tuples = (0..columns.pow(degree as u32)).map(digits);
            let all: Vec<_> = tuples.filter(|factors| factors.is_sorted()).collect();
            assert_eq!((all.len(), monomials.count()), (count, count as f64));

            let [lines, weights] = [columns * LINE, count + LINE].map(|n| numbers(&mut random, n));
            let of = |monomial: usize, row: usize| -> f64 {
                all[monomial].iter().map(|column| lines[column * LINE + row]).product()
            };
            let wanted = |row| (0..count).map(|at| weights[at] * of(at, row)).sum();
            assert_eq!(monomials.weighted_sums(&lines, &weights), std::array::from_fn(wanted));
            let mut totals = vec![0.0; count];
            monomials.add_rows(&lines, weights[..LINE].try_into().unwrap(), &mut totals);
            let wanted = |at| (0..LINE).map(|row| weights[row] * of(at, row)).sum();
            assert_eq!(totals, (0..count).map(wanted).collect::<Vec<f64>>());
        }
    }
}

#[test]
fn rows_are_transposed_and_added_up_at_any_size() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for isa in Isa::available() {
        for (count, length) in [(0, 3), (1, 9), (7, 3), (16, 4), (35, 22), (48, 1)] {
            let [values, weights] = [count * length, count].map(|n| numbers(&mut random, n));
            let values: Vec<f32> = values.into_iter().map(|value| value as f32).collect();
            let rows: Vec<&[f32]> = values.chunks(length).collect();
            let column = |at: usize| rows.iter().map(move |row| row[at]);
            let wanted: Vec<f32> = (0..length).flat_map(column).collect();
            assert_eq!(transposed(isa, &values, length), wanted);

            let mut sums = vec![1.0; length - 1];
            add_scaled_rows(isa, &weights, &rows, 1, &mut sums);
            let sum = |at| column(at).zip(&weights).fold(1.0, |sum, (x, w)| sum + w * f64::from(x));
            assert_eq!(sums, (1..length).map(sum).collect::<Vec<_>>());
        }
    }
}

#[test]
fn storage_that_grows_stays_aligned_and_keeps_its_values_while_it_has_room() {
    let (mut storage, mut cleared) = (Aligned::<f32>::default(), 0);
    for (len, is_kept) in [(0, false), (100, false), (40, true), (300, true), (5000, false)] {
        let values = storage.grow((len, 400), |values, count| {
            cleared += count;
            values.resize(values.len() + count, 0.0);
        });
        assert_eq!((values.len(), values.first() == Some(&1.0)), (len, is_kept));
        assert!(len == 0 || values.as_ptr().addr().is_multiple_of(64));
        values.fill(1.0);
    }
    assert!((5300..5332).contains(&cleared));
}
