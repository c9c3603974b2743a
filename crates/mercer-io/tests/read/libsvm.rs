//! LIBSVM's data files.

use mercer_io::LibsvmData;

use super::*;

fn as_libsvm(data: Data) -> LibsvmData {
    let Data::Libsvm(data) = data else { panic!("not LIBSVM: {data:?}") };
    data
}

fn aligned(file: &str, zero_based: bool, columns: usize) -> Vec<f64> {
    let mut reader = open(file, &ReadOptions::default()).unwrap();
    reader.align(zero_based, columns);
    as_libsvm(reader.next_batch(10).unwrap().unwrap()).features.to_vec()
}

#[test]
fn comments_qid_line_ends_and_bare_labels() {
    let data = as_libsvm(read("# top\r\n+1 qid:7 1:0.5 3:2 # note\r\n\r\n-1\r\n+1\t3:1e1  2:-1 "));
    assert_eq!(data.features.to_vec(), [0.5, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, -1.0, 10.0]);
    assert_eq!(show(&data.labels), "label: 1 -1 1");
    assert_eq!(data.labels.columns()[0].spelled(2).unwrap(), "+1");
    assert_eq!((data.labels.line(1), data.zero_based), (4, false));
}

#[test]
fn labels_may_be_words_or_absent() {
    assert_eq!(show(&as_libsvm(read("spam 1:1\nham 2:1\n")).labels), "label: 'spam' 'ham'");
    assert_eq!(show(&as_libsvm(read("1:1 2:1\n 2:1\n")).labels), "label: _ _");
}

#[test]
fn a_test_file_lines_up_with_the_training_file() {
    let training = as_libsvm(read("1 0:5 2:7\n"));
    assert!(training.zero_based);
    assert_eq!(training.features.to_vec(), [5.0, 0.0, 7.0]);
    assert_eq!(aligned("1 1:4\n", true, 3), [0.0, 4.0, 0.0]);
    assert_eq!(aligned("1 1:4 4:6\n", false, 2), [4.0, 0.0, 0.0, 6.0]);
    assert_eq!(aligned("1 0:9 1:4\n", false, 2), [4.0, 0.0, 9.0]);
}

#[test]
fn a_huge_index_costs_nothing() {
    let features = as_libsvm(read("1 2000000000:1\n")).features;
    assert_eq!(features.columns(), 2_000_000_000);
    assert_eq!(features.sparse_parts().unwrap().1, [1_999_999_999]);
}

#[test]
fn a_bad_pair_is_named() {
    let bad = [
        ("1 2:nan", "finite"),
        ("1 2:1,5", "\"2:1,5\""),
        ("1 2:", "\"2:\""),
        ("1 2", "index:value"),
        ("1 -2:1", "whole number"),
        ("1 3000000000:1", "2147483647"),
        ("1 2:1 1:1 2:3", "index 2 occurs twice"),
        ("nan 1:1", "label"),
        ("1,2 1:1", "one label"),
    ];
    for (line, part) in bad {
        assert_refused(format!("1 1:1 2:1\n{line}\n-1 1:2\n"), &["file, line 2", part]);
    }
}

#[test]
fn a_label_that_is_no_number_among_numbers_is_a_mistake() {
    assert_refused("1 1:1\nl 1:2\n-1 1:3\n", &["line 2", "\"l\""]);
}
