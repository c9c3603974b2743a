//! What a model predicts for the rows that are explained, and which class comes second.

use std::collections::BTreeMap;

use super::Explanation;
use super::choice::Choice;
use crate::model::Vote;
use crate::{Matrix, Model, Result, Samples};

pub(super) struct Predictions<'a> {
    model: &'a Model,
    /// The position of each row's label. There are none if the model predicts numbers.
    winners: Vec<u32>,
    probabilities: Option<Matrix>,
}

impl<'a> Predictions<'a> {
    pub(super) fn new(model: &'a Model, x: &Samples) -> Result<Self> {
        let has_labels = !model.head().labels().is_empty();
        Ok(Self {
            model,
            winners: if has_labels { model.predict_indices(x)? } else { Vec::new() },
            probabilities: model.has_probabilities().then(|| model.probabilities(x)).transpose()?,
        })
    }

    /// The rows of `x` under the value that is to be explained for each: the one that was `asked`
    /// for, or else its winner against its runner-up. `plain` is the model without its posterior.
    pub(super) fn rows_by_choice(
        &self,
        plain: &Model,
        x: &Samples,
        asked: Option<Choice>,
    ) -> Result<BTreeMap<Choice, Vec<u32>>> {
        let (mut rows, mut numbers) = (BTreeMap::<Choice, Vec<u32>>::new(), 0u32..);
        plain.for_each_batch(x, &mut |batch| {
            for (values, row) in batch.chunks(plain.intercepts().len()).zip(&mut numbers) {
                let best_two =
                    || Some(self.best_two(plain.head().as_vote()?, row as usize, values));
                if let Some(choice) = asked.or_else(best_two) {
                    rows.entry(choice).or_default().push(row);
                }
            }
        })?;
        Ok(rows)
    }

    /// The runner-up is by probability if there is one, and otherwise by the decision `values`.
    fn best_two(&self, vote: &Vote, row: usize, values: &[f64]) -> Choice {
        let winner = self.winners[row] as usize;
        let all_but = |class: usize| (0..vote.classes.len()).filter(move |&other| other != class);
        let standing = |class: usize| {
            if let Some(all) = &self.probabilities {
                return (0, all.row(row).get(class));
            }
            let beats = |&other: &usize| {
                let lead = vote.lead(values, class, other);
                lead > 0.0 || (lead == 0.0 && class > other)
            };
            (all_but(class).filter(beats).count(), vote.lead(values, class, winner))
        };
        let others = all_but(winner).map(|class| (standing(class), class));
        let second = others.max_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Choice::Pair(winner, second.map_or(0, |(_, class)| class))
    }

    /// Adds the prediction for `row` to its explanation, if that is a label.
    pub(super) fn describe(&self, row: usize, choice: Choice, explanation: &mut Explanation) {
        let Some(winner) = self.winners.get(row).map(|&winner| winner as usize) else { return };
        explanation.cutoff = choice.cutoff(self.model);
        explanation.prediction = Some(self.model.head().labels()[winner].clone());
        explanation.probability = self.probabilities.as_ref().map(|all| all.row(row).get(winner));
    }
}
