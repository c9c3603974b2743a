//! What a learner says of itself.

use super::{Search, SearchRange, Spec};
use crate::model::Task;
use crate::{LearnerKind, Model};

/// One learner, for one task. No field has a default, so a new learner cannot pass for another.
#[derive(Debug, PartialEq)]
pub struct About {
    /// Its kind, and with that its name. A kind may have a learner for each of several tasks.
    pub kind: LearnerKind,
    /// What it learns.
    pub task: Task,
    /// Where its kernel comes from.
    pub kernel: KernelSource,
    /// What the rows of its expansion are, unless it is fitted on landmarks.
    pub basis: BasisKind,
    /// Whether it is a classifier whose margin lies at the decision values ±1.
    pub has_margin: bool,
    /// Whether every model of it has probabilities, with no parameter to ask for them.
    pub always_has_probabilities: bool,
    /// Whether it can predict several targets at once.
    pub takes_several_targets: bool,
    /// Whether it fits a function to each pair of classes, so that very many classes are too slow.
    pub fits_pairs: bool,
    /// Its parameters.
    pub parameters: &'static [Spec],
}

/// Where a learner's kernel comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelSource {
    /// The user gives any kernel.
    Given,
    /// It is the linear one, and the learner keeps a weight for each column of numbers.
    Linear,
    /// The learner finds it from the data.
    Learned,
}

/// What the rows xᵢ of a model's expansion are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BasisKind {
    /// The training rows that the fit found it needs.
    SupportVectors,
    /// All the training rows, or nearly all.
    TrainingRows,
    /// Training rows that were drawn before the fit.
    Landmarks,
    /// The weight vectors of a linear learner.
    Weights,
}

impl About {
    /// The parameter with this Python name.
    pub fn parameter(&self, name: &str) -> Option<&'static Spec> {
        self.parameters.iter().find(|spec| spec.name == name)
    }

    /// The parameter that an automatic search varies, and how.
    pub fn strength(&self) -> Option<(&'static Spec, &'static SearchRange)> {
        self.parameters.iter().find_map(|spec| match &spec.search {
            Search::Automatic(range) => Some((spec, range)),
            Search::Never | Search::Listed => None,
        })
    }
}

impl LearnerKind {
    /// The description of this kind's learner for `task`, if it has one.
    #[doc(hidden)]
    pub fn about(self, task: Task) -> Option<&'static About> {
        self.abouts().iter().find(|about| about.task == task)
    }

    /// What this kind can learn.
    #[doc(hidden)]
    pub fn tasks(self) -> impl Iterator<Item = Task> {
        self.abouts().iter().map(|about| about.task)
    }

    /// The parameter with this Python name, if this kind has it for any task.
    #[doc(hidden)]
    pub fn parameter(self, name: &str) -> Option<&'static Spec> {
        self.abouts().iter().find_map(|about| about.parameter(name))
    }
}

#[doc(hidden)]
impl Model {
    /// What its [support vectors](Model::support_vectors) are.
    pub fn basis_kind(&self) -> BasisKind {
        // A kind's learners agree on this, whatever their task.
        if self.is_approximate() { BasisKind::Landmarks } else { self.learner().abouts()[0].basis }
    }

    /// Whether it is a classifier whose margin lies at the decision values ±1.
    pub fn has_margin(&self) -> bool {
        self.learner().about(self.task()).is_some_and(|about| about.has_margin)
    }
}
