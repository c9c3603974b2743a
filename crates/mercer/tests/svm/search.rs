//! Searches against the same fits made one at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use mercer::internal::{Experiment, Random, try_all};
use mercer::{ClassWeights, Error, Folds, Kernel, Labels, Learner, LinearSvc, Matrix, Metric};
use mercer::{NuSvc, Observer, Options, Perceptron, Ridge, RidgeClassifier, Samples, Strings};
use mercer::{Svc, Svr, Target, cross_validate};

use super::{assert_close, blobs};

fn classes(y: &[u32]) -> Target {
    Target::Classes(Labels::new(y.iter().copied()))
}

fn numbers(x: &Matrix) -> Target {
    let y = (0..x.rows()).map(|row| x.row(row).get(0).sin() + 3.0).collect();
    Target::Values(Matrix::dense(x.rows(), 1, y).unwrap())
}

fn grid(
    kernels: &[Kernel],
    strengths: &[f64],
    make: impl Fn(Kernel, f64) -> Learner,
) -> Vec<Learner> {
    kernels.iter().flat_map(|kernel| strengths.iter().map(|&c| make(kernel.clone(), c))).collect()
}

fn svc(kernel: Kernel, c: f64) -> Learner {
    Svc::new(kernel).c(c).tol(1e-5).into()
}

/// The held-out decision values of every learner on every fold.
fn held_out(learners: &[Learner], experiment: &Experiment, options: &Options) -> Vec<Vec<f64>> {
    let found =
        try_all(learners, &[experiment], false, options, |_, trial| Ok(trial.test_values.to_vec()));
    found.unwrap().into_iter().flatten().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_same_as_alone(
    learners: &[Learner],
    x: &Samples,
    y: &Target,
    weights: Option<&[f64]>,
    tolerance: f64,
) {
    let folds = Folds::for_target(y, x.rows(), 3, 1).unwrap();
    let experiment = Experiment::new(x.clone(), y.clone(), weights.map(<[f64]>::to_vec));
    let mut shared =
        held_out(learners, &experiment.split_by(folds.clone()).unwrap(), &Options::new())
            .into_iter();
    for (learner, split) in
        learners.iter().flat_map(|learner| folds.splits().iter().map(move |s| (learner, s)))
    {
        let target = match y {
            Target::Classes(labels) => Target::Classes(labels.select(&split.train)),
            Target::Values(values) => {
                Target::Values(Samples::from(values).select(&split.train).numbers().clone())
            }
            _ => Target::None,
        };
        let weights: Option<Vec<f64>> =
            weights.map(|all| split.train.iter().map(|&row| all[row as usize]).collect());
        let alone = learner.fit(x.select(&split.train), &target, weights.as_deref()).unwrap();
        let wanted = alone.decision_values(x.select(&split.test)).unwrap().to_vec();
        assert_close(&shared.next().unwrap(), &wanted, tolerance);
    }
}

#[test]
fn paths_over_c_and_nu_end_where_single_fits_do() {
    let (x, y) = blobs(450, 4, 3, 1);
    let kernels = [Kernel::default(), Kernel::rbf(1.0), Kernel::linear()];
    let mut learners = grid(&kernels, &[10.0, 0.1, 1.0], svc);
    learners.extend(grid(&kernels[..1], &[0.6, 0.8], |kernel, nu| {
        NuSvc::new(kernel).nu(nu).tol(1e-5).into()
    }));
    learners
        .push(Svc::new(Kernel::default()).class_weights(ClassWeights::Balanced).tol(1e-5).into());
    let weights: Vec<f64> = (0..450).map(|row| f64::from(row % 5) / 2.0).collect();
    assert_same_as_alone(&learners, &x.into(), &classes(&y), Some(&weights), 2e-3);
}

#[test]
fn stored_distances_and_cached_rows_give_the_same_functions() {
    for (rows, columns, count) in [(120, 300, 3), (1530, 220, 2), (1530, 80, 3)] {
        let (x, y) = blobs(rows, columns, count, 2);
        let learners = grid(&[Kernel::default(), Kernel::rbf(0.002)], &[0.5, 4.0], |k, c| {
            Svc::new(k).c(c).into()
        });
        assert_same_as_alone(&learners, &x.into(), &classes(&y), None, 5e-3);
    }
}

#[test]
fn regression_ridge_and_learners_that_share_nothing_agree_too() {
    let (x, y) = blobs(120, 3, 3, 3);
    let (kernels, alphas): (_, Vec<f64>) =
        ([Kernel::rbf(0.5)], (-30..10).map(|step| 1.5f64.powi(step)).collect());
    let mut learners =
        grid(&kernels, &alphas, |k, alpha| Ridge::new(k).alpha(alpha).fit_intercept(true).into());
    learners.extend(grid(&kernels, &[1.0, 30.0], |k, c| Svr::new(k).c(c).into()));
    learners.push(Ridge::new(Kernel::rbf(0.5)).landmarks(20).into());
    assert_same_as_alone(&learners, &(&x).into(), &numbers(&x), None, 1e-6);

    let mut learners =
        grid(&kernels, &alphas, |k, alpha| RidgeClassifier::new(k).alpha(alpha).into());
    learners.extend([Perceptron::new(Kernel::default()).into(), LinearSvc::new().into()]);
    assert_same_as_alone(&learners, &x.into(), &classes(&y), None, 1e-6);
}

#[test]
fn string_kernels_inside_others_give_the_same_functions() {
    let mut random = Random::new(4);
    let y: Vec<u32> = (0..90).map(|row| row % 2).collect();
    let mut word = |class: u32| {
        (0..30).map(|_| ['A', 'C', 'G', 'T'][random.below(3 + class as usize)]).collect::<String>()
    };
    let x = Strings::new(y.iter().map(|&class| word(class)));
    let inner = "normalized(subsequence(k=2))";
    let kernels =
        [inner.into(), format!("exp(2 * {inner})"), format!("{inner} + 0.01 * spectrum(k=2)")];
    let kernels = kernels.map(|text: String| text.parse().unwrap());
    assert_same_as_alone(&grid(&kernels, &[1.0, 10.0], svc), &x.into(), &classes(&y), None, 1e-6);
}

#[test]
fn a_precomputed_kernel_serves_learners_that_share_nothing() {
    let ((x, y), kernel) = (blobs(60, 2, 2, 7), Kernel::rbf(0.5));
    let values = |rows: Matrix, kernel: Kernel| {
        let learners = [
            Perceptron::new(kernel.clone()).shuffle(false).max_iter(3).into(),
            RidgeClassifier::new(kernel).landmarks(60).into(),
        ];
        let experiment = Experiment::new(rows.into(), classes(&y), None);
        let experiment = experiment.split_by(Folds::shuffled(60, 3, 0).unwrap()).unwrap();
        held_out(&learners, &experiment, &Options::new()).concat()
    };
    let precomputed = values(kernel.gram(&x).unwrap(), Kernel::precomputed());
    assert_close(&precomputed, &values(x, kernel), 1e-5);
}

#[test]
fn a_thin_margin_is_not_called_overlap_in_a_search_either() {
    let row = |at: u32| [1e-4 * f64::from(at % 2), 1e6 * f64::from(at / 2)];
    let x = Matrix::from_rows(&(0..20).map(row).collect::<Vec<_>>()).unwrap();
    let (y, hard) = (classes(&[[0, 1]; 10].concat()), Svc::new(Kernel::linear()).c(f64::INFINITY));
    let folds = Folds::from_splits(20, [((0..20).collect(), vec![0])]).unwrap();
    let found =
        cross_validate(&[hard.into()], &x, &y, None, &folds, Metric::Accuracy, &Options::new());
    let error = found.unwrap().remove(0).unwrap_err();
    assert!(error.to_string().starts_with("the classes can be separated"), "{error}");
}

#[test]
fn a_search_that_is_out_of_time_stores_no_matrix() {
    struct Bands(AtomicUsize);
    impl Observer for Bands {
        fn progress(&self, progress: &mercer::Progress) {
            self.0.fetch_add(usize::from(progress.stage == "computing the kernel"), Relaxed);
        }
    }
    let (x, y) = blobs(60, 1000, 2, 8);
    let (y, folds) = (classes(&y), Folds::shuffled(60, 3, 0).unwrap());
    let bands = |options: Options| {
        let (seen, learners) =
            (Arc::new(Bands(AtomicUsize::new(0))), [svc(Kernel::rbf(0.001), 1.0)]);
        let options = options.observer(seen.clone());
        cross_validate(&learners, &x, &y, None, &folds, Metric::Accuracy, &options).unwrap();
        seen.0.load(Relaxed)
    };
    assert!(bands(Options::new()) > 0);
    assert_eq!(bands(Options::new().time_limit(Duration::ZERO)), 0);
}

#[test]
fn results_depend_on_neither_the_threads_nor_much_on_the_budget() {
    let (x, y) = blobs(1530, 220, 2, 5);
    let learners = grid(&[Kernel::rbf(0.002), Kernel::rbf(0.004)], &[0.5, 2.0], |k, c| {
        Svc::new(k).c(c).into()
    });
    let run = |threads, bytes| {
        let experiment = Experiment::new((&x).into(), classes(&y), None);
        let experiment = experiment.split_by(Folds::shuffled(1530, 3, 0).unwrap()).unwrap();
        mercer::with_threads(threads, || {
            held_out(&learners, &experiment, &Options::new().memory(bytes))
        })
        .concat()
    };
    let ample = run(1, 1 << 30);
    assert_eq!(ample, run(3, 1 << 30));
    assert_close(&run(2, 1 << 16), &ample, 5e-3);
}

#[test]
fn a_candidate_that_fails_leaves_the_others_their_scores() {
    let (x, y) = blobs(60, 2, 2, 6);
    let (y, folds) = (classes(&y), Folds::shuffled(60, 3, 0).unwrap());
    let learners =
        [svc(Kernel::default(), -1.0), svc(Kernel::rbf(-1.0), 1.0), svc(Kernel::default(), 1.0)];
    let run = |metric, options: Options| {
        cross_validate(&learners, &x, &y, None, &folds, metric, &options)
    };
    let scores = run(Metric::Auc, Options::new()).unwrap();
    assert!(scores[0].is_err() && scores[1].is_err() && scores[2].as_ref().unwrap().mean() > 0.85);
    assert!(run(Metric::R2, Options::new()).unwrap_err().to_string().contains("accuracy"));
    let late = run(Metric::Auc, Options::new().time_limit(Duration::ZERO)).unwrap();
    assert!(matches!(late[2], Err(Error::Cancelled)));

    struct Impatient(AtomicUsize);
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            self.0.fetch_add(1, Relaxed) > 5
        }
    }
    let options = Options::new().observer(Arc::new(Impatient(AtomicUsize::new(0))));
    assert!(matches!(run(Metric::Auc, options), Err(Error::Cancelled)));
}
