//! Files pass both ways, and both programs give the same answers.

use crate::{Folder, Test, assert_alike};

pub(crate) const TESTS: &[Test] = tests![
    c_svc,
    nu_svc,
    one_class,
    epsilon_svr,
    nu_svr,
    probabilities_pass_both_ways,
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    cross_validation_has_the_same_folds,
    scaling_gives_the_same_bytes,
    odd_training_files_give_the_same_model,
    other_learners_and_scaled_models_export,
];

/// Each kernel's flags, and the ending of the data files that go with it.
const KERNELS: [(&str, &str); 5] = [
    ("-t 0", ""),
    ("-t 1 -d 2 -g 0.5 -r 1", ""),
    ("-t 2", ""),
    // Tame enough that the problem has one optimum.
    ("-t 3 -g 0.02 -r -0.5", ""),
    ("-t 4", ".gram"),
];

/// Predicts by `model` with both programs, which must agree, and gives the predictions.
fn predict_with_both(folder: &Folder, flags: &str, test: &str, model: &str, case: &str) -> String {
    let theirs = folder.run(&format!("svm-predict {flags} {test} {model} theirs.out"));
    let ours = folder.run(&format!("mercer svm-predict {flags} {test} {model} ours.out"));
    assert_alike(&ours, &theirs, 1e-5, case);
    let tolerance = if flags.is_empty() { 1e-9 } else { 2e-6 };
    assert_alike(&folder.read("ours.out"), &folder.read("theirs.out"), tolerance, case);
    folder.read("ours.out")
}

/// The lines about the solution, as against the way to it.
fn figures(log: &str) -> String {
    let keys = ["nu =", "C =", "epsilon =", "obj =", "nSV =", "Total nSV ="];
    let lines = log.lines().filter(|line| keys.iter().any(|key| line.starts_with(key)));
    lines.collect::<Vec<_>>().join("\n")
}

fn check_type(flags: &str, labels: &[i32]) {
    let folder = Folder::new();
    folder.write_data(labels);
    for (kernel, ending) in KERNELS {
        let (case, test) = (format!("{flags} {kernel} -e 1e-7"), format!("test{ending}"));
        let their_log = folder.run(&format!("svm-train {case} train{ending} theirs"));
        let our_log = folder.run(&format!("mercer svm-train {case} train{ending} ours"));
        assert_alike(&figures(&our_log), &figures(&their_log), 1e-3, &case);
        let header = |name| folder.read(name).split("SV\n").next().unwrap().to_owned();
        assert_alike(&header("ours"), &header("theirs"), 1e-3, &case);
        let by_ours = predict_with_both(&folder, "", &test, "ours", &case);
        let by_theirs = predict_with_both(&folder, "", &test, "theirs", &case);
        assert_alike(&by_ours, &by_theirs, 1e-3, &case);

        // mercer's own commands read it as well, and hand it on unchanged.
        let table = folder.run(&format!("mercer predict theirs {test}"));
        assert_alike(table.strip_prefix("prediction").unwrap(), &by_theirs, 1e-9, &case);
        folder.run("mercer export theirs -o copy.mercer");
        folder.run("mercer export copy.mercer --to libsvm -o copy");
        assert_alike(
            &predict_with_both(&folder, "", &test, "copy", &case),
            &by_theirs,
            1e-9,
            &case,
        );
    }
}

fn c_svc() {
    check_type("-s 0 -c 2", &[-1, 1]);
    check_type("-s 0 -c 2 -w7 3 -w-2 0.5", &[7, -2, 0, 3]);
}

fn nu_svc() {
    // Where ν times the rows of a class is whole, ρ may be any number in an interval.
    check_type("-s 1 -n 0.71", &[1, 2]);
    check_type("-s 1 -n 0.71", &[3, 1, 2]);
}

fn one_class() {
    check_type("-s 2 -n 0.25", &[1]);
}

fn epsilon_svr() {
    check_type("-s 3 -c 2 -p 0.2", &[]);
}

fn nu_svr() {
    check_type("-s 4 -c 2 -n 0.41", &[]);
}

fn probabilities_pass_both_ways() {
    let folder = Folder::new();
    let cases: [(&str, &[i32]); 5] = [
        ("-s 0", &[-1, 1]),
        ("-s 0", &[7, -2, 0, 3]),
        ("-s 1", &[3, 1, 2]),
        ("-s 3", &[]),
        ("-s 4", &[]),
    ];
    for (flags, labels) in cases {
        folder.write_data(labels);
        for (kernel, ending) in [KERNELS[2], KERNELS[4]] {
            let (case, test) = (format!("{flags} {kernel} -b 1 -q"), format!("test{ending}"));
            folder.run(&format!("svm-train {case} train{ending} theirs"));
            folder.run(&format!("mercer svm-train {case} train{ending} ours"));
            folder.run("mercer export theirs --to libsvm -o copy");
            let [ours, theirs, copy] = ["ours", "theirs", "copy"].map(|model| {
                predict_with_both(&folder, "", &test, model, &case);
                predict_with_both(&folder, "-b 1", &test, model, &case)
            });
            assert_alike(&copy, &theirs, 2e-6, &case);
            // Each draws its own folds to calibrate on, so the two are only near each other.
            let shares = |text: &str| -> String {
                text.lines()
                    .skip(1)
                    .flat_map(|line| line.split_once(' '))
                    .map(|l| format!("{}\n", l.1))
                    .collect()
            };
            assert_alike(&shares(&ours), &shares(&theirs), 0.15, &case);
        }
    }
}

/// The folds come from glibc's `rand`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn cross_validation_has_the_same_folds() {
    let folder = Folder::new();
    let cases: [(&str, &[i32]); 5] = [
        ("-v 5 train", &[-1, 1]),
        ("-v 4 -t 4 train.gram", &[7, -2, 0, 3]),
        ("-v 1000 train", &[1, 2]),
        ("-v 3 -s 2 train", &[1]),
        ("-v 7 -s 3 train", &[]),
    ];
    for (case, labels) in cases {
        folder.write_data(labels);
        let ours = folder.run(&format!("mercer svm-train -q -e 1e-7 {case}"));
        assert!(ours.starts_with("Cross Validation "), "{ours}");
        assert_alike(&ours, &folder.run(&format!("svm-train -q -e 1e-7 {case}")), 1e-4, case);
    }
    assert!(!folder.path("train.model").exists());
}

fn scaling_gives_the_same_bytes() {
    let folder = Folder::new();
    folder.write("train", "1.5 1:3 2:7 4:-1e-7\n-2 2:7 3:0.123456789\n0.1 1:-5 2:7 3:2 4:0\n");
    folder.write("test", "4 1:300000000 2:1 9:1\n0\n");
    for flags in ["", "-l 0", "-l -2 -u 0.25 -y -1 1"] {
        let theirs = folder.run(&format!("svm-scale {flags} -s theirs train"));
        assert_eq!(folder.run(&format!("mercer svm-scale {flags} -s ours train")), theirs);
        assert_eq!(folder.read("ours"), folder.read("theirs"));
        assert_eq!(
            folder.run("mercer svm-scale -r theirs test"),
            folder.run("svm-scale -r ours test")
        );
    }
}

fn odd_training_files_give_the_same_model() {
    let folder = Folder::new();
    folder.write("test", "1 1:1\n2 0:3 2:1 7:0.5\n2\n");
    for (flags, rows) in [
        ("", "2 1:1\n2 1:2\n"),
        ("-g 0", "1 0:1 2:1\n2 1:2\n2\n"),
        ("-s 3 -p 1", "5 1:0\n5.1 1:1\n5.2 1:2\n5.3 1:3\n"),
        ("-s 3", "1 1:1 2:1\n2 1:-1\n"),
    ] {
        folder.write("train", rows);
        folder.run(&format!("svm-train -e 1e-7 {flags} train theirs"));
        folder.run(&format!("mercer svm-train -e 1e-7 {flags} train ours"));
        let [ours, theirs] =
            ["ours", "theirs"].map(|model| predict_with_both(&folder, "", "test", model, rows));
        assert_alike(&ours, &theirs, 1e-5, rows);
    }
}

fn other_learners_and_scaled_models_export() {
    let folder = Folder::new();
    for (learner, labels) in [
        ("svc", &[-1, 1][..]),
        ("svc --landmarks 20", &[1, 2, 3]),
        ("perceptron", &[1, 2, 3]),
        ("ridge", &[1, 2, 3]),
        ("linear-svc", &[1, 2, 3]),
        ("ridge", &[]),
        ("linear-svr", &[]),
    ] {
        folder.write_data(labels);
        folder.run(&format!("mercer train train --learner {learner} --scale standard -o m"));
        assert!(folder.failure("mercer export m --to libsvm -o out").contains("--ranges"));
        assert_exported_with_ranges(&folder, learner);
    }
    folder.run("mercer train train --learner svr --scale none -o m");
    assert_exported_with_ranges(&folder, "without scaling");
}

fn assert_exported_with_ranges(folder: &Folder, case: &str) {
    folder.run("mercer export m --to libsvm -o out --ranges ranges");
    folder.write("scaled", folder.run("svm-scale -r ranges test"));
    folder.run("svm-predict scaled out theirs");
    let ours = folder.run("mercer predict m test");
    assert_alike(ours.strip_prefix("prediction").unwrap(), &folder.read("theirs"), 1e-4, case);
}
