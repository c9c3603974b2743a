//! `mercer svm-train`

use std::path::PathBuf;

use anyhow::{Result, bail};
use mercer_io::libsvm::{General, LibsvmModel};

use super::flags::Flags;
use super::problem::{Fitted, Problem};
use super::score::{self, Score};
use super::settings::Settings;
use super::{Args, Labels, Rows, folds, log};
use crate::files::check_output;
use crate::output;
use crate::session::Session;

const USAGE: &str = "\
Usage: svm-train [options] training_set_file [model_file]
options:
-s type    : 0 C-SVC (default), 1 nu-SVC, 2 one-class SVM, 3 epsilon-SVR, 4 nu-SVR
-t kernel  : 0 linear, 1 polynomial, 2 RBF (default), 3 sigmoid, 4 precomputed
-d degree  : of the polynomial kernel (default 3)
-g gamma   : of the polynomial, RBF and sigmoid kernels (default 1 / the largest index)
-r coef0   : of the polynomial and sigmoid kernels (default 0)
-c cost    : C of C-SVC, epsilon-SVR and nu-SVR (default 1)
-n nu      : of nu-SVC, one-class SVM and nu-SVR (default 0.5)
-p epsilon : half the width of epsilon-SVR's tube (default 0.1)
-m size    : MB of kernel values to keep (default a quarter of the machine's memory)
-e tol     : the violation at which the solver stops (default 0.001)
-h 0|1     : accepted and ignored, as the solver decides when to shrink
-b 0|1     : also learn probabilities (default 0)
-wi weight : multiplies C for the class with label i, in C-SVC
-v n       : report n-fold cross-validation, and write no model
-q         : print nothing but the result of -v
";

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let Some(mut flags) = Flags::new(args, USAGE)? else { return Ok(()) };
    let settings = Settings::read(&mut flags, session)?;
    let files = flags.files(1, 2)?;
    let model_path = files.get(1).cloned().unwrap_or_else(|| {
        let mut name = files[0].file_name().unwrap_or_default().to_owned();
        name.push(".model");
        PathBuf::from(name)
    });
    let mut reader = Rows::open(&files[0], Labels::Required)?;
    if settings.folds.is_none() {
        // LIBSVM's exit status is 1, not that of wrong usage.
        check_output(&model_path, [files[0].as_path()])
            .map_err(|error| anyhow::anyhow!("{error}"))?;
    }
    let problem = Problem::new(
        Rows::new(reader.read_all()?, Labels::Required)?,
        reader.name(),
        &settings,
        session,
    )?;
    if let Some(count) = settings.folds {
        return cross_validate(&problem, count, session);
    }
    let file = match fit(&problem, &problem.all_rows(), session)? {
        Fitted::Model(model) => LibsvmModel::from_literal_model(&model)?,
        Fitted::OneLabel(label) => {
            LibsvmModel::of_one_label(settings.learner, problem.kernel, label)?
        }
    };
    output::write(Some(&model_path), |out| Ok(write!(out, "{file}")?))
}

/// Fits `rows`, and prints what LIBSVM would.
fn fit(problem: &Problem, rows: &[u32], session: &Session) -> Result<Fitted> {
    let fitted = problem.fit(rows)?;
    match &fitted {
        Fitted::OneLabel(label) => session.warn(format_args!(
            "every training row has the label {label}, so that is all the model will predict"
        )),
        Fitted::Model(model) => {
            if let Some(advice) = model.report().status.advice() {
                session.warn(advice);
            }
            if !problem.settings.quiet {
                // The model has to be written whether or not anybody reads the log.
                let _ = output::print(log::describe(problem, model, rows)?);
            }
        }
    }
    Ok(fitted)
}

fn cross_validate(problem: &Problem, asked: usize, session: &Session) -> Result<()> {
    let (all, settings) = (problem.all_rows(), problem.settings);
    if all.len() < 2 {
        bail!("-v needs two or more rows");
    }
    let count = asked.min(all.len());
    if count < asked {
        session.warn(format_args!("there are only {count} rows, so each is left out in turn"));
    }
    let groups = match settings.classifies() && count < all.len() {
        true => problem.by_class(&all).into_iter().map(|class| class.1).collect(),
        false => vec![all],
    };
    let (folds, mut score) = (folds::draw(groups, count), Score::default());
    for (index, held_out) in folds.iter().enumerate().filter(|fold| !fold.1.is_empty()) {
        let rest = [folds[..index].concat(), folds[index + 1..].concat()].concat();
        if rest.is_empty() {
            bail!("-v leaves a fold with nothing to train on, as every class has only one row");
        }
        match fit(problem, &rest, session)? {
            Fitted::OneLabel(label) => {
                held_out
                    .iter()
                    .for_each(|&row| score.add(label.into(), problem.labels[row as usize]));
            }
            Fitted::Model(model) => {
                score::for_each_row(&model, &problem.samples, held_out, |row, values| {
                    score.add(score::prediction(&model, values)?.0, problem.labels[row]);
                    Ok(())
                })?;
            }
        }
    }
    output::print(match settings.regresses() {
        true => format!(
            "Cross Validation Mean squared error = {}\n\
             Cross Validation Squared correlation coefficient = {}\n",
            General(score.mean_squared_error(), 6),
            General(score.squared_correlation(), 6)
        ),
        false => format!("Cross Validation Accuracy = {}%\n", General(score.percent_correct(), 6)),
    })
}
