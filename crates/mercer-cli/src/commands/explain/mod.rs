//! `mercer explain`

mod json;
mod neighbours;
mod prose;

use anyhow::{Result, bail};
use mercer::internal::{BasisKind, Random};
use mercer::{Error, Explainer, Explanation, Label, Model, Samples};

use crate::failure::usage;
use crate::input::{Input, InputArgs, Labelled};
use crate::model::{AskedThreshold, ModelArg, two_classes};
use crate::output;
use crate::session::Session;

/// The rows of the data in the background of a model that keeps no training rows.
const BACKGROUND_ROWS: u32 = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// The row to explain, counted from 1 [default: summarise many rows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    row: Option<u32>,
    /// Without --row, how many random rows to summarise
    #[arg(long, value_name = "N", default_value_t = 200, conflicts_with = "row")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// The background for Shapley values: this many random rows of the data [default: 100 support
    /// vectors]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    background: Option<u32>,
    /// Explain class A against class B [default: the winner against the runner-up]
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    classes: Option<String>,
    /// Which of a model's several targets or components to explain, counted from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    output_number: Option<u32>,
    /// How many columns, training rows, words and n-grams to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    threshold: AskedThreshold,
    #[command(flatten)]
    input: InputArgs,
}

/// What matters over many rows.
struct Overview {
    rows: usize,
    exact: bool,
    importance: Vec<(String, f64)>,
    monomials: Vec<(String, f64)>,
    words: Vec<(String, f64)>,
    /// The class that a positive contribution favours, if that is the same in every row.
    class: Option<Label>,
    tuples: Vec<(String, f64)>,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let model = args.threshold.load(&args.model)?;
    let batch = Input::open(&model, &args.input, Labelled::No, session)?.read_all()?;
    let x = &batch.samples;
    if x.rows() == 0 {
        bail!("there are no rows to explain");
    }
    let explainer = args.explainer(&model, x, session)?;
    let Some(row) = args.row else {
        let overview = overview(explainer, &drawn(x, args.sample, session.seed), args.top)?;
        return match session.json {
            true => output::print_json(&json::overview(&overview)),
            false => output::print(prose::overview(&overview, args.top)),
        };
    };
    let explainer = explainer.examples(args.top).neighbours(args.top);
    let explanation = explainer.explain(x.select(&[batch.find_row(row)? as u32]))?.remove(0);
    match session.json {
        true => output::print_json(&json::row(row, &explanation)),
        false => output::print(prose::row(row, &explanation, &model, args.top)),
    }
}

impl Args {
    fn explainer(&self, model: &Model, x: &Samples, session: &Session) -> Result<Explainer> {
        let mut explainer = model.explainer().options(session.options(false));
        let needs_rows = model.basis_kind() == BasisKind::Weights && x.rows() > 1;
        if let Some(count) = self.background.or(needs_rows.then_some(BACKGROUND_ROWS)) {
            explainer = explainer.background(drawn(x, count, session.seed.wrapping_add(1)));
        }
        if let Some(pair) = &self.classes {
            let [class, against] = two_classes(pair, model)?;
            explainer = explainer.classes(class.as_str(), against.as_str());
        }
        let targets = if model.classes().is_empty() { model.intercepts().len() } else { 0 };
        match self.output_number.map(|number| number as usize) {
            Some(number) if number <= targets => Ok(explainer.target(number - 1)),
            None if targets <= 1 => Ok(explainer),
            _ if targets == 0 => {
                Err(usage("--output-number is for several targets or components; leave it out"))
            }
            _ => Err(usage(format!(
                "choose a target or component to explain with --output-number, from 1 to {targets}"
            ))),
        }
    }
}

fn overview(explainer: Explainer, x: &Samples, top: usize) -> Result<Overview> {
    let explainer = explainer.for_many_rows();
    let explanations = explainer.explain(x)?;
    // Most models have no such weights, or have them only for a chosen pair of classes.
    let if_any = |weights: mercer::Result<Vec<_>>| match weights {
        Err(Error::Unsupported(_) | Error::TooLarge(_) | Error::Parameter { .. }) => Ok(Vec::new()),
        other => other,
    };
    let mut tuples = if_any(explainer.tuple_weights())?;
    tuples.truncate(top);
    let mut words = Explanation::word_importance(&explanations);
    words.truncate(top);
    let is_common =
        |class: &Label| explanations.iter().all(|each| each.class.as_ref() == Some(class));
    Ok(Overview {
        rows: x.rows(),
        exact: explanations.iter().all(|explanation| explanation.exact),
        importance: Explanation::importance(&explanations),
        monomials: if_any(explainer.monomial_weights())?,
        words,
        class: explanations[0].class.clone().filter(is_common),
        tuples,
    })
}

/// Up to `count` of the rows of `x`, at random.
fn drawn(x: &Samples, count: u32, seed: u64) -> Samples {
    let mut rows = Vec::from_iter(0..x.rows() as u32);
    Random::new(seed).shuffle(&mut rows);
    rows.truncate(count as usize);
    rows.sort_unstable();
    x.select(&rows)
}
