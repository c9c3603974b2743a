//! Builds a learner from parameters by their Python names, for the command line and for Python.

use super::{ClassWeights, Learner, LearnerKind};
use super::{
    LinearSvc, LinearSvr, NuSvc, NuSvr, OneClass, Perceptron, Ridge, RidgeClassifier, Svc, Svr,
};
use crate::model::Parameter::{self, Choice, Count, Flag, Number, PerClass};
use crate::model::Parameters;
use crate::{Error, Kernel, Options, Result};

/// The learner of this `kind`. `classify` chooses between ridge's two.
pub fn learner(
    kind: LearnerKind,
    kernel: Kernel,
    parameters: &Parameters,
    classify: bool,
    options: Options,
) -> Result<Learner> {
    let learner: Learner = match kind {
        LearnerKind::Svc => Svc::new(kernel).options(options).into(),
        LearnerKind::NuSvc => NuSvc::new(kernel).options(options).into(),
        LearnerKind::Svr => Svr::new(kernel).options(options).into(),
        LearnerKind::NuSvr => NuSvr::new(kernel).options(options).into(),
        LearnerKind::OneClass => OneClass::new(kernel).options(options).into(),
        LearnerKind::Ridge if classify => RidgeClassifier::new(kernel).options(options).into(),
        LearnerKind::Ridge => Ridge::new(kernel).options(options).into(),
        LearnerKind::Perceptron => Perceptron::new(kernel).options(options).into(),
        LearnerKind::LinearSvc => LinearSvc::new().options(options).into(),
        LearnerKind::LinearSvr => LinearSvr::new().options(options).into(),
    };
    parameters.iter().try_fold(learner, |learner, (name, value)| {
        set(learner, name, value)?.ok_or_else(|| {
            Error::Unsupported(format!(
                "{kind} takes no parameter {name} with the value {value:?}; leave it out"
            ))
        })
    })
}

/// The learner with one parameter set, or `None` if it has no such parameter of that type.
fn set(learner: Learner, name: &str, value: &Parameter) -> Result<Option<Learner>> {
    /// Calls the setter on whichever of the listed learners this is.
    macro_rules! on {
        ($($variant:ident)|* => $setter:ident($value:expr)) => {
            match learner {
                $(Learner::$variant(learner) => Some(learner.$setter($value).into()),)*
                #[allow(unreachable_patterns, reason = "some parameters belong to every learner")]
                _ => None,
            }
        };
    }
    let value = match (name, value) {
        ("C" | "nu" | "epsilon" | "alpha" | "tol", &Count(whole)) => &Number(whole as f64),
        _ => value,
    };
    Ok(match (name, value) {
        ("C", &Number(c)) => on!(Svc | Svr | NuSvr | LinearSvc | LinearSvr => c(c)),
        ("nu", &Number(nu)) => on!(NuSvc | NuSvr | OneClass => nu(nu)),
        ("epsilon", &Number(epsilon)) => on!(Svr | LinearSvr => epsilon(epsilon)),
        ("alpha", &Number(alpha)) => on!(Ridge | RidgeClassifier => alpha(alpha)),
        ("alpha", PerClass(alphas)) => on!(Ridge => alphas(alphas)),
        ("tol", &Number(tol)) => on!(
            Svc | NuSvc | Svr | NuSvr | OneClass | Ridge | RidgeClassifier | LinearSvc | LinearSvr
            => tol(tol)
        ),
        ("max_iter", &Count(limit)) => on!(
            Svc | NuSvc | Svr | NuSvr | OneClass | Ridge | RidgeClassifier | Perceptron | LinearSvc
            | LinearSvr => max_iter(limit)
        ),
        ("landmarks", &Count(count)) => {
            let count = usize::try_from(count).unwrap_or(usize::MAX);
            on!(Svc | Svr | OneClass | Ridge | RidgeClassifier => landmarks(count))
        }
        ("class_weight", value) => {
            let weights = class_weights(value)?;
            on!(Svc | NuSvc | RidgeClassifier | Perceptron | LinearSvc => class_weights(weights))
        }
        ("fit_intercept", &Flag(on)) => {
            on!(Ridge | RidgeClassifier | Perceptron | LinearSvc | LinearSvr => fit_intercept(on))
        }
        ("average", &Flag(on)) => on!(Perceptron => average(on)),
        ("shuffle", &Flag(on)) => on!(Perceptron => shuffle(on)),
        ("intercept_scaling", &Number(s)) => on!(LinearSvc | LinearSvr => intercept_scaling(s)),
        ("dual", &Flag(on)) => on!(LinearSvc | LinearSvr => dual(on)),
        ("dual", Choice(choice)) if choice == "auto" => Some(learner),
        ("probability", Flag(false)) => Some(learner),
        ("probability", Flag(true)) => {
            on!(Svc | NuSvc | Svr | NuSvr | OneClass => probability(true))
        }
        ("loss", Choice(choice)) => {
            let losses = match learner {
                Learner::LinearSvr(_) => ["epsilon_insensitive", "squared_epsilon_insensitive"],
                _ => ["hinge", "squared_hinge"],
            };
            let squared = is_second("loss", choice, losses)?;
            on!(LinearSvc | LinearSvr => squared_loss(squared))
        }
        ("penalty", Choice(choice)) => {
            on!(LinearSvc => l1_penalty(is_second("penalty", choice, ["l2", "l1"])?))
        }
        ("multi_class", Choice(choice)) => {
            let jointly = is_second("multi_class", choice, ["ovr", "crammer_singer"])?;
            on!(LinearSvc => crammer_singer(jointly))
        }
        _ => None,
    })
}

fn is_second(name: &'static str, choice: &str, [first, second]: [&str; 2]) -> Result<bool> {
    let known = choice == first || choice == second;
    let unknown = || Error::parameter(name, &format!("{first} or {second}"), format!("{choice:?}"));
    known.then_some(choice == second).ok_or_else(unknown)
}

fn class_weights(value: &Parameter) -> Result<ClassWeights> {
    match value {
        Choice(rule) if rule == "balanced" => Ok(ClassWeights::Balanced),
        PerClass(weights) => Ok(ClassWeights::InOrder(weights.clone())),
        other => Err(Error::parameter(
            "class_weight",
            "balanced, or a weight for each class",
            format!("{other:?}"),
        )),
    }
}
