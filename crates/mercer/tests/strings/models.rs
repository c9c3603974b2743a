//! Models on strings: every learner, folding, the model file and the memory budget.

use mercer::internal::{Experiment, Random, try_all};
use mercer::{Folds, Observer, Progress, Target};
use mercer::{Matrix, Model, Options, Perceptron, Ridge, Samples, Strings, Svc, Svr, with_threads};

use crate::{assert_near, kernel};

const KERNELS: [&str; 6] = [
    "normalized(spectrum(k=4, min_k=3, alphabet=dna))",
    "normalized(spectrum(k=4, alphabet=dna, reverse_complement=true))",
    "normalized(mismatch(k=5, alphabet=dna))",
    "normalized(gapped(length=6, k=4, weights=filter, alphabet=dna, reverse_complement=true))",
    "normalized(subsequence(k=4, decay=0.3, alphabet=dna))",
    "normalized(weighted_degree(degree=3, alphabet=dna))",
];

/// Random DNA in which class c > 0 has a motif of its own.
fn planted(rows: usize, classes: usize, seed: u64) -> (Strings, Vec<&'static str>) {
    let mut random = Random::new(seed);
    let labels: Vec<_> =
        (0..rows).map(|row| ["", "GATTACAGGC", "CCGTTAGCAT"][row % classes]).collect();
    let sequence = |motif: &&str| {
        let mut bases: String = (0..30).map(|_| ['A', 'C', 'G', 'T'][random.below(4)]).collect();
        bases.replace_range(8..8 + motif.len(), motif);
        bases
    };
    (Strings::new(labels.iter().map(sequence)), labels)
}

fn scores(model: &Model, x: impl Into<Samples>) -> Vec<f64> {
    model.decision_values(x).unwrap().to_vec()
}

#[test]
fn every_kernel_finds_a_planted_motif_and_predicts_by_its_expansion() {
    let ((x, y), (new, truth)) = (planted(150, 3, 0), planted(60, 3, 1));
    for expression in KERNELS {
        let model = Svc::new(kernel(expression)).c(10.0).fit(&x, &y).unwrap();
        let predicted = model.predict(&new).unwrap();
        let right = predicted.iter().zip(&truth).filter(|(a, b)| a.to_string() == **b).count();
        assert!(right >= 54, "{expression}: {right} of 60");

        let gram = model.kernel().gram_between(&new, model.support_vectors()).unwrap();
        let values = scores(&model, &new);
        for (index, value) in values.iter().enumerate() {
            let (row, function) = (index / 3, index % 3);
            let mut sum = model.intercepts()[function];
            model.coefficients().row(function).for_each(|j, c| sum += c * gram.row(row).get(j));
            assert_near(*value, sum, 1e-10);
        }
        let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(with_threads(1, || scores(&loaded, &new)), values, "{expression}");
        assert_eq!(scores(&loaded, Strings::new([new.row(7)])), values[21..24], "{expression}");
    }
}

#[test]
fn a_fit_reaches_one_optimum_with_any_budget_and_is_the_same_on_any_threads() {
    let (x, y) = planted(1000, 2, 2);
    for expression in [KERNELS[0], KERNELS[3]] {
        let fit = |bytes, threads| {
            let svc = Svc::new(kernel(expression)).options(Options::new().memory(bytes));
            with_threads(threads, || svc.fit(&x, &y).unwrap())
        };
        let (roomy, tight) = (fit(1 << 30, 2), fit(1000, 2));
        assert_near(tight.report().objective.unwrap(), roomy.report().objective.unwrap(), 1e-2);
        assert_eq!(fit(1000, 1).coefficients(), tight.coefficients());
    }
}

#[test]
fn a_dear_kernel_is_computed_once_if_the_budget_allows() {
    let (x, y) = planted(120, 3, 4);
    let x = Strings::new(x.iter().enumerate().map(|(row, bases)| &bases[row % 7..]));
    let fit = |bytes| {
        let svc = Svc::new(kernel(KERNELS[4])).tol(1e-8);
        svc.options(Options::new().memory(bytes)).fit(&x, &y).unwrap()
    };
    let (roomy, tight) = (fit(1 << 20), fit(1 << 15));
    assert!(roomy.report().kernel_evaluations.unwrap() < 120 * 120);
    assert!(tight.report().kernel_evaluations.unwrap() > 120 * 120);
    scores(&roomy, &x).iter().zip(scores(&tight, &x)).for_each(|(a, b)| assert_near(*a, b, 1e-6));
}

#[test]
fn other_learners_take_strings() {
    let (x, y) = planted(60, 2, 3);
    let targets: Vec<f64> = y.iter().map(|motif| f64::from(!motif.is_empty())).collect();
    let k = || kernel(KERNELS[2]);
    let ridge = Ridge::new(k()).alpha(1e-6).fit(&x, &targets).unwrap();
    let svr = Svr::new(k()).c(100.0).epsilon(0.01).fit(&x, &targets).unwrap();
    for model in [ridge, svr] {
        scores(&model, &x).iter().zip(&targets).for_each(|(a, b)| assert_near(*a, *b, 0.02));
    }
    let predicted = Perceptron::new(k()).fit(&x, &y).unwrap().predict(&x).unwrap();
    assert_eq!(predicted.iter().map(ToString::to_string).collect::<Vec<_>>(), y);
}

#[test]
fn short_strings_get_one_notice_and_predict_the_intercept() {
    let x = Strings::new(["GATTACA", "GA", "CCCGGGC", "", "GATTAGA"]);
    let svc = Svc::new(kernel("normalized(spectrum(k=3))"));
    let model = svc.fit(&x, &["a", "a", "b", "b", "a"]).unwrap();
    let [notice] = model.notices() else { panic!("{:?}", model.notices()) };
    assert!(notice.starts_with("2 strings, such as \"GA\", are too short"), "{notice}");
    assert_eq!(scores(&model, Strings::new(["", "GA"])), [model.intercepts()[0]; 2]);
}

#[test]
fn strings_that_are_all_too_short_give_a_constant_model() {
    let x = Strings::new(["A", "C", "G"]);
    for expression in &KERNELS[..5] {
        let model = Svc::new(kernel(expression)).fit(&x, &["a", "b", "b"]).unwrap();
        assert_eq!(scores(&model, Strings::new(["GATTACA"])), model.intercepts());
    }
}

#[test]
fn one_kernel_covers_text_beside_numbers() {
    // Neither column decides alone: a row is late if it is both old and marked.
    let notes = Strings::new(["all is well", "sent a reminder", "all is well", "sent a reminder"]);
    let ages = Matrix::from_rows(&[[0.0], [0.0], [2.0], [2.0]]).unwrap();
    let x = Samples::mixed(ages, vec![notes]).unwrap().with_names(["age", "note"]).unwrap();
    let y = ["fine", "fine", "fine", "late"];
    let k = kernel("on(rbf(), age) + on(normalized(spectrum(k=3)), note)");
    let predicted = Svc::new(k).c(100.0).fit(&x, &y).unwrap().predict(&x).unwrap();
    assert_eq!(predicted.iter().map(ToString::to_string).collect::<Vec<_>>(), y);
}

#[test]
fn a_few_folds_do_not_compute_the_matrix_of_a_kernel_that_folds() {
    let (x, y) = planted(2100, 2, 5);
    let svc = Svc::new(kernel("normalized(mismatch(k=4, alphabet=dna))")).max_iter(1);
    let experiment = Experiment::new(x.into(), Target::Classes((&y).into()), None);
    let experiment = experiment.split_by(Folds::shuffled(2100, 2, 0).unwrap()).unwrap();
    struct NoMatrix;
    impl Observer for NoMatrix {
        fn progress(&self, progress: &Progress) {
            assert_eq!(progress.stage, "cross-validating");
        }
    }
    let options = Options::new().observer(std::sync::Arc::new(NoMatrix));
    let found = try_all(&[svc.into()], &[&experiment], false, &options, |_, _| Ok(())).unwrap();
    assert!(matches!(found[0][..], [Ok(()), Ok(())]));
}
