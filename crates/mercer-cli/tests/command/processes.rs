use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::workspace::{Workspace, assert_says, noise};

#[test]
fn predictions_stream_and_stop_quietly_when_the_reader_leaves() {
    let here = Workspace::new();
    here.write("t.csv", "x,y\n1,a\n9,b\n");
    here.succeeds("train t.csv -o m");
    let mut command = here.command("predict m -");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    // The input has no end, so the first lines can only come from a command that streams.
    let feeder = std::thread::spawn(move || {
        input.write_all(b"x\n").unwrap();
        while input.write_all("1\n9\n".repeat(1000).as_bytes()).is_ok() {}
    });
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().take(3);
    assert_eq!(lines.map(Result::unwrap).collect::<Vec<_>>(), ["prediction", "a", "b"]);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
    feeder.join().unwrap();
}

#[test]
fn a_row_has_one_value_alone_in_a_batch_and_on_any_threads() {
    let here = Workspace::new();
    here.write("t.csv", noise(600));
    here.write("one.csv", noise(1));
    here.succeeds("train t.csv --threads 1 -o m1");
    here.succeeds("train t.csv --threads 3 -o m3");
    let all = here.succeeds("predict m1 t.csv --scores --threads 1").stdout;
    assert_eq!(here.succeeds("predict m3 t.csv --scores --threads 3").stdout, all);
    assert!(all.starts_with(&here.succeeds("predict m1 one.csv --scores").stdout));
}

#[cfg(target_os = "linux")]
#[test]
fn omp_num_threads_limits_the_threads() {
    let here = Workspace::new();
    here.write("t.csv", "x,y\n1,a\n9,b\n");
    here.succeeds("train t.csv -o m");
    let mut command = here.command("predict m -");
    command.env("OMP_NUM_THREADS", "1").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let feeder = std::thread::spawn(move || {
        input.write_all(b"x\n").unwrap();
        while input.write_all("1\n".repeat(1000).as_bytes()).is_ok() {}
    });
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    let tasks = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap();
    let names = tasks.map(|task| std::fs::read_to_string(task.unwrap().path().join("comm")));
    assert_eq!(names.flatten().filter(|name| name.starts_with("mercer-")).count(), 1);
    drop(output);
    child.wait().unwrap();
    feeder.join().unwrap();
}

#[test]
fn a_time_limit_keeps_the_best_model_so_far() {
    let here = Workspace::new();
    here.write("t.csv", noise(5000));
    let outcome = here.succeeds("train t.csv -C 1e6 --time-limit 0.05 -o m");
    assert_says(&outcome.stderr, &["warning", "time limit", "--landmarks"]);
    assert_eq!(here.json("inspect m")["status"], "time_limit");
    let outcome = here.succeeds("auto t.csv --time-limit 0.001 -o m");
    assert_says(&outcome.stderr, &["time limit before it had finished; allow more time\n"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_long_fit_and_saves_nothing() {
    let here = Workspace::new();
    here.write("t.csv", noise(30_000) + ",1,no\n");
    let mut command =
        here.command("train t.csv -C 1e7 --kernel rbf(gamma=30) --time-limit 60 -o m");
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // The notice of the gap is the last thing before the fit.
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_says(&messages.next().unwrap(), &["1 missing value"]);
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(messages.next().unwrap(), "error: interrupted");
    assert_eq!(here.files(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure() {
    let here = Workspace::new();
    here.succeeds("train penguins.csv -t species -o m");
    here.fails("predict m penguins.csv -o /dev/full", 1, &["cannot write /dev/full"]);
}

#[test]
fn completions_and_help_know_the_commands() {
    let here = Workspace::new();
    for shell in ["bash", "zsh", "fish"] {
        assert_says(
            &here.succeeds(&format!("completions {shell}")).stdout,
            &["train", "hard-margin"],
        );
    }
    assert_says(
        &here.succeeds("--help").stdout,
        &["train", "predict", "evaluate", "inspect", "plot"],
    );
}
