//! The lines that `svm-train` prints about a fit, worked out from the model.

use std::fmt::Write;

use anyhow::Result;
use mercer::internal::{Head, Regress};
use mercer::{LearnerKind, Model};
use mercer_io::libsvm::class_pairs;

use super::predict::laplace_note;
use super::problem::Problem;
use super::score;

/// One support vector of one function.
struct Term {
    beta: f64,
    /// Σ βᵢ k(xᵢ, x) at the vector itself.
    sum: f64,
    label: f64,
}

pub(super) fn describe(problem: &Problem, model: &Model, rows: &[u32]) -> Result<String> {
    let settings = problem.settings;
    let mut text = String::new();
    if let &Head::Regress(Regress { laplace_scale: Some(scale) }) = model.head() {
        writeln!(text, "{}", laplace_note(scale, " "))?;
    }
    // All pairs of classes are solved together, so there is one count for them all.
    writeln!(text, "*\noptimization finished, #iter = {}", model.report().iterations.unwrap_or(0))?;

    let functions = terms(problem, model)?;
    if !settings.classifies() {
        let rho = -model.intercepts()[0];
        return Ok(text + &function(problem, &functions[0], rho, rows.len(), true));
    }
    let classes = problem.by_class(rows);
    for ((terms, &rho), (i, j)) in
        functions.iter().zip(model.intercepts()).zip(class_pairs(classes.len()))
    {
        let one_c = settings.weight(classes[i].0) == settings.weight(classes[j].0);
        text += &function(problem, terms, rho, classes[i].1.len() + classes[j].1.len(), one_c);
    }
    writeln!(text, "Total nSV = {}", model.support_vectors().rows())?;
    Ok(text)
}

fn terms(problem: &Problem, model: &Model) -> Result<Vec<Vec<Term>>> {
    let (support, intercepts) = (model.support().unwrap_or_default(), model.intercepts());
    let mut uses = vec![Vec::new(); support.len()];
    for function in 0..intercepts.len() {
        model
            .coefficients()
            .row(function)
            .for_each(|vector, beta| uses[vector].push((function, beta)));
    }
    let mut functions: Vec<Vec<Term>> = intercepts.iter().map(|_| Vec::new()).collect();
    let mut uses = uses.into_iter();
    score::for_each_row(model, &problem.samples, support, |row, values| {
        for (function, beta) in uses.next().into_iter().flatten() {
            let sum = values[function] - intercepts[function];
            functions[function].push(Term { beta, sum, label: problem.labels[row] });
        }
        Ok(())
    })?;
    Ok(functions)
}

/// The lines about one function, which was fitted to `rows` rows.
fn function(problem: &Problem, terms: &[Term], rho: f64, rows: usize, one_c: bool) -> String {
    let settings = problem.settings;
    let total = |of: fn(&Term) -> f64| terms.iter().map(of).sum::<f64>();
    let (size, quadratic) =
        (total(|term| term.beta.abs()), total(|term| term.beta * term.sum) / 2.0);
    let fit = total(|term| term.beta * term.label);
    let bound = |term: &Term| match settings.learner {
        LearnerKind::Svc => settings.c * settings.weight(term.label as i32),
        LearnerKind::NuSvc => size / (settings.nu * rows as f64),
        LearnerKind::OneClass => 1.0,
        _ => settings.c,
    };
    let is_bounded = |term: &&Term| term.beta.abs() >= bound(term) * (1.0 - 1e-9);
    let first_bound = terms.first().map_or(settings.c, bound);
    let nu = Some(("nu", size / (first_bound * rows as f64))).filter(|_| one_c);
    // The equivalent parameter of the other formulation, and the minimised dual objective.
    let (equivalent, objective) = match settings.learner {
        LearnerKind::Svc => (nu, quadratic - size),
        LearnerKind::NuSvc => (Some(("C", first_bound)), quadratic),
        LearnerKind::Svr => (nu, quadratic + settings.epsilon * size - fit),
        LearnerKind::NuSvr => {
            // Free support vectors lie on the tube, and bounded ones outside it.
            let distance = |term: &Term| (term.label - term.sum + rho).abs();
            let free: Vec<f64> =
                terms.iter().filter(|term| !is_bounded(term)).map(distance).collect();
            let tube = match free.len() {
                0 => terms.iter().map(distance).reduce(f64::min).unwrap_or(0.0),
                count => free.iter().sum::<f64>() / count as f64,
            };
            (Some(("epsilon", tube)), quadratic - fit)
        }
        _ => (None, quadratic),
    };
    format!(
        "{}obj = {objective:.6}, rho = {rho:.6}\nnSV = {}, nBSV = {}\n",
        equivalent.map_or(String::new(), |(name, value)| format!("{name} = {value:.6}\n")),
        terms.len(),
        terms.iter().filter(is_bounded).count()
    )
}
