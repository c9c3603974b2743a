//! Every layout, instruction set and precision against the plain definition.

use super::*;
use crate::Samples;
use crate::data::all_rows;
use crate::gram::rounding::ROUGH_EPSILON;
use crate::random::Random;
use crate::threads::with_threads;

const RBF: (Measure, Function) = (Measure::SquaredDistance, Function::Decay { gamma: 0.3 });
const FORMULAS: [(Measure, Function); 9] = [
    RBF,
    (Measure::Dot, Function::Identity),
    (Measure::Dot, Function::Polynomial { gamma: 0.1, coef0: -0.5, degree: 5 }),
    (Measure::Dot, Function::Tanh { gamma: 0.2, coef0: -1.0 }),
    (Measure::SquaredDistance, Function::Matern { gamma: 0.5, linear: 0.0, quadratic: 0.0 }),
    (Measure::SquaredDistance, Function::Matern { gamma: 0.5, linear: 1.0, quadratic: 1.0 / 3.0 }),
    (Measure::Manhattan, Function::Decay { gamma: 0.1 }),
    (Measure::ChiSquared, Function::Decay { gamma: 0.2 }),
    (Measure::Minimum, Function::Identity),
];

fn random_matrix(rows: usize, columns: usize, value: impl Fn(&mut Random, usize) -> f64) -> Matrix {
    let mut random = Random::new(rows as u64);
    let values = (0..rows * columns).map(|at| value(&mut random, at % columns)).collect();
    Matrix::dense(rows, columns, values).unwrap()
}

fn as_sparse(x: &Matrix) -> Matrix {
    Matrix::from_entries(x.columns(), (0..x.rows()).map(|row| x.row(row).non_zeros()))
}

/// Checks all four operations on `queries`, and returns the plan that was used.
fn check((measure, function): (Measure, Function), x: &Matrix, queries: &Matrix) -> Plan {
    let mut columns = all_rows(x.rows());
    Random::new(1).shuffle(&mut columns);
    let (samples, indices) = (Samples::from(queries), all_rows(queries.rows()));
    let (rows, width) = (Rows::New(&samples, &indices), columns.len());
    let depth = x.columns().max(queries.columns());
    let spread =
        |x: &Matrix, row: u32| (0..depth).map(|j| x.row(row as usize).get(j)).collect::<Vec<_>>();
    let packed_rows: Vec<_> = columns.iter().map(|&row| spread(x, row)).collect();
    let mut truth = Vec::new();
    for query in indices.iter().map(|&row| spread(queries, row)) {
        let measure_to =
            |z: &Vec<f64>| query.iter().zip(z).map(|(&x, &z)| measure.term(x, z)).sum();
        truth.extend(packed_rows.iter().map(|z| function.value(measure_to(z))));
    }
    let scale = truth.iter().fold(1e-3, |most, value| value.abs().max(most));
    let weights: Vec<f64> = (0..width.max(rows.len())).map(|at| (at as f64).sin()).collect();
    let across: Vec<f64> =
        truth.chunks(width).map(|row| row.iter().zip(&weights).map(|(k, w)| k * w).sum()).collect();
    let down: Vec<f64> = (0..width)
        .map(|j| (0..rows.len()).map(|i| weights[i] * truth[i * width + j]).sum())
        .collect();

    let mut plan = None;
    for isa in Isa::available() {
        let gram = VectorGram::with_formula(Formula { measure, function, isa }, x);
        for (precision, tolerance) in [(Precision::Single, 3e-5), (Precision::Double, 1e-12)] {
            let agree = |found: &[f64], wanted: &[f64], tolerance: f64| {
                let same =
                    found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance * scale);
                assert!(same, "{measure:?} {function:?} {} {precision:?}", isa.name());
            };
            with_threads(2, || {
                let packed = gram.columns(&columns, precision).unwrap();
                let mut block = vec![f64::NAN; truth.len()];
                packed.fill(rows, &mut block).unwrap();
                agree(&block, &truth, tolerance);
                let mut single = vec![f32::NAN; truth.len()];
                packed.fill_single(rows, &mut single).unwrap();
                agree(&single.into_iter().map(f64::from).collect::<Vec<_>>(), &block, 1e-7);
                let mut sums = vec![f64::NAN; rows.len()];
                packed.times(rows, &weights[..width], &mut sums).unwrap();
                agree(&sums, &across, 30.0 * tolerance);
                let mut alone = [0.0];
                packed.times(rows.slice(2..3), &weights[..width], &mut alone).unwrap();
                assert_eq!(alone[0], sums[2], "a row's sum depends on its batch");
                let mut sums = vec![0.0; width];
                packed.add_weighted_rows(rows, &weights[..rows.len()], &mut sums).unwrap();
                agree(&sums, &down, 30.0 * tolerance);
                let (mut own, mut anew) = (vec![0.0; width], vec![0.0; width]);
                packed.fill(Rows::Own(&columns[..1]), &mut own).unwrap();
                packed.fill(Rows::New(&x.into(), &columns[..1]), &mut anew).unwrap();
                assert_eq!(own, anew, "a row's values depend on where it comes from");
            });
        }
        plan = gram.plan.into_inner();
    }
    plan.unwrap()
}

#[test]
fn dense_rows_of_any_shape() {
    for (rows, columns) in [(1, 1), (7, 3), (130, 40), (1100, 5), (70, 150)] {
        let make = |rows| {
            random_matrix(rows, columns, |random, _| {
                random.uniform() * 3.0 / (columns as f64).sqrt()
            })
        };
        for formula in FORMULAS {
            assert!(matches!(check(formula, &make(rows), &make(33)), Plan::Dense(_)));
        }
    }
}

#[test]
fn sums_through_a_polynomial_s_features_are_those_of_its_values() {
    let make = |rows, columns| random_matrix(rows, columns, |random, _| random.normal());
    for (columns, degree, coef0) in
        [(1, 8, 1.0), (7, 1, 0.0), (5, 2, -0.5), (4, 3, 0.0), (3, 4, 2.0)]
    {
        let function = Function::Polynomial { gamma: 0.3, coef0, degree };
        let (x, queries) = (make(900, columns), make(70, columns));
        check((Measure::Dot, function), &x, &queries);

        let (beta, all) = (make(2, x.rows()), all_rows(queries.rows()));
        let samples = Samples::from(&queries);
        for isa in Isa::available() {
            let gram = VectorGram::new(isa, (Measure::Dot, function), &x);
            let (rows, mut sums, mut alone) = (Rows::New(&samples, &all), [0.0; 140], [0.0; 2]);
            with_threads(2, || {
                let primal = gram.primal(&beta)?.expect("few features");
                primal.evaluate(rows, &mut sums)?;
                primal.evaluate(rows.slice(40..41), &mut alone)
            })
            .unwrap();
            assert_eq!(alone, sums[80..82], "a row's sum depends on its batch");
            for (at, sum) in sums.into_iter().enumerate() {
                let dot = |i: usize| {
                    (0..columns).map(|j| x.row(i).get(j) * queries.row(at / 2).get(j)).sum()
                };
                let terms = (0..x.rows()).map(|i| beta.row(at % 2).get(i) * function.value(dot(i)));
                let (wanted, size) =
                    terms.fold((0.0, 0.0), |(s, a), term| (s + term, a + term.abs()));
                assert!((sum - wanted).abs() <= 1e-12 * size, "{function:?} {sum} {wanted}");
            }
        }
    }
}

#[test]
fn sparse_rows_in_either_container() {
    let value = |random: &mut Random, column: usize| {
        if random.below(2 + column * column / 50) == 0 { random.uniform() } else { 0.0 }
    };
    let (x, wider) = (random_matrix(150, 900, value), as_sparse(&random_matrix(29, 1000, value)));
    for formula in FORMULAS {
        for x in [x.clone(), as_sparse(&x)] {
            let plan = check(formula, &x, &wider);
            let has_products = formula == RBF || formula.0 == Measure::Dot;
            assert_eq!(matches!(plan, Plan::Sparse(_)), has_products);
        }
    }
}

#[test]
fn equal_sparse_rows_do_not_cancel_in_the_index() {
    let value = |random: &mut Random, _| if random.below(50) == 0 { random.uniform() } else { 0.0 };
    let x = random_matrix(40, 900, value);
    let nudged = x.to_vec().iter().map(|value| value * (1.0 + 1e-9)).collect();
    for formula in &FORMULAS[4..] {
        assert!(matches!(check(*formula, &x, &x), Plan::Inverted(_)));
        check(*formula, &x, &Matrix::dense(40, 900, Vec::clone(&nudged)).unwrap());
    }
}

#[test]
fn large_sparse_data_is_never_made_dense() {
    let (rows, columns) = (3000, 2000);
    let entries = |row: u32| (0..60).map(move |at| (row % 33 + 33 * at, 1.0 + f64::from(row)));
    let x = Matrix::from_entries(columns, (0..rows).map(entries));
    for formula in FORMULAS {
        let gram = VectorGram::new(Isa::current(), formula, &x);
        assert!(!matches!(gram.plan(), Plan::Dense(_)), "{formula:?}");
    }
}

#[test]
fn far_buckets_are_skipped_without_changing_the_values() {
    let value = |random: &mut Random, column| match column {
        0..4 => 12.0 * random.below(2) as f64,
        4 => 40.0 * random.uniform(),
        _ => random.uniform(),
    };
    check(RBF, &random_matrix(3000, 8, value), &random_matrix(50, 8, value));
}

#[test]
fn rows_far_from_the_origin_and_from_each_other_stay_exact() {
    for shift in [1e2, 1e4, 1e9] {
        let value =
            |random: &mut Random, _| shift * (1 + random.below(2)) as f64 + random.uniform();
        let x = random_matrix(90, 2, value);
        check(RBF, &x, &x);
        let wide = random_matrix(60, 3000, |random, column| match column {
            0 => value(random, 0),
            _ => f64::from(random.below(200) == 0),
        });
        check(RBF, &as_sparse(&wide), &wide.select(&[0, 1, 2, 3]));
    }
}

#[test]
fn whole_steps_take_exact_products_and_other_rows_do_not() {
    let gamma = (Measure::SquaredDistance, Function::Decay { gamma: 0.05 });
    for (levels, low, step, columns) in
        [(2, 0.0, 1.0, 70), (2, -0.5, 1.0, 64), (256, 0.0, 1.0 / 255.0, 37), (5, 0.25, 0.125, 18)]
    {
        let on_levels = |random: &mut Random, _| low + step * random.below(levels) as f64;
        let x = random_matrix(quantized::FEWEST_ROWS + 3, columns, on_levels);
        // One value in a hundred is between two levels, or beyond them all.
        let queries = random_matrix(21, columns, |random, column| match random.below(200) {
            0 => low + step / 2.0,
            1 => low + step * levels.max(256) as f64,
            _ => on_levels(random, column),
        });
        for (measure, function) in [gamma, FORMULAS[2]] {
            check((measure, function), &x, &queries);
            for isa in Isa::available() {
                let gram = VectorGram::with_formula(Formula { measure, function, isa }, &x);
                let has_tile = matches!((isa.name(), levels), ("avx512" | "avx2", _) | ("neon", 2));
                let wanted = has_tile && (low == 0.0 || measure != Measure::Dot);
                assert_eq!(with_threads(1, || gram.quantized().is_some()), wanted);
            }
        }
    }
    // Sparse queries may have columns that the packed rows lack.
    let bit = |random: &mut Random, _| f64::from(random.below(6) == 0);
    let x = as_sparse(&random_matrix(quantized::FEWEST_ROWS, 60, bit));
    check(gamma, &x, &as_sparse(&random_matrix(9, 80, bit)));
}

#[test]
fn numbers_beside_indicators_are_sparse_about_their_usual_values() {
    let value = |random: &mut Random, column: usize| match (column, random.below(6)) {
        (0..3, _) => random.normal(),
        // Standardised counts, indicators that are mostly set, and others.
        (3..12, 0) => random.below(3) as f64 + 0.6,
        (3..12, _) => -0.4,
        (12..20, draw) => f64::from(draw != 0),
        (_, draw) => f64::from(draw == 0),
    };
    let x = random_matrix(300, 90, value);
    // New rows need not keep to the values that the indicators had, nor to their columns.
    let queries = |columns| {
        random_matrix(40, columns, |random, column| match random.below(60) {
            0 => random.normal(),
            _ => value(random, column),
        })
    };
    for (x, queries) in [(x.clone(), queries(90)), (as_sparse(&x), as_sparse(&queries(15)))] {
        let plan = check(RBF, &x, &queries);
        assert!(matches!(&plan, Plan::Sparse(_)) && plan.cost() < 1.2, "{}", plan.cost());
        check(FORMULAS[2], &x, &queries);
    }
    // More indicators in common than a byte can count.
    let many =
        random_matrix(20, 1400, |random, column| f64::from(column < 300 || random.below(9) == 0));
    assert!(matches!(check(FORMULAS[1], &many, &many), Plan::Sparse(_)));
}

/// Ordinary rows, and a few far from them but near each other.
fn with_outliers(rows: usize, columns: usize, density: usize) -> Matrix {
    let value =
        |random: &mut Random, _| f64::from(random.below(density) == 0) * random.normal() / 3.0;
    let mut values = random_matrix(rows, columns, value).to_vec();
    for (row, sign) in [(0, 1.0), (1, 1.0), (rows / 2, -1.0), (rows - 1, -1.0)] {
        values[row * columns] += sign * 300.0;
    }
    Matrix::dense(rows, columns, values).unwrap()
}

#[test]
fn a_few_far_rows_lose_no_accuracy_to_the_short_cut() {
    let (dense, sparse) = (with_outliers(400, 40, 1), with_outliers(400, 200, 20));
    assert!(matches!(check(RBF, &dense, &dense.select(&[0, 1, 2, 200, 399])), Plan::Dense(_)));
    assert!(matches!(check(RBF, &sparse, &sparse.select(&[0, 1, 2, 200, 399])), Plan::Sparse(_)));
}

#[test]
fn buckets_share_a_centre_only_under_a_wide_kernel() {
    let x = random_matrix(1100, 6, |random, column| 1e4 * column as f64 + random.normal());
    let queries = x.select(&[0, 1, 500, 1099]);
    for (gamma, is_wide) in [(0.1, true), (2.0, false)] {
        let (measure, function) = (Measure::SquaredDistance, Function::Decay { gamma });
        let formula = Formula { measure, function, isa: Isa::available()[0] };
        assert_eq!(Survey::new(formula.isa, &x).common_centre(formula, &x).is_some(), is_wide);
        check((measure, function), &x, &queries);
    }
}

#[test]
fn rough_values_keep_to_their_bound() {
    for ((measure, function), columns) in
        [(RBF, 17), (RBF, 40), (FORMULAS[1], 301), (FORMULAS[2], 32)]
    {
        let x = with_outliers(150, columns, 1);
        let (samples, all) = (Samples::from(&x), all_rows(x.rows()));
        for isa in Isa::available() {
            let gram = VectorGram::with_formula(Formula { measure, function, isa }, &x);
            let (mut rough, mut exact) = (vec![0.0; 150 * 150], vec![0.0; 150 * 150]);
            let rows = Rows::New(&samples, &all);
            let tame = if measure == Measure::Dot { &all[2..75] } else { &all[..] };
            let Some(packed) = with_threads(2, || gram.rough_columns(tame)).unwrap() else {
                assert!(matches!(isa.name(), "portable" | "neon"));
                continue;
            };
            let weights: Vec<f64> = (0..tame.len()).map(|at| (at as f64).sin()).collect();
            let mut sums = vec![0.0; 150];
            with_threads(2, || {
                packed.fill(rows, &mut rough)?;
                packed.times(rows, &weights, &mut sums)?;
                gram.columns(tame, Precision::Double)?.fill(rows, &mut exact)
            })
            .unwrap();
            let scales = with_threads(1, || gram.scales(rows)).unwrap();
            for (at, (rough, exact)) in rough.iter().zip(&exact).take(150 * tame.len()).enumerate()
            {
                let bound = scales[at / tame.len()] * scales[tame[at % tame.len()] as usize];
                assert!(
                    (rough - exact).abs() <= 2.0 * ROUGH_EPSILON * bound,
                    "{function:?} {rough} {exact}"
                );
            }
            for (sum, values) in sums.iter().zip(rough.chunks(tame.len())) {
                let terms = values.iter().zip(&weights).map(|(value, weight)| value * weight);
                let size: f64 = terms.clone().map(f64::abs).sum();
                assert!((sum - terms.sum::<f64>()).abs() <= 5e-6 * size, "{function:?} {sum}");
            }
        }
    }
}

#[test]
fn a_huge_index_costs_no_memory() {
    let x = Matrix::sparse(
        2_000_000_001,
        vec![0, 2, 3],
        vec![1, 2_000_000_000, 1],
        vec![1.0, 2.0, 1.0],
    )
    .unwrap();
    let mut block = [0.0; 4];
    with_threads(1, || {
        let columns =
            VectorGram::new(Isa::current(), RBF, &x).columns(&[0, 1], Precision::Double).unwrap();
        columns.fill(Rows::Own(&[0, 1]), &mut block).unwrap();
    });
    assert!((block[1] - (-0.3f64 * 4.0).exp()).abs() < 1e-15 && block[0] == 1.0);
}
