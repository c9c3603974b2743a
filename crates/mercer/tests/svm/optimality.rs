//! Every formulation, on every path of the solver, against the KKT conditions computed plainly.

use mercer::internal::Random;
use mercer::{
    Kernel, Matrix, Model, NuSvc, NuSvr, OneClass, Options, Status, Svc, Svr, with_threads,
};

use crate::{assert_close, blobs, decisions};

/// One function's coefficient on each training row, and Kβ from the definition of the RBF kernel.
fn expansion(model: &Model, function: usize, x: &Matrix, gamma: f64) -> (Vec<f64>, Vec<f64>) {
    let mut beta = vec![0.0; x.rows()];
    model
        .coefficients()
        .row(function)
        .for_each(|at, c| beta[model.support().unwrap()[at] as usize] = c);
    let values = x.to_vec();
    let rows: Vec<_> = values.chunks(x.columns()).collect();
    let terms: Vec<_> = beta.iter().zip(&rows).filter(|term| *term.0 != 0.0).collect();
    let k = |a: &[f64], b: &[f64]| {
        let (mut sum, mut at) = (0.0, 0);
        while at < a.len() {
            (sum, at) = (sum + (a[at] - b[at]) * (a[at] - b[at]), at + 1);
        }
        (-gamma * sum).exp()
    };
    let fitted = rows.iter().map(|x| terms.iter().map(|(c, z)| *c * k(x, z)).sum()).collect();
    (beta, fitted)
}

/// The largest gain from a rise less the least loss from a fall, over (β, lower, upper, residual).
fn violation(variables: impl Iterator<Item = [f64; 4]>, tube: f64) -> f64 {
    let (mut highest, mut lowest) = (f64::NEG_INFINITY, f64::INFINITY);
    for [beta, lower, upper, residual] in variables {
        let margin = 1e-9 * (upper - lower);
        assert!(lower - margin <= beta && beta <= upper + margin);
        if beta < upper - margin {
            highest = highest.max(residual + if beta < 0.0 { tube } else { -tube });
        }
        if beta > lower + margin {
            lowest = lowest.min(residual + if beta > 0.0 { -tube } else { tube });
        }
    }
    highest - lowest
}

#[track_caller]
fn check_classifier(
    model: &Model,
    (x, y): (&Matrix, &[u32]),
    gamma: f64,
    c: Option<f64>,
    tol: f64,
) {
    assert_eq!(model.report().status, Status::Converged);
    let (classes, (mut dual, mut primal)) = (model.classes().len() as u32, (0.0, 0.0));
    let pairs = (0..classes).flat_map(|i| (i + 1..classes).map(move |j| (i, j)));
    for (function, (first, second)) in pairs.enumerate() {
        let (beta, fitted) = expansion(model, function, x, gamma);
        let c = c.unwrap_or_else(|| beta.iter().fold(0.0, |most, b| b.abs().max(most)));
        let sign = |row: usize| if y[row] == second { 1.0f64 } else { -1.0 };
        let rows = || (0..y.len()).filter(|&row| y[row] == first || y[row] == second);
        let variable = |row| {
            [beta[row], (c * sign(row)).min(0.0), (c * sign(row)).max(0.0), sign(row) - fitted[row]]
        };
        let found = violation(rows().map(variable), 0.0);
        assert!(found <= 1.05 * tol, "violation {found}");
        assert!(beta.iter().sum::<f64>().abs() < 1e-8 * c);
        for row in rows() {
            let slack = (1.0 - sign(row) * (fitted[row] + model.intercepts()[function])).max(0.0);
            dual += beta[row].abs() - beta[row] * fitted[row] / 2.0;
            primal += beta[row] * fitted[row] / 2.0 + c * slack;
        }
    }
    let report = model.report();
    assert_close(
        &[report.objective.unwrap(), report.duality_gap.unwrap()],
        &[dual, primal - dual],
        1e-4 * dual,
    );
}

#[test]
fn svc_on_random_problems() {
    for seed in 0..30 {
        let mut random = Random::new(seed);
        let (x, y) =
            blobs(6 + random.below(400), 1 + random.below(9), 2 + random.below(3) as u32, seed);
        let (c, gamma) =
            (10f64.powf(4.0 * random.uniform() - 2.0), 10f64.powf(2.5 * random.uniform() - 2.0));
        let model = Svc::new(Kernel::rbf(gamma)).c(c).fit(&x, &y).unwrap();
        check_classifier(&model, (&x, &y), gamma, Some(c), 1e-3);
    }
}

#[test]
fn svc_in_single_precision_is_converged_in_double() {
    // In turn: shrinking, refinement, the move to f64, pruning, and a tolerance beyond f32.
    for (c, gamma, tol) in [
        (1.0, 0.3, 1e-3),
        (300.0, 0.3, 1e-3),
        (1e5, 0.02, 1e-3),
        (10.0, 30.0, 1e-3),
        (1.0, 0.3, 1e-9),
    ] {
        let (x, y) = blobs(2000, 3, 2, 7);
        let model = Svc::new(Kernel::rbf(gamma)).c(c).tol(tol).fit(&x, &y).unwrap();
        check_classifier(&model, (&x, &y), gamma, Some(c), tol);
    }
}

#[test]
fn working_sets_in_several_parts_reach_the_optimum_on_any_threads() {
    // A narrow kernel, and thousands of free variables.
    let (x, y) = blobs(4000, 3, 2, 13);
    let svc = Svc::new(Kernel::rbf(12.0)).c(20.0);
    let [one, three] = [1, 3].map(|threads| with_threads(threads, || svc.fit(&x, &y).unwrap()));
    check_classifier(&one, (&x, &y), 12.0, Some(20.0), 1e-3);
    assert_eq!(one.coefficients().to_vec(), three.coefficients().to_vec());
    let stopped = svc.max_iter(5000).fit(&x, &y).unwrap();
    assert_eq!(stopped.report().iterations, Some(5000));

    // Two variables a row, and two sums to keep.
    let targets: Vec<f64> = (0..4000).map(|row| x.row(row).get(0).sin() + y[row] as f64).collect();
    let model = NuSvr::new(Kernel::rbf(12.0)).c(3.0).nu(0.4).fit(&x, &targets).unwrap();
    let (beta, fitted) = expansion(&model, 0, &x, 12.0);
    let free = beta.iter().position(|beta| *beta != 0.0 && beta.abs() < 2.999).unwrap();
    let tube = (targets[free] - fitted[free] - model.intercepts()[0]).abs();
    let variables = (0..4000).map(|row| [beta[row], -3.0, 3.0, targets[row] - fitted[row]]);
    assert!(violation(variables, tube) <= 3e-3 && beta.iter().sum::<f64>().abs() < 1e-8);
}

#[test]
fn noisy_classes_reach_the_optimum_by_random_choices_on_any_threads() {
    let (x, y) = blobs(4200, 2, 2, 14);
    let svc = Svc::new(Kernel::rbf(0.2));
    let [one, three] = [1, 3].map(|threads| with_threads(threads, || svc.fit(&x, &y).unwrap()));
    check_classifier(&one, (&x, &y), 0.2, Some(1.0), 1e-3);
    assert_eq!(one.coefficients().to_vec(), three.coefficients().to_vec());
}

#[test]
fn large_classes_of_wide_rows_reach_the_optimum_on_any_threads() {
    let (x, y) = blobs(2700, 80, 3, 16);
    let far = |(at, value): (usize, f64)| value + f64::from(at % 80 % 3 == at / 80 % 3);
    let x = Matrix::dense(2700, 80, x.to_vec().into_iter().enumerate().map(far).collect()).unwrap();
    let svc = Svc::new(Kernel::rbf(0.005));
    let [one, three] = [1, 3].map(|threads| with_threads(threads, || svc.fit(&x, &y).unwrap()));
    check_classifier(&one, (&x, &y), 0.005, Some(1.0), 1e-3);
    assert_eq!(one.coefficients().to_vec(), three.coefficients().to_vec());
}

#[test]
fn narrow_valleys_are_crossed_in_few_steps() {
    let (x, y) = blobs(1500, 5, 2, 15);
    let model = NuSvc::new(Kernel::rbf(0.2)).nu(0.05).max_iter(1_000_000).fit(&x, &y).unwrap();
    check_classifier(&model, (&x, &y), 0.2, None, 2e-3);

    let kernel = Kernel::polynomial(5, 0.2, 0.0);
    let model = OneClass::new(kernel.clone()).tol(1e-5).max_iter(1_000_000).fit(&x).unwrap();
    assert_eq!(model.report().status, Status::Converged);
    let (beta, gram) = (expansion(&model, 0, &x, 0.0).0, kernel.gram(&x).unwrap().to_vec());
    let fitted = gram.chunks(1500).map(|row| row.iter().zip(&beta).map(|(k, b)| k * b).sum());
    let variables = beta.iter().zip(fitted).map(|(&b, fitted): (_, f64)| [b, 0.0, 1.0, -fitted]);
    assert!(violation(variables, 0.0) <= 1.05e-5);
}

#[test]
fn svc_on_wide_rows_under_any_budget() {
    // One fit alone keeps its rows only if they are wider.
    for (classes, columns) in [(2, 160), (3, 90), (6, 90)] {
        let (x, y) = blobs(1200, columns, classes, 8);
        let fit = |bytes| {
            Svc::new(Kernel::rbf(0.01)).options(Options::new().memory(bytes)).fit(&x, &y).unwrap()
        };
        let (roomy, tight, none) = (fit(1 << 30), fit(1 << 21), fit(0));
        check_classifier(&roomy, (&x, &y), 0.01, Some(1.0), 1e-3);
        assert_close(&decisions(&tight, &x), &decisions(&roomy, &x), 5e-3);
        assert_close(&decisions(&none, &x), &decisions(&roomy, &x), 5e-3);
        assert!(roomy.report().kernel_evaluations < none.report().kernel_evaluations);
    }
}

#[test]
fn nu_svc_is_a_c_svc_with_the_share_asked_for() {
    for rows in [60, 1500] {
        let (x, y) = blobs(rows, 4, 2, 9);
        let model = NuSvc::new(Kernel::rbf(0.3)).nu(0.6).fit(&x, &y).unwrap();
        check_classifier(&model, (&x, &y), 0.3, None, 2e-3);
        let sizes: Vec<f64> = model.coefficients().to_vec().iter().map(|beta| beta.abs()).collect();
        let c = sizes.iter().copied().fold(0.0, f64::max);
        assert_close(&[sizes.iter().sum::<f64>() / c / rows as f64], &[0.6], 1e-9);
    }
}

#[test]
fn both_regressions() {
    for rows in [50, 1500] {
        let (x, mut noise) = (blobs(rows, 2, 1, 10).0, Random::new(0));
        let y: Vec<f64> =
            (0..rows).map(|row| x.row(row).get(0).sin() + 0.2 * noise.normal()).collect();
        let check = |model: &Model, tube: Option<f64>, tol| {
            assert_eq!(model.report().status, Status::Converged);
            let (beta, fitted) = expansion(model, 0, &x, 0.5);
            let free = (0..rows).find(|&row| beta[row] != 0.0 && beta[row].abs() < 2.999).unwrap();
            let tube = tube.unwrap_or((y[free] - fitted[free] - model.intercepts()[0]).abs());
            let found =
                violation((0..rows).map(|row| [beta[row], -3.0, 3.0, y[row] - fitted[row]]), tube);
            assert!(found <= tol, "violation {found}");
            beta.iter().map(|beta| beta.abs()).sum::<f64>() / 3.0 / rows as f64
        };
        check(&Svr::new(Kernel::rbf(0.5)).c(3.0).fit(&x, &y).unwrap(), Some(0.1), 1.05e-3);
        let share =
            check(&NuSvr::new(Kernel::rbf(0.5)).c(3.0).nu(0.3).fit(&x, &y).unwrap(), None, 3e-3);
        assert_close(&[share], &[0.3], 1e-9);
    }
}

#[test]
fn one_class_flags_at_most_its_share() {
    for rows in [50, 1500] {
        let x = blobs(rows, 3, 1, 11).0;
        let model = OneClass::new(Kernel::rbf(0.2)).nu(0.1).fit(&x).unwrap();
        let (beta, fitted) = expansion(&model, 0, &x, 0.2);
        assert!(
            violation((0..rows).map(|row| [beta[row], 0.0, 1.0, -fitted[row]]), 0.0) <= 1.05e-3
        );
        assert_close(&[beta.iter().sum()], &[0.1 * rows as f64], 1e-9);
        let outliers = decisions(&model, &x).iter().filter(|&&value| value < 0.0).count();
        assert!(outliers <= rows / 10 && outliers + 12 >= rows / 10, "{outliers}");
    }
}

#[test]
fn a_warm_start_saves_steps_and_keeps_the_answer() {
    let (x, y) = blobs(1500, 4, 2, 12);
    let svc = Svc::new(Kernel::rbf(0.2));
    let first = svc.fit(&x, &y).unwrap();
    let again = svc.clone().warm_start(&first).fit(&x, &y).unwrap();
    assert!(again.report().iterations.unwrap() < first.report().iterations.unwrap() / 10);
    for c in [0.2, 2.0] {
        let model = svc.clone().c(c).warm_start(&first).fit(&x, &y).unwrap();
        check_classifier(&model, (&x, &y), 0.2, Some(c), 1e-3);
    }
}
