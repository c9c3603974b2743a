//! What every learner must do, whatever its solver.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use mercer::*;

use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Learns {
    Classes,
    Values,
    Nothing,
}

struct Case {
    name: &'static str,
    learner: Learner,
    learns: Learns,
}

/// Every learner and every solver behind one, held to a tolerance at which answers can be compared.
fn cases(kernel: &Kernel, options: &Options) -> Vec<Case> {
    const TOL: f64 = 1e-9;
    let k = || kernel.clone();
    macro_rules! cases {
        ($($learns:ident: $learner:expr,)*) => {
            vec![$(Case {
                name: stringify!($learner),
                learner: $learner.options(options.clone()).into(),
                learns: Learns::$learns,
            }),*]
        };
    }
    cases![
        Classes: Svc::new(k()).c(3.0).tol(TOL),
        Classes: NuSvc::new(k()).nu(0.43).tol(TOL),
        Values: Svr::new(k()).tol(TOL),
        Values: NuSvr::new(k()).nu(0.43).tol(TOL),
        Nothing: OneClass::new(k()).nu(0.23).tol(TOL),
        Values: Ridge::new(k()).alpha(0.3),
        Values: Ridge::new(k()).fit_intercept(true),
        Classes: RidgeClassifier::new(k()).class_weights(ClassWeights::Balanced),
        Classes: Perceptron::new(k()).shuffle(false).max_iter(5),
        Classes: Perceptron::new(k()).shuffle(false).max_iter(5).average(true),
        Classes: LinearSvc::new(),
        Classes: LinearSvc::new().squared_loss(false),
        Classes: LinearSvc::new().l1_penalty(true),
        Classes: LinearSvc::new().crammer_singer(true),
        Values: LinearSvr::new(),
        Values: LinearSvr::new().squared_loss(true).epsilon(0.1),
        Classes: Svc::new(k()).landmarks(1000).tol(TOL),
        Values: Svr::new(k()).landmarks(1000).tol(TOL),
        Values: Ridge::new(k()).landmarks(1000),
        Nothing: OneClass::new(k()).nu(0.23).landmarks(1000).tol(TOL),
    ]
}

fn usual_cases() -> Vec<Case> {
    cases(&Kernel::default(), &Options::new())
}

impl Case {
    /// The targets of the given rows of `x`.
    fn target(&self, x: &Matrix, rows: &[usize]) -> Target {
        match self.learns {
            Learns::Classes => Target::Classes(Labels::new(pick(&bands(x, 3), rows))),
            Learns::Values => Target::Values(column(&pick(&wave(x), rows))),
            Learns::Nothing => Target::None,
        }
    }

    fn try_fit(&self, x: &Matrix, weights: Option<&[f64]>) -> Result<Model> {
        self.learner.fit(x, &self.target(x, &every(x)), weights)
    }

    fn fit(&self, x: &Matrix) -> Model {
        println!("{}", self.name);
        self.try_fit(x, None).unwrap()
    }

    fn is(&self, word: &str) -> bool {
        self.name.contains(word)
    }
}

fn every(x: &Matrix) -> Vec<usize> {
    (0..x.rows()).collect()
}

#[test]
fn it_beats_a_constant_on_new_rows() {
    let x = cloud(300, 3, 1);
    let (seen, new): (Vec<_>, Vec<_>) = (0..300).partition(|row| row % 2 == 0);
    for case in usual_cases() {
        let model = case.learner.fit(pick_rows(&x, &seen), &case.target(&x, &seen), None).unwrap();
        let x_new = pick_rows(&x, &new);
        let share = |hits: usize| hits as f64 / new.len() as f64;
        let is_good = match case.learns {
            Learns::Classes => {
                let pairs =
                    model.predict(&x_new).unwrap().into_iter().zip(pick(&bands(&x, 3), &new));
                share(pairs.filter(|(found, wanted)| found == wanted).count()) > 0.6
            }
            Learns::Values => {
                let pairs = scores(&model, &x_new).into_iter().zip(pick(&wave(&x), &new));
                share(pairs.filter(|(found, wanted)| (found - wanted).abs() < 0.5).count()) > 0.7
            }
            Learns::Nothing => {
                let far = scores(&model, &Matrix::from_rows(&[[9.0; 3]]).unwrap())[0];
                far < 0.0
                    && share(scores(&model, &x_new).iter().filter(|&&f| f >= 0.0).count()) > 0.6
            }
        };
        assert!(is_good, "{}", case.name);
    }
}

#[test]
fn whole_weights_are_repeated_rows() {
    for x in [cloud(40, 3, 2), cloud(20, 30, 3)] {
        let weights: Vec<f64> = (0..x.rows()).map(|row| (row * 7 % 4) as f64).collect();
        let rows: Vec<usize> =
            (0..x.rows()).flat_map(|row| vec![row; weights[row] as usize]).collect();
        // How far a one-class hinge is rounded depends on the landmarks, and so on their repeats.
        for case in usual_cases().iter().filter(|c| !(c.is("OneClass") && c.is("landmarks"))) {
            println!("{}", case.name);
            let weighted = case.try_fit(&x, Some(&weights)).unwrap();
            let repeated = case.learner.fit(pick_rows(&x, &rows), &case.target(&x, &rows), None);
            let tolerance = if case.is("Linear") { 1e-7 } else { 1e-5 };
            assert_close(&scores(&weighted, &x), &scores(&repeated.unwrap(), &x), tolerance);
            assert!(
                weighted.support().unwrap_or(&[]).iter().all(|&row| weights[row as usize] > 0.0)
            );
        }
    }
}

#[test]
fn the_order_of_the_rows_does_not_matter() {
    let x = cloud(50, 3, 4);
    let reversed: Vec<usize> = (0..50).rev().collect();
    let mut cases = usual_cases();
    cases.retain(|case| !case.is("shuffle(false)"));
    let learner = Perceptron::new(Kernel::default()).into();
    cases.push(Case { name: "Perceptron", learner, learns: Learns::Classes });
    for case in cases {
        let model = case.fit(&x);
        let other = case.learner.fit(pick_rows(&x, &reversed), &case.target(&x, &reversed), None);
        assert_close(&scores(&model, &x), &scores(&other.unwrap(), &x), 1e-5);
    }
}

#[test]
fn sparse_rows_give_the_same_model() {
    let thinned = cloud(60, 8, 5)
        .to_vec()
        .iter()
        .map(|&v| if v.abs() > 1.0 { v } else { 0.0 })
        .collect::<Vec<_>>();
    let x = Matrix::dense(60, 8, thinned).unwrap();
    for case in usual_cases() {
        let (dense, sparse) = (case.fit(&x), case.fit(&as_sparse(&x)));
        assert_close(&scores(&dense, &x), &scores(&sparse, &as_sparse(&x)), 1e-6);
    }
}

#[test]
fn neither_threads_nor_batches_nor_saving_change_a_value() {
    let x = cloud(100, 3, 6);
    for case in usual_cases() {
        let model = with_threads(1, || case.fit(&x));
        let values = scores(&model, &x);
        assert_eq!(with_threads(3, || scores(&case.fit(&x), &x)), values);
        let functions = model.intercepts().len();
        assert_eq!(scores(&model, &pick_rows(&x, &[7])), values[7 * functions..8 * functions]);
        let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(scores(&loaded, &x), values);
        assert_eq!(loaded.is_approximate(), case.is("landmarks"));
    }
}

#[test]
fn a_kernel_is_its_features_and_its_matrix() {
    let x = cloud(40, 2, 7);
    let lift = |row: &[f64]| [row[0] * row[0], 2f64.sqrt() * row[0] * row[1], row[1] * row[1]];
    let lifted: Vec<[f64; 3]> = x.to_vec().chunks(2).map(lift).collect();
    let product = |a: &[f64; 3], b: &[f64; 3]| (0..3).map(|j| a[j] * b[j]).sum();
    let gram: Vec<Vec<f64>> =
        lifted.iter().map(|a| lifted.iter().map(|b| product(a, b)).collect()).collect();
    let all = |kernel| cases(&kernel, &Options::new());
    let views = [
        (Kernel::linear(), Matrix::from_rows(&lifted)),
        (Kernel::precomputed(), Matrix::from_rows(&gram)),
    ];
    for (kernel, view) in views {
        let view = view.unwrap();
        for (case, twin) in all(Kernel::polynomial(2, 1.0, 0.0)).iter().zip(all(kernel)) {
            // With three features and classes that overlap, a ν-classifier's margin is 0.
            if !case.is("Linear") && !case.is("NuSvc") {
                let model = case.fit(&x);
                let other = twin.learner.fit(&view, &case.target(&x, &every(&x)), None).unwrap();
                assert_close(&scores(&model, &x), &scores(&other, &view), 1e-4);
            }
        }
    }
}

#[test]
fn a_kernel_learner_takes_strings() {
    let x = cloud(30, 2, 8);
    let letter = |value: f64| char::from(b'a' + (2.0 * value + 6.0) as u8);
    let words = Strings::new(
        x.to_vec().chunks(2).map(|row| format!("x{}y{}", letter(row[0]), letter(row[1]))),
    );
    for case in cases(&"normalized(spectrum(k=2))".parse().unwrap(), &Options::new()) {
        let fitted = case.learner.fit(&words, &case.target(&x, &every(&x)), None);
        assert_eq!(fitted.is_err(), case.is("Linear"), "{}", case.name);
        assert!(fitted.iter().all(|model| model.decision_values(&words).unwrap().rows() == 30));
    }
}

#[test]
fn no_memory_for_kernel_values_changes_nothing() {
    let x = cloud(280, 3, 9);
    let starved = cases(&Kernel::default(), &Options::new().memory(0));
    for (case, twin) in usual_cases().iter().zip(starved).filter(|(case, _)| !case.is("landmarks"))
    {
        assert_close(&scores(&case.fit(&x), &x), &scores(&twin.fit(&x), &x), 1e-4);
    }
}

#[test]
fn it_can_be_cancelled_and_keeps_to_a_time_limit() {
    struct Impatient;
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let x = cloud(300, 3, 10);
    for case in cases(&Kernel::default(), &Options::new().observer(Arc::new(Impatient))) {
        assert!(matches!(case.try_fit(&x, None), Err(Error::Cancelled)), "{}", case.name);
    }
    for case in cases(&Kernel::default(), &Options::new().memory(0).time_limit(Duration::ZERO)) {
        assert_eq!(case.fit(&x).report().status, Status::TimeLimit);
    }
}

/// Sleeps through the fit's deadline at one question, and counts the questions.
struct Dozing {
    at: usize,
    asked: AtomicUsize,
}

impl Observer for Dozing {
    fn cancelled(&self) -> bool {
        if self.asked.fetch_add(1, SeqCst) == self.at {
            std::thread::sleep(Duration::from_millis(650));
        }
        false
    }
}

#[test]
fn a_deadline_at_any_point_leaves_a_model_and_computes_nothing_more() {
    let (x, count) = (&cloud(90, 3, 10), usual_cases().len());
    let attempt = move |number: usize, at: usize| {
        let observer = Arc::new(Dozing { at, asked: AtomicUsize::new(0) });
        let (seen, late) = (Arc::clone(&observer), Arc::new(AtomicUsize::new(0)));
        let counter = Arc::clone(&late);
        let kernel = Kernel::custom(move |x, z| {
            counter.fetch_add(usize::from(seen.asked.load(SeqCst) > at), SeqCst);
            Ok(Kernel::rbf(0.3).gram_between(x, z)?)
        });
        let options = Options::new().time_limit(Duration::ZERO).observer(observer.clone());
        let mut case = cases(&kernel, &options).swap_remove(number);
        if case.learner.about().parameter("probability").is_some() && at % 2 == 1 {
            case.learner = case
                .learner
                .with_parameter("probability", internal::Parameter::Flag(true))
                .unwrap();
        }
        let name = format!("{} at question {at}", case.name);
        let model = with_threads(1, || case.try_fit(x, None)).expect(&name);
        // The block that was begun may be finished.
        assert!(late.load(SeqCst) <= 1, "{name}");
        assert!(scores(&model, x).iter().all(|value| value.is_finite()), "{name}");
        assert!(matches!(model.report().status, Status::TimeLimit | Status::Converged), "{name}");
        if model.report().status == Status::Converged {
            let whole = cases(&Kernel::rbf(0.3), &Options::new()).swap_remove(number).fit(x);
            assert_close(&scores(&model, x), &scores(&whole, x), 1e-3);
        }
        observer.asked.load(SeqCst)
    };
    let questions: Vec<_> = (0..count).map(|number| attempt(number, usize::MAX - 1)).collect();
    // The fits mostly sleep, so they all run at once.
    std::thread::scope(|scope| {
        for (number, &questions) in questions.iter().enumerate() {
            for at in (0..questions).step_by(questions.div_ceil(8) | 1) {
                scope.spawn(move || attempt(number, at));
            }
        }
    });
}

#[test]
fn with_no_time_for_a_step_a_model_is_the_best_constant() {
    let x = Strings::new(["ab", "bc", "cd", "de"]);
    let kernel = || Kernel::spectrum(2, Alphabet::Text);
    let late = || {
        let observer = Arc::new(Dozing { at: 0, asked: AtomicUsize::new(0) });
        Options::new().time_limit(Duration::ZERO).observer(observer)
    };
    let reopened = |model: Result<Model>| {
        let model = Model::from_bytes(&model.unwrap().to_bytes().unwrap()).unwrap();
        assert_eq!(model.report().status, Status::TimeLimit);
        assert!(model.notices()[0].contains("the same for every row"));
        model
    };
    let y = [0, 1, 1, 2];
    let svc = reopened(Svc::new(kernel()).probability(true).options(late()).fit(&x, &y));
    assert_eq!(svc.predict(&x).unwrap(), [1; 4]);
    assert_eq!(svc.probabilities(&x).unwrap().columns(), 3);
    let ridge = reopened(RidgeClassifier::new(kernel()).options(late()).fit(&x, &y));
    assert_eq!(ridge.predict(&x).unwrap(), [1; 4]);
    let gp = reopened(mercer::GaussianProcessClassifier::new(kernel()).options(late()).fit(&x, &y));
    assert!(gp.has_probabilities() && gp.predict(&x).unwrap() == [1; 4]);
    let svr = reopened(Svr::new(kernel()).options(late()).fit(&x, &[1.0, 2.0, 3.0, 6.0]));
    assert_eq!(svr.predict_values(&x).unwrap(), [3.0; 4]);
}

#[test]
fn bad_input_is_refused_with_its_reason() {
    let x = cloud(12, 2, 11);
    for case in usual_cases() {
        let refuses = |result: Result<Model>, reason: &str| {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(reason), "{}: {message}", case.name);
        };
        refuses(case.try_fit(&x, Some(&[1.0; 11])), "11 weights for 12 rows");
        refuses(case.try_fit(&x, Some(&[0.0; 12])), "zero");
        refuses(case.try_fit(&x, Some(&[-1.0; 12])), "row 0");
        refuses(case.try_fit(&Matrix::dense(0, 2, Vec::new()).unwrap(), None), "no rows");
        if case.learns != Learns::Nothing {
            refuses(case.learner.fit(&x, &case.target(&x, &[0, 1, 2]), None), "for 12 rows");
            assert!(case.learner.fit(&x, &Target::None, None).is_err());
        }
        if case.learns == Learns::Classes {
            let same = Target::Classes(Labels::new(["a"; 12]));
            refuses(case.learner.fit(&x, &same, None), "only one class");
        }
        assert!(case.fit(&cloud(40, 2, 12)).decision_values(cloud(1, 3, 1)).is_err());
    }
}
