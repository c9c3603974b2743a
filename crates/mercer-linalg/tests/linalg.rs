//! Each routine against plain loops, at sizes on both sides of a block.

use mercer_linalg::*;

const SIZES: [usize; 4] = [0, 1, 7, 230];

fn scattered(count: usize) -> Vec<f64> {
    (0..count).map(|i| ((i * i) as f64 * 0.37).sin()).collect()
}

fn positive_definite(n: usize) -> Vec<f64> {
    let entry = |i: usize, j: usize| 0.8f64.powi(i.abs_diff(j) as i32) + 0.1;
    (0..n * n).map(|at| entry(at / n, at % n)).collect()
}

fn upper_only(mut matrix: Vec<f64>, n: usize) -> Vec<f64> {
    (0..n).for_each(|i| matrix[i * n..][..i].fill(f64::NAN));
    matrix
}

fn assert_close(left: &[f64], right: &[f64], tolerance: f64) {
    assert_eq!(left.len(), right.len());
    left.iter().zip(right).for_each(|(l, r)| assert!((l - r).abs() < tolerance, "{l} and {r}"));
}

#[test]
fn products_match_plain_sums() {
    for (rows, columns) in [(0, 3), (230, 5), (5, 230)] {
        let (a, b) = (scattered(rows * 4), scattered(columns * 4));
        let entry = |i: usize, j: usize| (0..4).map(|k| a[i * 4 + k] * b[j * 4 + k]).sum();
        let plain: Vec<f64> =
            (0..rows * columns).map(|at| entry(at / columns, at % columns)).collect();
        let fast = product(View::new(&a, rows, 4), View::new(&b, columns, 4).transposed());
        assert_close(&fast, &plain, 1e-12);
    }
}

#[test]
fn upper_products_mirror_to_whole_ones() {
    for n in SIZES {
        let values = scattered(3 * n);
        let a = View::new(&values, 3, n);
        let mut half = vec![0.0; n * n];
        add_upper_product(&mut half, 1.0, a.transposed(), a);
        mirror_upper(&mut half, n);
        assert_close(&half, &product(a.transposed(), a), 1e-12);
    }
}

#[test]
fn cholesky_solves_and_inverts() {
    for n in SIZES {
        let a = positive_definite(n);
        let factor = Cholesky::new(upper_only(a.clone(), n), n, &mut |_| false).unwrap();
        let identity: Vec<f64> = (0..n * n).map(|at| f64::from(at / n == at % n)).collect();
        let mut inverse = identity.clone();
        factor.solve(&mut inverse);
        assert_close(&product(View::new(&inverse, n, n), View::new(&a, n, n)), &identity, 1e-10);
        let narrow = |values: &[f64]| values.iter().map(|&v| v as f32).collect::<Vec<_>>();
        let mut rough = narrow(&identity);
        CholeskyF32::new(narrow(&a), n, &mut |_| false).unwrap().solve(&mut rough);
        assert_close(&rough.into_iter().map(f64::from).collect::<Vec<_>>(), &inverse, 1e-4);
        let diagonal: Vec<f64> = inverse.into_iter().step_by(n + 1).collect();
        assert_close(&factor.inverse_diagonal(&mut |_| false).unwrap(), &diagonal, 1e-10);
    }
}

#[test]
fn cholesky_says_why_it_did_not_finish() {
    let indefinite = Cholesky::new(vec![1.0, 2.0, 2.0, 1.0], 2, &mut |_| false);
    assert_eq!(indefinite.unwrap_err(), CholeskyError::NotPositiveDefinite);
    let stopped = Cholesky::new(positive_definite(230), 230, &mut |_| true);
    assert_eq!(stopped.unwrap_err(), CholeskyError::Stopped);
}

#[test]
fn eigenpairs_satisfy_their_definition() {
    for n in SIZES {
        let a = positive_definite(n);
        let half = upper_only(a.clone(), n);
        let Eigen { values, vectors } = symmetric_eigen(&half, n).unwrap();
        assert!(values.is_sorted());
        assert_close(&symmetric_eigenvalues(&half, n).unwrap(), &values, 1e-10);
        let stretched: Vec<f64> = (0..n * n).map(|at| values[at / n] * vectors[at]).collect();
        assert_close(&product(View::new(&vectors, n, n), View::new(&a, n, n)), &stretched, 1e-10);
    }
    assert!(symmetric_eigen(&[f64::NAN], 1).is_none());
}

#[test]
fn lu_solves_a_matrix_that_is_neither_symmetric_nor_definite() {
    for n in [0, 1, 7, 400] {
        let matrix: Vec<f64> = scattered(n * n + 1).split_off(1);
        let truth = scattered(2 * n);
        let mut sides = product(View::new(&truth, 2, n), View::new(&matrix, n, n).transposed());
        Lu::new(matrix.clone(), n, &mut |_| false).unwrap().solve(&mut sides);
        assert_close(&sides, &truth, 1e-7);
        assert_eq!(Lu::new(matrix, n, &mut |_| true).is_none(), n > BLOCK);
    }
}

#[test]
fn the_inverse_diagonal_of_a_matrix_of_several_stages_is_the_known_one() {
    let n = 2 * BLOCK + 70;
    let entry = |at: usize| 0.9f64.powi((at / n).abs_diff(at % n) as i32);
    let factor = Cholesky::new((0..n * n).map(entry).collect(), n, &mut |_| false).unwrap();
    // The inverse of the matrix ρ^|i − j| is tridiagonal, and known.
    let known = |i| if i == 0 || i == n - 1 { 1.0 / 0.19 } else { 1.81 / 0.19 };
    let wanted: Vec<f64> = (0..n).map(known).collect();
    assert_close(&factor.inverse_diagonal(&mut |_| false).unwrap(), &wanted, 1e-9);
    assert!(factor.inverse_diagonal(&mut |_| true).is_none());
}

#[test]
fn rows_of_the_inverse_are_the_solutions_for_unit_vectors() {
    // The larger takes two stages.
    for (n, rows) in [(7, 0..7), (420, 20..25)] {
        let factor = Cholesky::new(upper_only(positive_definite(n), n), n, &mut |_| false).unwrap();
        let found = factor.inverse_rows(rows.clone(), &mut |_| false).unwrap();
        for (row, found) in rows.clone().zip(found.chunks(n - rows.start)) {
            let unit = Vec::from_iter((0..n).map(|at| f64::from(u8::from(at == row))));
            let (mut wanted, mut half, mut staged) = (unit.clone(), unit.clone(), unit);
            factor.solve(&mut wanted);
            assert_close(found, &wanted[rows.start..], 1e-10);
            factor.solve_lower(&mut half);
            factor.substitute_forward(&mut staged, &mut |_| false).unwrap();
            assert_close(&staged, &half, 1e-10);
        }
        assert!(factor.inverse_rows(rows, &mut |_| true).is_none());
        let lower = factor.to_lower();
        let lower = View::new(&lower, n, n);
        assert_close(&product(lower, lower.transposed()), &positive_definite(n), 1e-10);
    }
}
