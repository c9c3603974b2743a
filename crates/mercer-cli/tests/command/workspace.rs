//! A folder to run the command in, and data to run it on.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use mercer::internal::Random;
use serde_json::Value;
use tempfile::TempDir;

pub struct Workspace(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    /// A new folder that holds `penguins.csv`.
    pub fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        workspace.write("penguins.csv", include_str!("../../../../examples/data/penguins.csv"));
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn files(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// The command, with arguments that are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mercer"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "{arguments}: {}", outcome.stderr);
        outcome
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeeds(&format!("{arguments} --json")).stdout).unwrap()
    }

    /// Checks that the command ends with `status`, prints no result, and says all of `words`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, words: &[&str]) {
        let outcome = self.run(arguments);
        assert_eq!(
            (outcome.status, outcome.stdout.as_str()),
            (status, ""),
            "{arguments}: {}",
            outcome.stderr
        );
        assert_says(&outcome.stderr, words);
    }
}

impl Outcome {
    /// A column of the CSV on standard output, which has no quoted cells.
    pub fn column(&self, name: &str) -> Vec<&str> {
        let mut rows = self.stdout.lines().map(|line| line.split(','));
        let at = rows.next().unwrap().position(|cell| cell == name).unwrap();
        rows.map(|mut row| row.nth(at).unwrap()).collect()
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    words.iter().for_each(|word| assert!(text.contains(word), "{word:?} is not in:\n{text}"));
}

#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// Seeded whole numbers below whatever is asked.
pub fn dice(seed: u64) -> impl FnMut(usize) -> usize {
    let mut random = Random::new(seed);
    move |sides| random.below(sides)
}

/// A table of two numbers and a label that has nothing to do with them.
pub fn noise(rows: usize) -> String {
    let (mut roll, mut table) = (dice(1), String::from("a,b,label\n"));
    for _ in 0..rows {
        writeln!(table, "{},{},{}", roll(100_000), roll(100_000), ["no", "yes"][roll(2)]).unwrap();
    }
    table
}
