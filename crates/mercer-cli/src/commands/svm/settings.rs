//! The flags of `mercer svm-train`.

use anyhow::{Result, bail};
use mercer::internal::ClassicKernel;
use mercer::{LearnerKind, Options};
use mercer_io::libsvm::SVM_TYPES;

use super::flags::{Flags, whole_part};
use crate::session::Session;

/// The flags, with LIBSVM's defaults.
pub(super) struct Settings {
    pub(super) learner: LearnerKind,
    kernel_type: i32,
    degree: i32,
    gamma: f64,
    coef0: f64,
    pub(super) c: f64,
    pub(super) nu: f64,
    pub(super) epsilon: f64,
    pub(super) tol: f64,
    pub(super) probability: bool,
    pub(super) weights: Vec<(i32, f64)>,
    pub(super) options: Options,
    pub(super) folds: Option<usize>,
    pub(super) quiet: bool,
}

impl Settings {
    pub(super) fn read(flags: &mut Flags, session: &Session) -> Result<Self> {
        let mut settings = Self {
            learner: LearnerKind::Svc,
            kernel_type: 2,
            degree: 3,
            gamma: 0.0,
            coef0: 0.0,
            c: 1.0,
            nu: 0.5,
            epsilon: 0.1,
            tol: 1e-3,
            probability: false,
            weights: Vec::new(),
            options: Options::new(),
            folds: None,
            quiet: session.quiet,
        };
        let mut memory = session.memory;
        while let Some(flag) = flags.next() {
            match flag.as_str() {
                "-s" => {
                    settings.learner = SVM_TYPES[flags.integer("from 0 to 4", 0..=4)? as usize].0
                }
                "-t" => settings.kernel_type = flags.integer("from 0 to 4", 0..=4)?,
                "-d" => settings.degree = flags.integer("a whole number", ..)?,
                "-g" => settings.gamma = flags.number()?,
                "-r" => settings.coef0 = flags.number()?,
                "-c" => settings.c = flags.value("a number", |c: &f64| !c.is_nan())?,
                "-n" => settings.nu = flags.number()?,
                "-p" => settings.epsilon = flags.number()?,
                "-m" => memory = Some((flags.positive()? * f64::from(1 << 20)) as usize),
                "-e" => settings.tol = flags.positive()?,
                "-h" => _ = flags.switch()?,
                "-b" => settings.probability = flags.switch()?,
                "-v" => settings.folds = Some(flags.integer("2 or more", 2..)? as usize),
                "-q" => settings.quiet = true,
                other => match other.strip_prefix("-w").and_then(whole_part) {
                    Some(label) => settings.weights.push((label, flags.number()?)),
                    None => return Err(flags.unknown()),
                },
            }
        }
        settings.check()?;
        settings.options = Session { memory, quiet: settings.quiet, ..*session }.options(false);
        Ok(settings)
    }

    /// As in LIBSVM, a value is checked only if the chosen SVM and kernel use it.
    fn check(&self) -> Result<()> {
        use LearnerKind::{NuSvc, NuSvr, OneClass, Svc, Svr};
        let Self { learner, kernel_type, degree, gamma, c, nu, epsilon, .. } = *self;
        if kernel_type == 1 && degree < 0 {
            bail!("-d must be 0 or more, not {degree}");
        }
        if (1..=3).contains(&kernel_type) && gamma < 0.0 {
            bail!("-g must be 0 or more, not {gamma}");
        }
        if matches!(learner, Svc | Svr | NuSvr) && c <= 0.0 {
            bail!("-c must be above 0, not {c}");
        }
        if matches!(learner, NuSvc | OneClass | NuSvr) && !(nu > 0.0 && nu <= 1.0) {
            bail!("-n must be above 0 and at most 1, not {nu}");
        }
        if learner == Svr && epsilon < 0.0 {
            bail!("-p must be 0 or more, not {epsilon}");
        }
        match self.weights.iter().find(|weight| learner == Svc && weight.1 < 0.0) {
            Some((label, weight)) => bail!("-w{label} must be 0 or more, not {weight}"),
            None => Ok(()),
        }
    }

    pub(super) fn classifies(&self) -> bool {
        matches!(self.learner, LearnerKind::Svc | LearnerKind::NuSvc)
    }

    pub(super) fn regresses(&self) -> bool {
        matches!(self.learner, LearnerKind::Svr | LearnerKind::NuSvr)
    }

    /// What C is multiplied by for the class `label`.
    pub(super) fn weight(&self, label: i32) -> f64 {
        let applies = |weight: &&(i32, f64)| weight.0 == label && self.learner == LearnerKind::Svc;
        self.weights.iter().filter(applies).map(|weight| weight.1).product()
    }

    pub(super) fn kernel(&self, largest_index: usize) -> ClassicKernel {
        let (degree, coef0) = (self.degree.unsigned_abs(), self.coef0);
        let by_default = self.gamma == 0.0 && largest_index > 0;
        let gamma = if by_default { 1.0 / largest_index as f64 } else { self.gamma };
        match self.kernel_type {
            0 => ClassicKernel::Linear,
            1 => ClassicKernel::Polynomial { degree, gamma, coef0 },
            2 => ClassicKernel::Rbf { gamma },
            3 => ClassicKernel::Sigmoid { gamma, coef0 },
            _ => ClassicKernel::Precomputed,
        }
    }
}
