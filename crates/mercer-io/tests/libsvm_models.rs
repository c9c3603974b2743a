//! LIBSVM's model and range files, against values worked by hand.

use mercer::internal::{Head, Parts, Random, Scheme};
use mercer::{Kernel, Label, LearnerKind, Matrix, Model};
use mercer_io::libsvm::{LibsvmModel, Ranges};
use mercer_io::{load_model, save_libsvm};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// LIBSVM's function is 2 x₁ − x₂ − 0.5, above 0 for the class 1.
const TWO_CLASSES: &str = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.5\n\
    label 1 -1\nprobA -2\nprobB 1\nnr_sv 1 1\nSV\n2 1:1 \n-1 2:1 \n";

fn model(text: &str) -> mercer::Result<Model> {
    LibsvmModel::parse(text.as_bytes())?.to_model()
}

fn refusal(text: &str) -> String {
    model(text).unwrap_err().to_string()
}

fn random_matrix(random: &mut Random, rows: usize, columns: usize) -> Matrix {
    Matrix::dense(rows, columns, (0..rows * columns).map(|_| random.normal()).collect()).unwrap()
}

/// A classifier in which, unlike in an SVM, every row speaks for every class.
fn random_classifier(random: &mut Random, classes: Vec<Label>, scheme: Scheme) -> Parts {
    let count = classes.len();
    let functions =
        if count == 2 || scheme == Scheme::OneVsOne { count * (count - 1) / 2 } else { count };
    let (basis, beta) = (random_matrix(random, 5, 3).into(), random_matrix(random, functions, 5));
    let intercepts = (0..functions).map(|_| 0.1 * random.normal()).collect();
    let head = Head::vote(classes, scheme);
    Parts::new(LearnerKind::Ridge, head, Kernel::rbf(0.3), basis, beta, intercepts)
}

#[test]
fn high_scores_mean_the_greater_of_two_classes() {
    let model = model(TWO_CLASSES).unwrap();
    let x = Matrix::from_rows(&[[1.0, 0.5], [0.0, 1.0]]).unwrap();
    assert_eq!(model.classes(), [-1, 1]);
    assert_eq!(model.decision_values(&x).unwrap().to_vec(), [1.0, -1.5]);
    let of_one = model.probabilities(&x).unwrap().row(0).get(1);
    assert!((of_one - 1.0 / (1.0 + (-2.0f64 + 1.0).exp())).abs() < 1e-15);
    assert_eq!(LibsvmModel::from_model(&model).unwrap().to_string(), TWO_CLASSES);
}

#[test]
fn index_zero_and_density_marks_survive_both_formats() {
    let text = "svm_type one_class\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 1\n\
        prob_density_marks -4 -3 -2 -1 0 1 2 3 4 5\nSV\n2 0:1 1:0.1234567890123456 \n";
    let model = Model::from_bytes(&model(text).unwrap().to_bytes().unwrap()).unwrap();
    let x = Matrix::from_rows(&[[1.25, 0.0], [-9.0, 0.0]]).unwrap();
    assert_eq!(model.predict(&x).unwrap(), [1, -1]);
    assert_eq!(model.probabilities(&x).unwrap().to_vec(), [0.4, 0.6, 0.999, 0.001]);
    assert_eq!(LibsvmModel::from_model(&model).unwrap().to_string(), text);
}

#[test]
fn an_index_in_the_billions_takes_no_memory() {
    let text = TWO_CLASSES.replace("2:1", "2000000000:1").replace("linear", "rbf\ngamma 1");
    let x = Matrix::sparse(1, vec![0, 1], vec![0], vec![1.0]).unwrap();
    let value = model(&text).unwrap().decision_values(x).unwrap().to_vec()[0];
    assert!((value - (1.5 - (-2.0f64).exp())).abs() < 1e-12, "{value}");
}

#[test]
fn a_cut_file_is_refused_and_a_longer_one_is_not() {
    for end in 0..TWO_CLASSES.len() {
        assert!(refusal(&TWO_CLASSES[..end]).contains("cut short"), "{end}");
    }
    let windows = format!("\u{feff}{}notes of another tool", TWO_CLASSES.replace('\n', "\r\n"));
    assert_eq!(model(&windows).unwrap().intercepts(), [-0.5]);
}

#[test]
fn damage_is_named() {
    for (from, to, wanted) in [
        ("rho 0.5", "rho nan", "line 5"),
        ("rho 0.5", "rho 1 2", "2 values, not 1"),
        ("rho 0.5\n", "", "no rho line"),
        ("nr_class 2", "nr_class 2000000000", "label has 2 values"),
        ("total_sv 2", "total_sv 2000000000", "do not add up"),
        ("label 1 -1", "label 1 1", "twice"),
        ("probB 1\n", "", "probB"),
        ("linear", "chi2", "kernel type"),
        ("linear", "precomputed", "0:row"),
        ("2 1:1", "2 3:1 1:1", "line 11, index 1 is out of order"),
        ("-1 2:1", "2:1", "line 12"),
    ] {
        let message = refusal(&TWO_CLASSES.replace(from, to));
        assert!(message.contains(wanted), "{to}: {message}");
    }
}

#[test]
fn what_libsvm_cannot_hold_is_refused_by_name() {
    let random = &mut Random::new(0);
    let mut named = random_classifier(random, vec!["cat".into(), "dog".into()], Scheme::OneVsOne);
    let why = |parts: &Parts| {
        LibsvmModel::from_model(&Model::from_parts(parts.clone()).unwrap()).unwrap_err().to_string()
    };
    assert!(why(&named).contains("\"cat\""));
    named.expansion.kernel = Kernel::laplacian(1.0);
    assert!(why(&named).contains("laplacian"));
    let mut targets =
        random_classifier(random, (0..3).map(Label::from).collect(), Scheme::OneVsRest);
    targets.head = Head::regress();
    assert!(why(&targets).contains("several targets"));
}

#[test]
fn one_function_opens_both_formats() {
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (folder.path().join("model"), model(TWO_CLASSES).unwrap());
    model.save(&path).unwrap();
    assert_eq!(load_model(&path).unwrap().intercepts(), [-0.5]);
    save_libsvm(&model, &path).unwrap();
    assert_eq!(load_model(&path).unwrap().intercepts(), [-0.5]);
    std::fs::write(&path, "1 1:0.5 2:0.25\n-1 1:3\n").unwrap();
    assert!(load_model(&path).unwrap_err().to_string().contains("model: this is neither"));
}

#[test]
fn range_files_are_checked() {
    let text = "y\n0 1\n-5 5\nx\n-1 1\n2 0.10000000000000001 3\n";
    assert_eq!(Ranges::parse("r", text).unwrap().to_string(), text);
    for (bad, line) in [("1 1:2\n", "line 1"), ("x\n-1 1\n2 0\n", "line 3"), ("x\na b\n", "line 2")]
    {
        assert!(Ranges::parse("r", bad).unwrap_err().to_string().contains(line), "{bad}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_classifier_predicts_the_same_after_export(seed: u64, classes in 2..6, in_pairs: bool) {
        let random = &mut Random::new(seed);
        let scheme = if in_pairs { Scheme::OneVsOne } else { Scheme::OneVsRest };
        let classes = (0..classes).map(|class| Label::from(2 * class - 1)).collect();
        let original = Model::from_parts(random_classifier(random, classes, scheme)).unwrap();
        let file = LibsvmModel::from_model(&original).unwrap();
        prop_assert_eq!(&LibsvmModel::parse(file.to_string().as_bytes()).unwrap(), &file);
        let x = random_matrix(random, 20, 3);
        prop_assert_eq!(file.to_model().unwrap().predict(&x).unwrap(), original.predict(&x).unwrap());
    }

    #[test]
    fn an_edited_file_is_refused_or_written_back(
        place: prop::sample::Index,
        cut in 0..3usize,
        insert in "[-0-9e.: \n]{0,3}",
    ) {
        let mut text = TWO_CLASSES.to_owned();
        let start = place.index(text.len());
        text.replace_range(start..(start + cut).min(text.len()), &insert);
        if let Ok(file) = LibsvmModel::parse(text.as_bytes()) {
            prop_assert_eq!(&LibsvmModel::parse(file.to_string().as_bytes()).unwrap(), &file);
            if let Ok(model) = file.to_model() {
                prop_assert_eq!(model.predict(model.support_vectors()).unwrap().len(), 2);
            }
        }
    }
}
