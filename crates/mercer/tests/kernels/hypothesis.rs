//! The kernel tests against worked values, and their ways of summing against each other.

use std::time::Duration;

use mercer::internal::Random;
use mercer::{DriftTest, Error, IndependenceTest, Kernel, Matrix, Options, Table, TableColumn};
use mercer::{TestResult, TwoSampleTest, independence_test, two_sample_test, with_threads};

use crate::{as_sparse, assert_refused, kernel};

fn column(values: &[f64]) -> Matrix {
    Matrix::dense(values.len(), 1, values.to_vec()).unwrap()
}

fn normal(rows: usize, random: &mut Random) -> Vec<f64> {
    (0..rows).map(|_| random.normal()).collect()
}

#[track_caller]
fn assert_alike(a: &TestResult, b: &TestResult) {
    assert!((a.statistic - b.statistic).abs() < 1e-12, "{} {}", a.statistic, b.statistic);
    assert!(
        a.null_distribution.iter().zip(&b.null_distribution).all(|(a, b)| (a - b).abs() < 1e-12)
    );
    assert_eq!(a.pvalue, b.pvalue);
}

#[test]
fn the_mmd_of_every_split_is_a_worked_value() {
    // With the linear kernel, {1, 2} and {4, 7} give 2 + 28 − 2 × 33 / 4. The other two splits of
    // these four rows give −4.5 and −9.
    let test = TwoSampleTest::new().kernel(Kernel::linear());
    let found = test.run(column(&[1.0, 2.0]), column(&[4.0, 7.0])).unwrap();
    assert_eq!(found.statistic, 13.5);
    assert!(found.null_distribution.iter().all(|value| [13.5, -4.5, -9.0].contains(value)));
    assert!((found.pvalue - 1.0 / 3.0).abs() < 0.05, "{}", found.pvalue);
}

#[test]
fn the_width_is_the_median_distance_between_different_rows() {
    // The distances are 1, 1, 4, 5 and 5.
    let found = two_sample_test(column(&[0.0, 0.0]), column(&[1.0, 5.0])).unwrap();
    assert_eq!(found.kernels, [Kernel::rbf(1.0 / 32.0)]);
}

#[test]
fn hsic_with_linear_kernels_is_the_squared_covariance() {
    let test = IndependenceTest::new().kernels(Kernel::linear(), Kernel::linear());
    let found = test.run(column(&[1.0, 2.0, 6.0]), column(&[0.0, 3.0, 9.0])).unwrap();
    assert!((found.statistic - 64.0).abs() < 1e-11, "{}", found.statistic);
}

#[test]
fn factors_bands_and_threads_give_one_hsic() {
    let mut random = Random::new(1);
    let (x, y) = (column(&normal(300, &mut random)), column(&normal(300, &mut random)));
    let test = IndependenceTest::new().kernels(Kernel::rbf(0.1), Kernel::rbf(0.1)).permutations(9);
    let factored = with_threads(3, || test.run(&x, &y)).unwrap();
    assert_eq!(factored, with_threads(1, || test.run(&x, &y)).unwrap());
    // This budget has no room for factors, or for all of one matrix.
    assert_alike(&factored, &test.options(Options::new().memory(1)).run(&x, &y).unwrap());
}

#[test]
fn rows_that_are_all_alike_show_nothing() {
    let (same, other) = (column(&[0.1; 250]), column(&normal(250, &mut Random::new(2))));
    let test = TwoSampleTest::new().permutations(19);
    assert_eq!(test.run(&same, column(&[0.1; 7])).unwrap().pvalue, 1.0);
    assert_eq!(IndependenceTest::new().permutations(19).run(&same, &other).unwrap().pvalue, 1.0);
}

#[test]
fn one_drifted_column_stands_out_among_more_than_there_are_permutations() {
    let mut random = Random::new(3);
    let [old, new] = [0.0, 1.5].map(|shift| {
        let column = |at| {
            let moved = |value| if at == 17 { value + shift } else { value };
            let values = normal(40, &mut random).into_iter().map(moved).collect();
            TableColumn::numbers(format!("c{at}"), values)
        };
        Table::new((0..50).map(column).collect()).unwrap()
    });
    let drift = DriftTest::new(TwoSampleTest::new().permutations(39)).run(&old, &new).unwrap();
    let drifted = drift.columns.iter().filter(|column| column.adjusted_pvalue <= 0.05);
    assert_eq!(Vec::from_iter(drifted.map(|column| &column.name)), ["c17"]);
    assert!(drift.columns.iter().all(|column| column.adjusted_pvalue >= column.pvalue));
}

#[test]
fn a_column_of_categories_has_the_mmd_of_its_indicators() {
    let cells = [[Some("a"), Some("a"), None, Some("b")], [Some("b"), Some("b"), None, Some("b")]];
    let [old, new] = cells.map(|cells| Table::new(vec![TableColumn::text("c", cells)]).unwrap());
    let test = TwoSampleTest::new().kernel(Kernel::linear());
    let found = &DriftTest::new(test.clone()).run(&old, &new).unwrap().columns[0];
    let indicators = |cell| [Some("a"), Some("b"), None].map(|level| f64::from(cell == level));
    let [x, z] = cells.map(|cells| Matrix::from_rows(&cells.map(indicators)).unwrap());
    let wanted = test.run(x, z).unwrap();
    assert!((found.statistic - wanted.statistic).abs() < 1e-14);
    assert_eq!(found.pvalue, wanted.pvalue);
}

#[test]
fn what_cannot_be_tested_is_refused_by_name() {
    let (two, three) = (column(&[1.0, 2.0]), column(&[1.0, 2.0, 4.0]));
    let wide = Matrix::from_rows(&[[1.0, 2.0], [3.0, 4.0]]).unwrap();
    let refusals = [
        (two_sample_test(&two, column(&[1.0])), "the second sample has only one row"),
        (two_sample_test(&two, &wide), "the same columns"),
        (TwoSampleTest::new().permutations(0).run(&two, &three), "permutations"),
        (TwoSampleTest::new().kernel(Kernel::precomputed()).run(&wide, &wide), "precomputed"),
        (independence_test(&two, &three), "2 rows and the second has 3"),
    ];
    for (outcome, words) in refusals {
        assert!(outcome.unwrap_err().to_string().contains(words), "{words}");
    }
    let hurried = TwoSampleTest::new().options(Options::new().time_limit(Duration::ZERO));
    assert!(matches!(hurried.run(&two, &three), Err(Error::TimeLimit(_))));
}

#[test]
fn a_test_finds_the_same_however_far_the_rows_lie_from_zero() {
    let mut random = Random::new(4);
    // Multiples of 1/64 are still exact when they are moved.
    let mut draw =
        |rows| Vec::from_iter(normal(rows, &mut random).iter().map(|v| (64.0 * v).round() / 64.0));
    // Few rows take the sums over all pairs, and many the factors of low rank.
    for rows in [60, 220] {
        let (x, noise) = (draw(rows), draw(rows));
        let y = Vec::from_iter(x.iter().zip(noise).map(|(x, noise)| x + noise + 1.5));
        for text in ["linear()", "2 * on(poly(degree=1), 1) + rbf(gamma=1) * laplacian()"] {
            let mmd = TwoSampleTest::new().kernel(kernel(text)).permutations(19);
            let hsic = IndependenceTest::new().kernels(kernel(text), kernel(text)).permutations(19);
            let at = |offset: f64| {
                let [x, y] =
                    [&x, &y].map(|all| column(&Vec::from_iter(all.iter().map(|v| v + offset))));
                [mmd.run(&x, &y), mmd.run(as_sparse(&x), &y), hsic.run(&x, &y)].map(Result::unwrap)
            };
            for offset in [1e6, -1e9] {
                for (far, near) in at(offset).iter().zip(at(0.0)) {
                    assert_eq!((far.pvalue, near.pvalue), (0.05, 0.05), "{text}");
                    assert!((far.statistic - near.statistic).abs() < 1e-9, "{text}");
                }
            }
        }
    }
}

#[test]
fn a_test_that_rounding_would_decide_is_refused() {
    let [x, y] = [0.0, 9.0].map(|start| column(&[0.0, 1.0, 3.0, 7.0].map(|v| 1e8 + start + v)));
    for text in ["poly(degree=2)", "rbf(gamma=1e-20)"] {
        assert_refused(TwoSampleTest::new().kernel(kernel(text)).run(&x, &y), "rounding hides");
        let test = IndependenceTest::new().kernels(None, kernel(text));
        assert_refused(test.run(&x, &y), "rounding hides");
    }
    // A kernel that is too narrow sees nothing either, but rounding is not to blame.
    assert_eq!(TwoSampleTest::new().kernel(Kernel::rbf(1e3)).run(&x, &y).unwrap().pvalue, 1.0);
}

#[test]
fn drift_skips_invalid_smiles_only_if_asked() {
    let table = |cells: [&str; 4]| {
        let size = TableColumn::numbers("size", vec![1.5, 2.5, 4.5, 8.5]);
        Table::new(vec![TableColumn::text("smiles", cells.map(Some)), size]).unwrap()
    };
    let (old, new) = (table(["CCO", "CCN", "CCC", "CC=O"]), table(["CCS", "C(", "CCF", "CCCl"]));
    let test = TwoSampleTest::new().permutations(9);
    assert_refused(DriftTest::new(test.clone()).run(&old, &new), "row 2, column \"smiles\"");
    let skipping = DriftTest::new(test.clone()).skip_invalid(true);
    assert_eq!(skipping.run(&old, &new).unwrap().rows_tested, [4, 3]);
    let as_strings = DriftTest::new(test.kernel(kernel("rbf() + spectrum(k=1)")));
    assert_eq!(as_strings.run(&old, &new).unwrap().rows_tested, [4, 4]);
}
