//! Any learner as one type, for programs that choose among them at run time.

use super::remote::Remote;
use super::{About, Fitted, KernelSource, Learn, Settings, Sharing, Training, constant};
use crate::context::Context;
use crate::evaluation::Splitting;
use crate::learner_kind::with_every_learner;
use crate::model::{Parameter, Parameters, Task};
use crate::{ClassWeights, Error, Folds, Kernel, Labels, LearnerKind, Metric, Model, Options};
use crate::{Result, Samples, Target, Threshold};

macro_rules! learners {
    ($($(#[$doc:meta])* $kind:ident $name:literal => $($module:ident::$builder:ident),+;)*) => {
        /// The learners as users build them.
        pub mod builders {
            $($(pub use crate::learner::$module::$builder;)+)*
        }
        use builders::*;

        /// Any of the learners, each of which converts into it.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Learner {
            $($(
                #[doc = concat!("See [`", stringify!($builder), "`].")]
                $builder($builder),
            )+)*
        }

        $($(
            impl From<$builder> for Learner {
                fn from(learner: $builder) -> Self {
                    Self::$builder(learner)
                }
            }

            impl $builder {
                /// The memory budget, time limit, seed and observer.
                pub fn options(mut self, options: Options) -> Self {
                    self.0.options = options;
                    self
                }
            }
        )+)*

        impl LearnerKind {
            /// The description of this kind's learner for each of its tasks.
            #[doc(hidden)]
            pub fn abouts(self) -> &'static [About] {
                match self {
                    $(Self::$kind => &[$($builder::ABOUT),+],)*
                }
            }
        }

        impl Learner {
            /// The learner of this kind for this task with its defaults, if there is one.
            fn with_defaults(kind: LearnerKind, task: Task) -> Option<Self> {
                $($(
                    if (kind, task) == (LearnerKind::$kind, $builder::ABOUT.task) {
                        let settings = Settings::with_own_kernel(&$builder::ABOUT);
                        return Some($builder(settings).into());
                    }
                )+)*
                None
            }

            pub(super) fn settings(&self) -> &Settings {
                match self {
                    $($(Self::$builder(learner) => &learner.0,)+)*
                }
            }

            pub(super) fn settings_mut(&mut self) -> &mut Settings {
                match self {
                    $($(Self::$builder(learner) => &mut learner.0,)+)*
                }
            }

            fn fit_checked(&self, data: &Training, context: &Context) -> Result<Fitted> {
                match self {
                    $($(Self::$builder(learner) => Learn::fit(learner, data, context),)+)*
                }
            }

            pub(super) fn sharing(&self) -> Option<Sharing> {
                match self {
                    $($(Self::$builder(learner) => learner.sharing(),)+)*
                }
            }
        }
    };
}
with_every_learner!(learners);

/// The learner of this `kind`, with `parameters` by their Python names. `classify` chooses among
/// its tasks, if it has several.
pub fn learner(
    kind: LearnerKind,
    kernel: Kernel,
    parameters: &Parameters,
    classify: bool,
    options: Options,
) -> Result<Learner> {
    let suited = kind.tasks().find(|&task| (task == Task::Classify) == classify);
    let learner = Learner::of_kind(kind, suited.unwrap_or(kind.abouts()[0].task))?;
    let learner = learner.with_kernel(kernel).with_options(options);
    parameters.iter().try_fold(learner, |so_far, (name, v)| so_far.with_parameter(name, v.clone()))
}

impl Learner {
    /// Learns `y` from the rows `x`, each counting as many times as its weight.
    pub fn fit(&self, x: impl Into<Samples>, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        self.fit_samples(x.into(), y, weights)
    }

    /// Not generic, so that it is compiled once.
    fn fit_samples(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        let context = Context::start(self.options()).with_deadline();
        self.settings().run(x, y, weights, &context, |data, context| {
            let fitted = context.in_time(self.fit_checked(data, context))?;
            fitted.map_or_else(|| constant::fit(data), Ok)?.into_model(data, context)
        })
    }

    /// Starts a kernel SVM from an earlier model of the same rows. Other learners start afresh.
    #[must_use]
    pub fn warm_start(mut self, earlier: &Model) -> Self {
        self.settings_mut().start = Some(earlier.clone());
        self
    }
}

#[doc(hidden)]
impl Learner {
    /// The learner of this kind for this task, with its defaults and the linear kernel.
    pub fn of_kind(kind: LearnerKind, task: Task) -> Result<Self> {
        Self::with_defaults(kind, task).ok_or_else(|| {
            Error::Unsupported(format!("{kind} cannot learn this target; choose another learner"))
        })
    }

    /// What the learner says of itself.
    pub fn about(&self) -> &'static About {
        self.settings().about
    }

    /// The kernel, which is the linear one if the learner takes no other.
    pub fn kernel(&self) -> &Kernel {
        &self.settings().kernel
    }

    /// Changes the kernel, if the learner takes one.
    #[must_use]
    pub fn with_kernel(mut self, kernel: Kernel) -> Self {
        if self.about().kernel == KernelSource::Given {
            self.settings_mut().kernel = kernel;
        }
        self
    }

    /// A parameter's value by its Python name: the one that was given, or else its default.
    pub fn parameter(&self, name: &str) -> Option<Parameter> {
        self.settings().get(name)
    }

    /// Whether the parameter was set, even if to its default.
    pub(crate) fn is_given(&self, name: &str) -> bool {
        self.settings().is_given(name)
    }

    /// Sets a parameter. A wrong name or type is refused here, and a value out of range by `fit`.
    pub fn with_parameter(mut self, name: &str, value: Parameter) -> Result<Self> {
        self.settings_mut().set(name, value).map(|()| self)
    }

    /// Gives a parameter its default again, if the learner has it.
    #[must_use]
    pub(crate) fn without_parameter(mut self, name: &str) -> Self {
        self.settings_mut().unset(name);
        self
    }

    /// The memory budget, time limit, seed and observer.
    pub(crate) fn options(&self) -> &Options {
        &self.settings().options
    }

    /// Replaces the options.
    #[must_use]
    pub fn with_options(mut self, options: Options) -> Self {
        self.settings_mut().options = options;
        self
    }

    /// Sets the metric and the splits of a learner that validates itself.
    #[must_use]
    pub fn with_validation(mut self, metric: Option<Metric>, folds: Option<Folds>) -> Self {
        (self.settings_mut().metric, self.settings_mut().folds) = (metric, folds);
        self
    }

    /// Makes a learner that validates itself keep each of these groups of rows whole.
    #[must_use]
    pub fn with_groups(self, groups: &Labels) -> Self {
        self.with_splitting(Splitting::grouped(groups))
    }

    /// Shuffled rows leave any groups that the learner was given.
    pub(crate) fn with_splitting(mut self, splitting: Splitting) -> Self {
        if splitting != Splitting::Shuffled {
            self.settings_mut().splitting = splitting;
        }
        self
    }

    /// Gives a learner that validates itself these folds, if there are any.
    pub(crate) fn with_folds(mut self, folds: Option<Folds>) -> Self {
        self.settings_mut().folds = folds.or(self.settings_mut().folds.take());
        self
    }

    /// Likewise for its threshold.
    #[must_use]
    pub fn with_threshold(mut self, threshold: Option<Threshold>) -> Self {
        self.settings_mut().threshold = threshold.or(self.settings().threshold);
        self
    }

    pub(crate) fn class_weights_mut(&mut self) -> &mut ClassWeights {
        &mut self.settings_mut().class_weights
    }

    /// Makes a landmark fit take the rows that it is given as the landmarks, and train on others.
    #[must_use]
    pub fn with_remote(mut self, remote: Remote) -> Self {
        self.settings_mut().remote = Some(remote);
        self
    }
}
