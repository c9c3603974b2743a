//! Every layout, instruction set and precision against the plain definition.

use super::*;
use crate::Samples;
use crate::data::all_rows;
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

/// Checks all four operations on `visitors`, and returns the plan that was used.
fn check((measure, function): (Measure, Function), x: &Matrix, visitors: &Matrix) -> Plan {
    let mut columns = all_rows(x.rows());
    Random::new(1).shuffle(&mut columns);
    let (samples, indices) = (Samples::from(visitors), all_rows(visitors.rows()));
    let (rows, width) = (Rows::New(&samples, &indices), columns.len());
    let depth = x.columns().max(visitors.columns());
    let spread =
        |x: &Matrix, row: u32| (0..depth).map(|j| x.row(row as usize).get(j)).collect::<Vec<_>>();
    let packed_rows: Vec<_> = columns.iter().map(|&row| spread(x, row)).collect();
    let mut truth = Vec::new();
    for visitor in indices.iter().map(|&row| spread(visitors, row)) {
        let measure_to =
            |z: &Vec<f64>| visitor.iter().zip(z).map(|(&x, &z)| measure.term(x, z)).sum();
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
fn sparse_rows_in_either_container() {
    let value = |random: &mut Random, column: usize| {
        if random.below(2 + column * column / 50) == 0 { random.uniform() } else { 0.0 }
    };
    let (x, wider) = (random_matrix(150, 900, value), as_sparse(&random_matrix(29, 1000, value)));
    for formula in FORMULAS {
        for x in [x.clone(), as_sparse(&x)] {
            let is_sparse = matches!(check(formula, &x, &wider), Plan::Sparse(_));
            assert_eq!(is_sparse, formula == RBF || formula.0 == Measure::Dot);
        }
    }
}

#[test]
fn far_leaves_are_skipped_without_changing_the_values() {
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
        [(2, 0.0, 1.0, 70), (2, -0.5, 1.0, 33), (256, 0.0, 1.0 / 255.0, 37), (5, 0.25, 0.125, 18)]
    {
        let on_grid = |random: &mut Random, _| low + step * random.below(levels) as f64;
        let x = random_matrix(grid::FEWEST_ROWS + 3, columns, on_grid);
        // One value in a hundred is between two levels, or beyond them all.
        let visitors = random_matrix(21, columns, |random, column| match random.below(200) {
            0 => low + step / 2.0,
            1 => low + step * levels.max(256) as f64,
            _ => on_grid(random, column),
        });
        for (measure, function) in [gamma, FORMULAS[2]] {
            check((measure, function), &x, &visitors);
            for isa in Isa::available() {
                let gram = VectorGram::with_formula(Formula { measure, function, isa }, &x);
                let wanted = isa.has_word_products() && (low == 0.0 || measure != Measure::Dot);
                assert_eq!(with_threads(1, || gram.grid().is_some()), wanted);
            }
        }
    }
    // Sparse visitors may have columns that the packed rows lack.
    let bit = |random: &mut Random, _| f64::from(random.below(6) == 0);
    let x = as_sparse(&random_matrix(grid::FEWEST_ROWS, 60, bit));
    check(gamma, &x, &as_sparse(&random_matrix(9, 80, bit)));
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
            VectorGram::new(RBF, &x).unwrap().columns(&[0, 1], Precision::Double).unwrap();
        columns.fill(Rows::Own(&[0, 1]), &mut block).unwrap();
    });
    assert!((block[1] - (-0.3f64 * 4.0).exp()).abs() < 1e-15 && block[0] == 1.0);
}
