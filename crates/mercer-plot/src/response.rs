//! What a model says about a row, as the numbers that a reader cares about.

use mercer::{Result, Samples};

use crate::shown::random_rows;
use crate::subject::Subject;

/// The multiplications that probing a model with changed rows may take: a few seconds' worth.
const BUDGET: f64 = 1e10;
const FEWEST_ROWS: usize = 30;

pub(crate) enum Response {
    /// The target of a regression.
    Prediction,
    /// The probability of each of these classes.
    Probabilities(Vec<usize>),
    /// The decision value for the second of two classes, against the first.
    Lead([usize; 2]),
    /// Every decision value.
    Functions,
}

impl Response {
    /// Probabilities where the model has them, of the two classes that the user named or else of all.
    pub(crate) fn of(subject: &Subject) -> Self {
        match (subject.model.has_probabilities(), subject.names.len(), subject.pair) {
            (_, 0, _) => Self::Prediction,
            (true, 2, _) => Self::Probabilities(vec![1]),
            (true, count, pair) => {
                Self::Probabilities(pair.map_or((0..count).collect(), Vec::from))
            }
            (false, ..) => Self::Lead(subject.pair()),
        }
    }

    pub(crate) fn title(&self, subject: &Subject) -> String {
        let names = &subject.names;
        match self {
            Self::Prediction => format!("predicted {}", subject.target_name()),
            Self::Probabilities(classes) => match classes[..] {
                [only] => format!("probability of {}", names[only]),
                _ => "probability of each class".into(),
            },
            Self::Lead([low, high]) => {
                format!("score for {} against {}", names[*high], names[*low])
            }
            Self::Functions => "decision values".into(),
        }
    }

    /// One or more numbers for each of the prepared `rows` in turn.
    pub(crate) fn on(&self, subject: &Subject, rows: &Samples) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Prediction | Self::Functions => subject.bare.decision_values(rows)?.to_vec(),
            Self::Lead(pair) => subject.scores(rows, *pair)?,
            Self::Probabilities(classes) => {
                let all = subject.bare.probabilities(rows)?;
                let chosen = |row| classes.iter().map(move |&class| (row, class));
                (0..all.rows())
                    .flat_map(chosen)
                    .map(|(row, class)| all.row(row).get(class))
                    .collect()
            }
        })
    }
}

impl Subject {
    /// Up to `most` rows in random order, as many as there is time to predict `times` over.
    pub(crate) fn rows_to_probe(&self, times: usize, most: usize) -> Vec<u32> {
        let affordable = BUDGET / self.cost_of_a_row() / times as f64;
        random_rows(self.samples.rows(), (affordable as usize).clamp(FEWEST_ROWS, most), self.seed)
    }

    /// About how many multiplications a prediction takes.
    pub(crate) fn cost_of_a_row(&self) -> f64 {
        let basis = self.model.support_vectors();
        basis.rows().max(1) as f64 * (basis.numbers().columns() + 20) as f64
    }
}
