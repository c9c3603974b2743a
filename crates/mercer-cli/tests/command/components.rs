//! `--learner pca`, from a raw table or sequences to components and their picture.

use crate::workspace::{Workspace, assert_near, assert_says};

#[test]
fn the_predicted_components_have_the_reported_variances() {
    let work = Workspace::new();
    let summary = work.json("train penguins.csv -l pca --components 3 -t species -o m.mercer");
    let predicted = work.succeeds("predict m.mercer penguins.csv");
    assert!(predicted.stdout.starts_with("component_1,component_2,component_3\n"));
    for (at, eigenvalue) in summary["eigenvalues"].as_array().unwrap().iter().enumerate() {
        let values = predicted.numbers(&format!("component_{}", at + 1));
        let moments = [values.iter().sum(), values.iter().map(|value| value * value).sum()];
        assert_near(&moments, &[0.0, eigenvalue.as_f64().unwrap()], 1e-6);
    }

    assert_says(&work.succeeds("inspect m.mercer").stdout, &["3 components", "together"]);
    work.succeeds("plot m.mercer penguins.csv --columns 1,3 -o p.svg");
    let picture = String::from_utf8(work.read("p.svg")).unwrap();
    assert_says(&picture, &["component 3 (", "Adelie", "Gentoo"]);
    work.fails("plot m.mercer penguins.csv --columns 4 -o p.svg", 1, &["has 3"]);
    work.fails("plot m.mercer penguins.csv --kind lift -o p.svg", 1, &["components"]);
    work.fails("evaluate m.mercer penguins.csv", 1, &["components"]);
    work.fails("train penguins.csv -l pca --test 0.2", 2, &["leave out --test"]);
    work.fails("tune penguins.csv -l pca", 2, &["no score to tune"]);
    work.fails("train penguins.csv --components 2", 2, &["--components", "pca"]);
    work.fails("train penguins.csv -l pca --components 0", 2, &["--components", "1 or more"]);
}

#[test]
fn sequences_are_marked_by_their_files() {
    let work = Workspace::new();
    work.write("at.fa", ">a\nATTATAATTA\n>b\nTATTAATATA\n>c\nAATTATTAAT\n");
    work.write("gc.fa", ">d\nGCCGCGGCCG\n>e\nCGCCGGCGCG\n>f\nGGCCGCCGGC\n");
    work.succeeds("train at.fa gc.fa -l pca -k spectrum(k=2) -o m.mercer");
    let first = work.succeeds("predict m.mercer at.fa gc.fa").numbers("component_1");
    assert!(first[..3].iter().all(|at| first[3..].iter().all(|gc| at * gc < 0.0)), "{first:?}");
    work.succeeds("plot m.mercer rich=at.fa poor=gc.fa -o p.svg");
    assert_says(&String::from_utf8(work.read("p.svg")).unwrap(), &["rich", "poor"]);
}

#[test]
fn the_classes_of_graphs_only_mark_them() {
    let work = Workspace::new();
    std::fs::create_dir(work.path("SET")).unwrap();
    // Three graphs of two nodes. The first two are equal, and of different classes.
    work.write("SET/SET_A.txt", "1, 2\n2, 1\n3, 4\n4, 3\n");
    work.write("SET/SET_graph_indicator.txt", "1\n1\n2\n2\n3\n3\n");
    work.write("SET/SET_graph_labels.txt", "kept\nlost\nlost\n");
    work.succeeds("train SET -l pca -o m.mercer");
    let first = work.succeeds("predict m.mercer SET").numbers("component_1");
    assert!(first[0] == first[1] && first[1] != first[2], "{first:?}");
    work.succeeds("plot m.mercer SET -o p.svg");
    assert_says(&String::from_utf8(work.read("p.svg")).unwrap(), &["kept", "lost"]);
}
