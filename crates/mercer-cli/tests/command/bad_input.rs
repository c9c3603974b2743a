use crate::workspace::{Workspace, assert_says};

#[test]
fn faulty_data_is_named_and_leaves_the_earlier_model_whole() {
    let here = Workspace::new();
    here.succeeds("train penguins.csv -t species -o m");
    let earlier = here.read("m");
    let cases: [(&str, &str, &[&str]); 9] = [
        ("a,b,y\n1,2,u\n3,4,v\n5,v\n6,7,u\n", "", &["t.csv, line 4"]),
        ("a,b,y\n1,2,u\n3,4,v\n5,six,v\n6,7,u\n", "", &["t.csv, line 4", "\"b\"", "\"six\""]),
        ("a,b,y\n1,2,u\n3,inf,v\n5,6,v\n", "", &["line 3", "\"b\""]),
        ("1 1:2\n-1 1:nan\n", "", &["line 2"]),
        ("a,b,y\n1,2,u\n3,4,v\n", " --target z", &["no column \"z\"", "\"a\", \"b\", \"y\""]),
        ("a,b,y\n1,2,u\n3,4,u\n", "", &["only one class", "\"u\""]),
        ("a,b,y\n", "", &["no rows"]),
        ("a,w,y\n1,1,u\n3,-1,v\n", " --weights w", &["line 3", "weight is -1"]),
        ("a,y\n1,u\n1,v\n2,v\n", " --hard-margin", &["C"]),
    ];
    for (content, flags, words) in cases {
        here.write("t.csv", content);
        here.fails(&format!("train t.csv -o m{flags}"), 1, words);
        assert_eq!(here.read("m"), earlier);
    }
    here.fails("train absent.csv", 1, &["absent.csv"]);
    here.fails("train penguins.csv -o absent/m", 1, &["cannot write absent/m"]);
    here.fails("train penguins.csv --test absent.csv", 1, &["absent.csv"]);
    here.fails(
        "train penguins.csv -t species --learner svr",
        1,
        &["line 2", "\"Adelie\" is not a number"],
    );
    here.fails(
        "train penguins.csv -t bill_length_mm --learner svc --type 3=text --nu 1",
        2,
        &["--nu"],
    );
    here.fails("train penguins.csv -t bill_depth_mm --learner svc", 1, &["too many for classes"]);
    assert_eq!(here.files(), 3);
}

#[test]
fn wrong_flags_are_usage_errors() {
    let here = Workspace::new();
    let cases: [(&str, &[&str]); 14] = [
        ("m.mercer", &["m.mercer was given as a second data file", "-o"]),
        ("--gamma 0.5", &["rbf(gamma=0.5)", "--kernel"]),
        ("-c 10", &["is -C"]),
        ("-C -1", &["-C must be", "-1"]),
        ("--tol 0", &["--tol must be"]),
        ("--learner forest", &["one of svc, nu-svc"]),
        ("--kernel rbf(gama=1)", &["--kernel", "gama"]),
        ("--epsilon 0.2", &["--epsilon does not apply to svc", "svr"]),
        ("--class-weight Emperor=2", &["\"Emperor\"", "\"Adelie\""]),
        ("--positive Emperor", &["--positive", "Adelie"]),
        ("--test 1.5", &["between 0 and 1"]),
        ("--drop species", &["more than one of"]),
        ("--memory lots", &["such as 500M"]),
        ("-o penguins.csv", &["would replace an input"]),
    ];
    for (flags, words) in cases {
        here.fails(&format!("train penguins.csv -t species {flags}"), 2, words);
    }
    assert_eq!(here.run("predict").status, 2);
    here.fails("fit penguins.csv", 2, &["`mercer auto`"]);
    here.fails("tune penguins.csv --cv 3", 2, &["--folds"]);
    here.fails("auto penguins.csv -C 3", 2, &["`mercer train`"]);
}

#[test]
fn an_output_whose_name_promises_another_format_gets_a_warning() {
    let here = Workspace::new();
    here.write("t.csv", "x,y\n1,a\n9,b\n");
    here.succeeds("train t.csv -o m");
    for command in ["predict m t.csv", "inspect m t.csv", "kernel gram rbf() t.csv"] {
        assert_says(&here.succeeds(&format!("{command} -o p.XLSX")).stderr, &["as plain CSV"]);
        assert_eq!(here.succeeds(&format!("{command} -q -o p.csv")).stderr, "");
    }
    assert_eq!(here.succeeds("predict m t.csv --json -o p.json").stderr, "");
    here.succeeds("export m -o m.ONNX");
}

#[test]
fn a_damaged_model_or_a_late_fault_leaves_earlier_predictions_whole() {
    let here = Workspace::new();
    here.write("t.csv", "x,y\n1,a\n9,b\n");
    here.succeeds("train t.csv -o m");
    here.succeeds("predict m t.csv -o out.csv");
    let mut model = here.read("m");
    here.write("cut", &model[..model.len() - 9]);
    *model.last_mut().unwrap() ^= 1;
    here.write("changed", model);
    here.write("late.csv", format!("x\n{}oops\n", "1\n".repeat(20_000)));

    here.fails("predict cut t.csv -o out.csv", 1, &["cut: ", "again"]);
    here.fails("predict changed t.csv -o out.csv", 1, &["changed: ", "damaged"]);
    here.fails("predict t.csv m -o out.csv", 1, &["t.csv: ", "put the model before it"]);
    here.fails("predict m late.csv -o out.csv", 1, &["line 20002", "\"oops\""]);
    assert_eq!(here.read("out.csv"), b"prediction\na\nb\n");
    assert_eq!(here.files(), 7);
}
