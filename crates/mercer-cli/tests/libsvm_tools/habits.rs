//! What scripts rely on, and what goes wrong.

use crate::{Folder, Test};

pub(crate) const TESTS: &[Test] = tests![
    the_model_goes_to_the_current_folder_with_libsvms_defaults,
    #[cfg(unix)]
    links_answer_to_the_tools_names,
    one_class_probabilities_are_written_as_libsvm_3_31_does,
    every_command_opens_a_libsvm_model,
    mistakes_are_named_and_leave_earlier_files_whole,
    a_value_that_is_not_used_is_not_checked_and_whole_numbers_may_have_a_point,
    nan_may_stand_for_a_label_that_is_not_known,
    #[cfg(unix)]
    a_kill_while_saving_leaves_the_earlier_model,
];

fn the_model_goes_to_the_current_folder_with_libsvms_defaults() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("data")).unwrap();
    folder.write("data/rows.txt", "-1 1:1\n+1 4:0.1234567890123\n");
    assert_eq!(folder.run("mercer svm-train -q -h 0 -m 40 data/rows.txt"), "");
    let model = folder.read("rows.txt.model");
    for line in ["gamma 0.25\n", "label 1 -1\n", "1 4:0.1234567890123 \n"] {
        assert!(model.contains(line), "{model}");
    }
}

#[cfg(unix)]
fn links_answer_to_the_tools_names() {
    let folder = Folder::new();
    for tool in ["svm-train", "svm-predict", "svm-scale"] {
        std::os::unix::fs::symlink(crate::MERCER, folder.path(tool)).unwrap();
    }
    folder.write("rows", "3 1:10\n5 1:20\n3 1:11\n5 1:19\n");
    folder.write("scaled", folder.run("./svm-scale -l -1 rows"));
    assert_eq!(folder.run("./svm-train -v 2 -q scaled"), "Cross Validation Accuracy = 100%\n");
    folder.run("./svm-train -h 1 scaled");
    let printed = folder.run("./svm-predict scaled scaled.model /dev/stdout");
    assert_eq!(printed, "3\n5\n3\n5\nAccuracy = 100% (4/4) (classification)\n");
}

fn one_class_probabilities_are_written_as_libsvm_3_31_does() {
    let folder = Folder::new();
    folder.write_data(&[1]);
    folder.run("mercer svm-train -s 2 -b 1 train m");
    let model = folder.read("m");
    let marks = model.lines().find(|line| line.starts_with("prob_density_marks ")).unwrap();
    assert_eq!(marks.split(' ').count(), 11);
    folder.write("far", "1 1:100\n");
    folder.run("mercer svm-predict -b 1 far m out");
    assert_eq!(folder.read("out"), "label normal outlier\n-1 0.001 0.999\n");
}

fn every_command_opens_a_libsvm_model() {
    let folder = Folder::new();
    folder.write_data(&[1, -1]);
    folder.run("mercer svm-train train m");
    let accuracy = folder.run("mercer svm-predict test m out");
    let correct: f64 = accuracy.split(['(', '/']).nth(1).unwrap().parse().unwrap();
    let figures = folder.run("mercer evaluate m test --json");
    let figures: serde_json::Value = serde_json::from_str(&figures).unwrap();
    assert_eq!(figures["accuracy"], correct / 40.0);
    assert!(folder.run("mercer inspect m").contains("rbf"));
    for line in
        ["inspect m train", "explain m test --row 1", "plot m test -o m.svg", "export m -o m.onnx"]
    {
        folder.run(&format!("mercer {line}"));
    }
}

fn mistakes_are_named_and_leave_earlier_files_whole() {
    let folder = Folder::new();
    folder.write("rows", "1 1:1\n2 1:2\n");
    folder.write("bad", "1 1:1\ncat 1:2\n");
    folder.run("mercer svm-train rows m");
    let model = folder.read("m");
    folder.write("cut", &model[..model.len() - 3]);
    for (line, wanted) in [
        ("svm-train", "a file is missing"),
        ("svm-train -z 1 rows m", "-z is not an option"),
        ("svm-train -c", "-c needs a value"),
        ("svm-train -c 0 rows m", "-c must be"),
        ("svm-train -s 5 rows m", "-s must be"),
        ("svm-train -s 1 -n 2 rows m", "-n must be"),
        ("svm-train rows -q", "before the files"),
        ("svm-train rows rows", "replace an input"),
        ("svm-train -t 4 rows m", "line 1"),
        ("svm-train bad m", "line 2"),
        ("svm-predict bad m m", "line 2"),
        ("svm-predict rows cut m", "cut short"),
        ("svm-predict -b 1 rows m m", "no probabilities"),
        ("svm-scale -l 1 -u 0 -s m rows", "lower limit"),
        ("svm-scale -r rows rows", "line 1"),
        ("export cut --to libsvm -o m", "cut short"),
    ] {
        let message = folder.failure(&format!("mercer {line}"));
        assert!(message.contains(wanted), "{line}: {message}");
        assert_eq!(folder.read("m"), model);
    }
}

fn a_value_that_is_not_used_is_not_checked_and_whole_numbers_may_have_a_point() {
    let folder = Folder::new();
    folder.write_data(&[1, -1]);
    for (odd, plain) in [
        ("-s 2 -c 0 -w1 -1", "-s 2"),
        ("-s 1.0 -c -1 -p -1", "-s 1"),
        ("-t 0 -g -1 -d -1", "-t 0"),
        ("-t 1.0 -d 2.7 -h 0.0 -b 0.0", "-t 1 -d 2"),
        ("-w1.0 2 -w-1.0 3", "-w1 2 -w-1 3"),
    ] {
        folder.run(&format!("mercer svm-train {odd} train odd"));
        folder.run(&format!("mercer svm-train {plain} train plain"));
        assert_eq!(folder.read("odd"), folder.read("plain"), "{odd}");
    }
    let validate = |folds| folder.run(&format!("mercer svm-train -q -v {folds} train"));
    assert_eq!(validate("5.0"), validate("5"));
    for flags in ["-g -1", "-t 1 -d -1", "-s 3 -p -1", "-w1 -1", "-d 1e1"] {
        assert!(folder.failure(&format!("mercer svm-train {flags} train")).contains("must be"));
    }
}

fn nan_may_stand_for_a_label_that_is_not_known() {
    let folder = Folder::new();
    folder.write("rows", "1 1:1\n2 1:-1\n");
    folder.write("new", "nan 1:1\n-NaN 1:-1\n2 1:-1\n");
    folder.run("mercer svm-train rows m");
    assert!(folder.run("mercer svm-predict new m out").contains("(1/3)"));
    assert_eq!(folder.read("out"), "1\n2\n2\n");
    assert_eq!(folder.run("mercer predict m new"), "prediction\n1\n2\n2\n");
    assert!(folder.run("mercer svm-scale new").starts_with("nan 1:1"));
    assert!(folder.failure("mercer svm-train new m").contains("line 1"));
}

/// The limit on a file's size ends the process in the middle of its write.
#[cfg(unix)]
fn a_kill_while_saving_leaves_the_earlier_model() {
    let folder = Folder::new();
    folder.write_data(&[1, -1]);
    folder.run("mercer svm-train train m");
    folder.write("m.mercer", "earlier");
    folder.write("save.sh", format!("ulimit -f 1; exec '{}' export m -o m.mercer", crate::MERCER));
    assert!(!folder.attempt("sh save.sh").status.success());
    assert_eq!(folder.read("m.mercer"), "earlier");
    folder.run("mercer export m -o m.mercer");
    assert!(folder.path("m.mercer").metadata().unwrap().len() > 1024);
}
