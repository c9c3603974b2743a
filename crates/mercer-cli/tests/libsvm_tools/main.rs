//! mercer beside LIBSVM's own programs, which `.ci/run` installs.
//!
//! Without them the comparisons are reported as ignored. Rust's own harness cannot decide that at
//! run time, so each file lists its tests, and one that is left off its list is dead code.

macro_rules! tests {
    ($($(#[$only:meta])* $test:ident,)*) => {
        &[$($(#[$only])* (concat!(module_path!(), "::", stringify!($test)), $test),)*]
    };
}

mod against_libsvm;
mod habits;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Arguments, Trial};
use mercer::internal::Random;

const MERCER: &str = env!("CARGO_BIN_EXE_mercer");

type Test = (&'static str, fn());

fn main() -> ExitCode {
    let has_libsvm = Command::new("svm-train").output().is_ok();
    if !has_libsvm {
        eprintln!("LIBSVM's svm-train is not installed, so the comparisons with it are ignored");
    }
    let trial = |&(name, test): &Test| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let comparisons =
        against_libsvm::TESTS.iter().map(|test| trial(test).with_ignored_flag(!has_libsvm));
    let trials = habits::TESTS.iter().map(trial).chain(comparisons).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A folder to run commands in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces. It runs LIBSVM's programs unless it begins with `mercer`.
    fn attempt(&self, line: &str) -> Output {
        let mut words = line.split_whitespace();
        let program = match words.next().unwrap() {
            "mercer" => MERCER.into(),
            local if local.starts_with("./") => self.path(local),
            other => other.into(),
        };
        Command::new(program).args(words).current_dir(self.0.path()).output().unwrap()
    }

    fn run(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a command that has to fail with exit status 1.
    fn failure(&self, line: &str) -> String {
        let output = self.attempt(line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        message
    }

    /// Writes `train` and `test`: overlapping clouds, one for each of `labels`, or else a noisy
    /// curve. `train.gram` and `test.gram` hold the same with a precomputed kernel.
    fn write_data(&self, labels: &[i32]) {
        let mut random = Random::new(labels.len() as u64);
        let row = |row: usize| {
            let class = row % labels.len().max(1);
            let mut value = |column| match random.below(6) {
                0 => 0.0,
                _ => ((0.6 * random.normal() + f64::from(column == class)) * 1e3).round() / 1e3,
            };
            let x = [0, 1, 2, 3].map(&mut value);
            (labels.get(class).map_or(x[0].sin() + x[1] * x[2] + 0.2 * value(9), |&l| l.into()), x)
        };
        let rows: Vec<(f64, [f64; 4])> = (0..130).map(row).collect();
        let (train, test) = rows.split_at(90);
        for (name, rows) in [("train", train), ("test", test)] {
            let (mut plain, mut gram) = (String::new(), String::new());
            for (serial, (label, x)) in (1..).zip(rows) {
                let pairs = (1..).zip(x).filter(|pair| *pair.1 != 0.0);
                let pairs: String =
                    pairs.map(|(index, value)| format!(" {index}:{value}")).collect();
                writeln!(plain, "{label}{pairs}").unwrap();
                write!(gram, "{label} 0:{serial}").unwrap();
                for (index, (_, z)) in (1..).zip(train) {
                    let distance: f64 = x.iter().zip(z).map(|(x, z)| (x - z).abs()).sum();
                    write!(gram, " {index}:{}", (-0.3 * distance).exp()).unwrap();
                }
                gram.push('\n');
            }
            self.write(name, plain);
            self.write(&format!("{name}.gram"), gram);
        }
    }
}

/// Asserts that the texts have the same words, and numbers within `tolerance`.
#[track_caller]
fn assert_alike(ours: &str, theirs: &str, tolerance: f64, case: &str) {
    let words = |text: &'_ str| -> Vec<String> {
        text.split([' ', '\n', ',', '%']).filter(|word| !word.is_empty()).map(Into::into).collect()
    };
    let (our_words, their_words) = (words(ours), words(theirs));
    assert_eq!(our_words.len(), their_words.len(), "{case}:\n{ours}\n{theirs}");
    for (a, b) in our_words.iter().zip(&their_words) {
        let close = |(a, b): (f64, f64)| {
            (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * b.abs().max(1.0)
        };
        let numbers = a.parse().ok().zip(b.parse().ok());
        assert!(a == b || numbers.is_some_and(close), "{case}: {a} is not {b}\n{ours}\n{theirs}");
    }
}
