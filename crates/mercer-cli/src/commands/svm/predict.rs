//! `mercer svm-predict`

use std::io::Write;

use anyhow::{Result, bail};
use mercer::internal::{Head, Task};
use mercer::{Model, Samples};
use mercer_io::libsvm::General;
use mercer_io::load_as_libsvm;

use super::flags::Flags;
use super::score::{self, Score};
use super::{Args, Labels, Rows};
use crate::output;
use crate::session::Session;

const USAGE: &str = "\
Usage: svm-predict [options] test_file model_file output_file
options:
-b 0|1 : also write the probability of each class (default 0)
-q     : print nothing
";
const BATCH: usize = 1 << 14;

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let Some(mut flags) = Flags::new(args, USAGE)? else { return Ok(()) };
    let (mut probabilities, mut quiet) = (false, session.quiet);
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "-b" => probabilities = flags.switch()?,
            "-q" => quiet = true,
            _ => return Err(flags.unknown()),
        }
    }
    let files = flags.files(3, 3)?;
    let say = |line: &str| if quiet { Ok(()) } else { output::print(format_args!("{line}\n")) };

    let mut reader = Rows::open(&files[0], Labels::Optional)?;
    let file = load_as_libsvm(&files[1])?;
    // A model of one class has no function to compute.
    let mut model = (file.labels().len() != 1).then(|| file.to_literal_model()).transpose()?;
    let laplace_scale = model.as_ref().and_then(|model| match model.head() {
        Head::Regress(head) => head.laplace_scale,
        _ => None,
    });
    let calibrated =
        laplace_scale.is_some() || model.as_ref().is_some_and(Model::has_probabilities);
    match (calibrated, laplace_scale, probabilities) {
        (false, _, true) => {
            bail!(
                "{} has no probabilities; train it with -b 1, or leave -b out",
                files[1].display()
            )
        }
        (_, Some(scale), true) => say(&laplace_note(scale, ""))?,
        (true, _, false) if model.as_ref().is_none_or(|model| model.threshold().is_none()) => {
            say("Model supports probability estimates, but disabled in prediction.")?;
            model = model.as_ref().map(score::without_probabilities).transpose()?;
        }
        _ => {}
    }

    let mut score = Score::default();
    output::write(Some(&files[2]), |out| {
        if let Some(model) = model.as_ref().filter(|model| model.has_probabilities()) {
            write_header(model, out)?;
        }
        while let Some(batch) = reader.next_batch(BATCH)? {
            let rows = Rows::new(batch, Labels::Optional)?;
            let mut write = |row: usize, (label, shares): (f64, Vec<f64>)| {
                score.add(label, rows.labels[row]);
                write!(out, "{}", General(label, 17))?;
                shares.into_iter().try_for_each(|share| write!(out, " {}", General(share, 6)))?;
                Ok(writeln!(out)?)
            };
            let all: Vec<u32> = (0..rows.labels.len() as u32).collect();
            match &model {
                Some(model) => {
                    score::for_each_row(
                        model,
                        &Samples::from(&rows.features),
                        &all,
                        |row, values| write(row, score::prediction(model, values)?),
                    )?;
                }
                None => (0..all.len())
                    .try_for_each(|row| write(row, (file.labels()[0].into(), vec![])))?,
            }
        }
        if score.rows == 0 {
            bail!("{} has no rows of data", reader.name());
        }
        Ok(())
    })?;

    if model.is_some_and(|model| model.task() == Task::Regress) {
        let (error, fit) = (score.mean_squared_error(), score.squared_correlation());
        say(&format!("Mean squared error = {} (regression)", General(error, 6)))?;
        say(&format!("Squared correlation coefficient = {} (regression)", General(fit, 6)))
    } else {
        let (percent, Score { correct, rows, .. }) = (General(score.percent_correct(), 6), score);
        say(&format!("Accuracy = {percent}% ({correct}/{rows}) (classification)"))
    }
}

fn write_header(model: &Model, out: &mut dyn Write) -> Result<()> {
    let labels: Vec<_> = model.classes().iter().map(ToString::to_string).collect();
    match labels[..] {
        [] => writeln!(out, "label normal outlier")?,
        _ => writeln!(out, "labels {}", labels.join(" "))?,
    }
    Ok(())
}

/// `svm-train` has a space before σ and `svm-predict` has none, and scripts may count on either.
pub(super) fn laplace_note(scale: f64, space: &str) -> String {
    format!(
        "Prob. model for test data: target value = predicted value + z,\n\
         z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={space}{}",
        General(scale, 6)
    )
}
