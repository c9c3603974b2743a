//! What a learner says of itself.

use super::{Search, SearchRange, Spec};
use crate::LearnerKind;
use crate::model::Task;

/// One learner, for one task. No field has a default, so a new learner cannot pass for another.
#[derive(Debug, PartialEq)]
pub struct About {
    /// Its kind, and with that its name. A kind may have a learner for each of several tasks.
    pub kind: LearnerKind,
    /// What it learns.
    pub task: Task,
    /// Where its kernel comes from.
    pub kernel: KernelSource,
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
