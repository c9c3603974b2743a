//! The names that scripts rely on. `public_names.txt` lists them, and a line is never taken out.

use std::collections::BTreeSet;

use clap::{Arg, Command};
use serde_json::Value;

use crate::workspace::Workspace;

/// Values whose forms clap cannot list.
const FORMS: &[(&str, &str)] = &[
    ("--type", "x=number x=category x=text x=date"),
    ("--separator", "tab space none comma semicolon ;"),
    ("--decimal", ". ,"),
    ("--memory", "200 64K 500M 4G"),
    ("--time-limit", "90 500ms 90s 5m 2h"),
    ("--grid", "C=1,10 gamma=2^-3 class_weight=none,balanced"),
    ("--threshold", "0.3 f1 balanced-accuracy accuracy"),
];

const LEARNERS: &str =
    "svc nu-svc svr nu-svr one-class ridge gp perceptron linear-svc linear-svr pca nystroem";

/// The models of the commands below, and how each is trained.
const MODELS: [(&str, &str); 10] = [
    ("two", "two.csv --probabilities"),
    ("three", "three.csv --kernel linear()"),
    ("each", "three.csv --learner linear-svc"),
    ("quantity", "numbers.csv --kernel poly(degree=2) --intervals"),
    ("targets", "numbers.csv --learner ridge --target x,y --intervals"),
    ("outliers", "numbers.csv --learner one-class"),
    ("components", "numbers.csv --learner pca"),
    ("dna", "a.fa b.fa"),
    ("notes", "notes.csv --type note=text"),
    ("atoms", "smiles.csv"),
];

const CSV: &[&str] = &[
    "predict two two.csv --keep x --scores --probabilities",
    "predict three three.csv --scores",
    "predict each three.csv --scores",
    "predict targets numbers.csv --scores",
    "predict quantity numbers.csv --interval 0.9",
    "predict targets numbers.csv --interval 0.9",
    "predict components numbers.csv",
    "predict dna a.fa",
    "inspect two two.csv -o -",
    "inspect targets numbers.csv -o -",
    "inspect dna a.fa b.fa -o -",
    "kernel features poly(degree=2,coef0=1) two.csv",
    "kernel features rbf() two.csv --random 2",
];

const JSON: &[&str] = &[
    "auto two.csv --folds 2",
    "train two.csv --folds 2 --test two.csv",
    "train two.csv --folds 2 --test two.csv --probabilities --threshold 0.3",
    "train numbers.csv --folds 2",
    "train numbers.csv --intervals --test numbers.csv",
    "tune two.csv --folds 2 --grid C=1 --grid gamma=1",
    "tune three.csv --folds 2 --learner nu-svc --grid nu=0.1,1",
    "predict two two.csv --keep x --scores --probabilities",
    "evaluate two two.csv",
    "evaluate quantity numbers.csv",
    "evaluate two two.csv --threshold 0.3",
    "evaluate quantity numbers.csv --interval 0.9",
    "evaluate outliers numbers.csv",
    "train numbers.csv --learner pca",
    "compare two.csv two.csv",
    "inspect three three.csv",
    "inspect components",
    "explain two two.csv --row 1",
    "explain quantity numbers.csv",
    "explain dna a.fa --row 1",
    "explain dna a.fa",
    "explain notes notes.csv --row 1",
    "explain notes notes.csv",
    "explain atoms smiles.csv --row 1",
    "kernel gram rbf() two.csv",
    "kernel gram rbf() two.csv --distance",
    "kernel features linear() two.csv",
    "kernel check rbf() two.csv",
];

#[test]
fn every_public_name_is_listed_and_still_there() {
    let (here, mut names) = (workspace(), Names::default());
    names.of_command(&mercer_cli::definition(), "mercer");
    names.of_libsvm_tools(&here);
    names.of_defaults(&here);
    names.of_outputs(&here);

    let listed: BTreeSet<_> = include_str!("public_names.txt").lines().map(String::from).collect();
    let lines = |of: &BTreeSet<String>, without| -> String {
        of.difference(without).map(|line| format!("{line}\n")).collect()
    };
    let (gone, new) = (lines(&listed, &names.0), lines(&names.0, &listed));
    assert!(gone.is_empty(), "Users rely on these, so bring them back:\n{gone}");
    assert!(new.is_empty(), "If these are meant to last, add them to public_names.txt:\n{new}");
}

fn workspace() -> Workspace {
    let here = Workspace::new();
    let table = |target: fn(usize) -> String| {
        let rows = (0..12).map(|row| format!("{row}.5,{},{}\n", row * row % 7, target(row)));
        format!("x,z,y\n{}", String::from_iter(rows))
    };
    here.write("two.csv", table(|row| ["a", "b"][row / 6].into()));
    here.write("three.csv", table(|row| ["a", "b", "c"][row / 5].into()));
    here.write("numbers.csv", table(|row| format!("{}.25", row * 3 % 8)));
    here.write("smiles.csv", "smiles,y\nCC=O,a\nCC(C)=O,a\nC1CC1,b\n");
    here.write("notes.csv", "note,y\nfree prize,a\nsee you,b\n");
    here.write("a.fa", ">a1\nACGTACGTAA\n>a2\nACGTTCGT\n");
    here.write("b.fa", ">b1\nGGCCGGCCTG\n>b2\nGGCAGGCC\n");
    for (model, arguments) in MODELS {
        here.succeeds(&format!("train {arguments} -o {model}"));
    }
    here
}

#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    fn add(&mut self, line: String) {
        self.0.insert(line);
    }

    fn of_command(&mut self, command: &Command, path: &str) {
        let positions = command.get_positionals().map(|argument| {
            let name = argument.get_value_names().map_or("", |names| names[0].as_str());
            if argument.is_required_set() { format!(" {name}") } else { format!(" [{name}]") }
        });
        self.add(format!("{path}{}", String::from_iter(positions)));
        command.get_arguments().for_each(|argument| self.of_argument(argument, path));
        for inner in command.get_subcommands() {
            self.of_command(inner, &format!("{path} {}", inner.get_name()));
        }
    }

    fn of_argument(&mut self, argument: &Arg, path: &str) {
        let long = argument.get_long().map(|long| format!("--{long}"));
        let flag = long.as_deref().unwrap_or_default();
        let stem = format!("{path} {flag}").trim_end().to_owned();
        let aliases = argument.get_all_aliases().unwrap_or_default();
        let aliases = aliases.into_iter().map(|alias| format!("--{alias}"));
        for other in aliases.chain(argument.get_short().map(|short| format!("-{short}"))) {
            self.add(format!("{stem} is also {other}"));
        }
        if long.is_some() {
            self.add(stem.clone());
        }
        if !argument.get_action().takes_values() {
            return;
        }
        for default in argument.get_default_values() {
            self.add(format!("{stem} defaults to {}", default.display()));
        }
        let named = argument.get_possible_values();
        let forms = FORMS.iter().filter(|form| form.0 == flag).flat_map(|form| form.1.split(' '));
        for value in named.iter().map(|value| value.get_name()).chain(forms) {
            let alone = Arg::new("value").value_parser(argument.get_value_parser().clone());
            if Command::new("").arg(alone).try_get_matches_from(["", value]).is_ok() {
                // The commands that share a flag share its values.
                let owner = if long.is_some() { flag } else { path };
                self.add(format!("value of {owner}: {value}"));
            }
        }
    }

    /// These have a parser of their own, and `libsvm_tools` tests what their flags do.
    fn of_libsvm_tools(&mut self, here: &Workspace) {
        for tool in ["svm-train", "svm-predict", "svm-scale"] {
            let help = here.succeeds(&format!("{tool} --help")).stdout;
            let flags = help.lines().filter_map(|line| line.split(' ').next());
            for flag in flags.filter(|word| word.starts_with('-')) {
                self.add(format!("mercer {tool} {flag}"));
            }
        }
    }

    /// The defaults that clap does not know, found from what the commands do.
    fn of_defaults(&mut self, here: &Workspace) {
        for learner in LEARNERS.split(' ') {
            let data = if learner.ends_with("svr") { "numbers.csv" } else { "two.csv" };
            let report = here.json(&format!("train {data} --learner {learner}"));
            for (name, value) in report["parameters"].as_object().unwrap() {
                self.add(format!("default of {learner}: {name} = {value}"));
            }
        }
        let ridge = &here.json("train numbers.csv --learner ridge")["parameters"];
        self.add(format!(
            "default of ridge on a quantity: fit_intercept = {}",
            ridge["fit_intercept"]
        ));
        let search = &here.json("tune two.csv --grid C=1")["search"];
        for key in ["folds", "metric"] {
            self.add(format!("default of tune: {key} = {}", search[key]));
        }
        let mut is_default = |command: &str, flags: &str, result: &dyn Fn(&str) -> Value| {
            if result(command) == result(&format!("{command} {flags}")) {
                self.add(format!("default of {command}: {flags}"));
            }
        };
        let objective = |command: &str| here.json(command)["objective"].take();
        is_default(
            "train two.csv",
            "-t y -l svc -k rbf() --scale standard --positive b",
            &objective,
        );
        is_default("train numbers.csv", "--learner svr", &objective);
        is_default("export two -o m.onnx", "--to onnx --dtype float64", &|command| {
            here.succeeds(command);
            here.read("m.onnx").into()
        });
    }

    fn of_outputs(&mut self, here: &Workspace) {
        for command in CSV {
            let output = here.succeeds(command).stdout;
            self.add(format!("header of {command}: {}", output.lines().next().unwrap()));
        }
        self.of_json(&here.json("train numbers.csv --learner gp"), "key of train: ");
        for command in JSON {
            let output = here.succeeds(&format!("{command} --json")).stdout;
            let first = serde_json::from_str(output.lines().next().unwrap()).unwrap();
            self.of_json(&first, &format!("key of {}: ", command.split(' ').next().unwrap()));
        }
    }

    fn of_json(&mut self, value: &Value, path: &str) {
        match value {
            Value::Array(items) => {
                items.iter().for_each(|item| self.of_json(item, &format!("{path}[]")));
            }
            Value::Object(entries) => {
                for (key, inner) in entries {
                    self.add(format!("{path}.{key}"));
                    self.of_json(inner, &format!("{path}.{key}"));
                }
            }
            _ => {}
        }
    }
}
