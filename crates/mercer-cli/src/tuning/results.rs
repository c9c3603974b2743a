//! What a search found, as a table or as JSON.

use mercer::{Metric, Scores};
use mercer_plot::{Picture, Trial};
use serde_json::{Value, json};

use super::{Height, shown};
use crate::text::{aligned, rounded};

/// A grid with more columns than this is too wide to read, and is shown as a ranking.
const MOST_COLUMNS: usize = 12;
const RANKS_SHOWN: usize = 20;

/// A value for each of the parameters that are searched.
pub(crate) type Settings = Vec<f64>;

pub(crate) struct Candidate {
    pub(crate) settings: Settings,
    pub(crate) scores: mercer::Result<Scores>,
}

pub(crate) struct Results {
    pub(crate) names: Vec<String>,
    pub(crate) metric: Metric,
    pub(crate) candidates: Vec<Candidate>,
}

impl Candidate {
    pub(crate) fn height(&self, metric: Metric) -> Height {
        let scores = self.scores.as_ref().ok().filter(|scores| !scores.mean().is_nan())?;
        let mean = if metric.higher_is_better() { scores.mean() } else { -scores.mean() };
        // Means that differ by rounding alone are a tie.
        Some((f64::from(mean as f32), scores.deviation() / (scores.folds().len() as f64).sqrt()))
    }

    pub(crate) fn mean(&self) -> f64 {
        self.scores.as_ref().map_or(f64::NAN, Scores::mean)
    }
}

impl Results {
    /// The candidates that have a score, the best first.
    pub(crate) fn ranked(&self) -> Vec<&Candidate> {
        let mut scored: Vec<_> =
            self.candidates.iter().filter_map(|c| Some((c.height(self.metric)?.0, c))).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The values that were tried for the parameter `at`, in order.
    pub(crate) fn values(&self, at: usize) -> Vec<f64> {
        let mut values: Vec<_> =
            self.candidates.iter().map(|candidate| candidate.settings[at]).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        values
    }

    pub(crate) fn find(&self, settings: &[f64]) -> Option<&Candidate> {
        self.candidates.iter().find(|candidate| candidate.settings == settings)
    }

    /// "C = 2, gamma = 0.5"
    pub(crate) fn spelled(&self, settings: &[f64]) -> String {
        let each =
            self.names.iter().zip(settings).map(|(name, &v)| format!("{name} = {}", rounded(v, 6)));
        each.collect::<Vec<_>>().join(", ")
    }

    /// The mean scores, with a star on that of `best`.
    pub(crate) fn table(&self, best: &Candidate) -> String {
        let cell = |candidate: &Candidate| {
            let star = if candidate.settings == best.settings { "*" } else { "" };
            format!("{star}{}", shown(self.metric, candidate.mean()))
        };
        if let [down, across] = &self.names[..]
            && self.values(1).len() <= MOST_COLUMNS
        {
            let columns = self.values(1);
            let line = |head: String, cell: &dyn Fn(f64) -> String| {
                [head].into_iter().chain(columns.iter().map(|&v| cell(v))).collect()
            };
            let mut lines: Vec<Vec<String>> =
                vec![line(format!("{down} \\ {across}"), &|value| rounded(value, 3))];
            for row in self.values(0) {
                lines.push(line(rounded(row, 4), &|column| {
                    self.find(&[row, column]).map(cell).unwrap_or_default()
                }));
            }
            return aligned(&lines, 0);
        }
        let listed: Vec<_> = match self.names.len() {
            1 => self.values(0).into_iter().filter_map(|value| self.find(&[value])).collect(),
            _ => self.ranked().into_iter().take(RANKS_SHOWN).collect(),
        };
        let line = |candidate: &Candidate| {
            candidate.settings.iter().map(|&v| rounded(v, 4)).chain([cell(candidate)]).collect()
        };
        let header = self.names.iter().cloned().chain([self.metric.to_string()]).collect();
        aligned(&[header].into_iter().chain(listed.into_iter().map(line)).collect::<Vec<_>>(), 0)
    }

    pub(crate) fn picture(&self) -> mercer::Result<Picture> {
        let trial = |candidate: &Candidate| {
            let values = candidate.settings.iter().map(|&value| rounded(value, 4));
            Trial {
                settings: self.names.iter().cloned().zip(values).collect(),
                score: candidate.mean(),
            }
        };
        let trials: Vec<_> = self.candidates.iter().map(trial).collect();
        mercer_plot::search(&trials, &self.metric.to_string(), self.metric.higher_is_better())
    }

    pub(crate) fn json(&self, candidate: &Candidate) -> Value {
        // JSON has no infinity.
        let number =
            |value: f64| if value.is_finite() { json!(value) } else { json!(value.to_string()) };
        let settings =
            self.names.iter().cloned().zip(candidate.settings.iter().map(|&value| number(value)));
        let parameters: Value = settings.collect();
        match &candidate.scores {
            Ok(scores) => json!({
                "parameters": parameters,
                "score": scores.mean(),
                "deviation": scores.deviation(),
                "fold_scores": scores.folds(),
                "status": scores.status().name(),
            }),
            Err(error) => {
                json!({ "parameters": parameters, "score": null, "error": error.to_string() })
            }
        }
    }
}
