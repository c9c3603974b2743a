//! Every learner in the list does what its description says.

use mercer::internal::{About, BasisKind, Domain, KernelSource, Parameter, Search, Task};
use mercer::{Kernel, Learner, LearnerKind, Status, Target};

use super::*;

fn every() -> impl Iterator<Item = (&'static About, Learner)> {
    let abouts = LearnerKind::ALL.iter().flat_map(|kind| kind.abouts());
    abouts.map(|about| {
        (about, Learner::of_kind(about.kind, about.task).unwrap().with_kernel(Kernel::rbf(0.5)))
    })
}

fn target(task: Task, x: &Matrix) -> Target {
    match task {
        Task::Classify => Target::Classes((&bands(x, 4)).into()),
        Task::Regress => Target::Values(column(&wave(x))),
        Task::Detect | Task::Embed => Target::None,
    }
}

#[test]
fn it_learns_its_own_task_and_refuses_the_others() {
    let x = cloud(40, 2, 1);
    for (about, learner) in every() {
        assert_eq!(about.kind.to_string().parse::<LearnerKind>().unwrap(), about.kind);
        for task in [Task::Classify, Task::Regress, Task::Detect] {
            let suits = target(task, &x) == target(about.task, &x);
            assert_eq!(learner.fit(&x, &target(task, &x), None).is_ok(), suits);
        }
        let model = learner.fit(&x, &target(about.task, &x), None).unwrap();
        assert_eq!((model.learner(), model.task()), (about.kind, about.task));
        assert_eq!(*model.kernel() == Kernel::linear(), about.kernel == KernelSource::Linear);
        assert_eq!(model.intercepts().len() == 6, about.fits_pairs);
        assert_eq!(model.has_probabilities(), about.always_has_probabilities);
        assert_eq!((model.basis_kind(), model.has_margin()), (about.basis, about.has_margin));
        assert_eq!(model.support().is_none(), about.basis == BasisKind::Weights);
        let several = learner.fit(&x, &Target::Values(x.clone()), None);
        assert_eq!(several.is_ok(), about.takes_several_targets);
    }
}

#[test]
fn its_record_holds_its_defaults_and_rebuilds_it() {
    let x = cloud(40, 2, 2);
    for (about, learner) in every() {
        let y = target(about.task, &x);
        let model = learner.fit(&x, &y, None).unwrap();
        let recorded = model.record().parameters.clone();
        for spec in about.parameters.iter().filter(|spec| spec.domain != Domain::ClassWeights) {
            assert_eq!(
                recorded.get(spec.name).cloned(),
                spec.default().filter(|_| spec.is_recorded)
            );
        }
        let set =
            |learner: Learner, (name, value): (String, _)| learner.with_parameter(&name, value);
        let rebuilt = recorded.into_iter().try_fold(learner, set).unwrap();
        assert_eq!(scores(&rebuilt.fit(&x, &y, None).unwrap(), &x), scores(&model, &x));
    }
}

#[test]
fn a_wrong_name_type_or_value_is_refused_by_name() {
    let x = cloud(40, 2, 3);
    for (about, learner) in every() {
        let refusal = |name: &str, value: Parameter| {
            let fit = |set: Learner| set.fit(&x, &target(about.task, &x), None);
            learner.clone().with_parameter(name, value).and_then(fit).unwrap_err().to_string()
        };
        assert!(refusal("colour", Parameter::Count(1)).contains("colour"));
        for spec in about.parameters {
            for value in [Parameter::Choice("no such word".into()), Parameter::Number(-1.0)] {
                assert!(refusal(spec.name, value).starts_with(spec.name));
            }
        }
    }
}

#[test]
fn it_has_at_most_one_parameter_to_search_by_itself() {
    for (about, _) in every() {
        let is_automatic = |search: &Search| matches!(search, Search::Automatic(_));
        assert!(about.parameters.iter().filter(|spec| is_automatic(&spec.search)).count() <= 1);
    }
}

#[test]
fn its_advice_names_only_its_own_settings() {
    for (about, learner) in every() {
        assert_eq!(learner.advice(Status::Converged), None);
        for status in [Status::Stalled, Status::IterationLimit, Status::TimeLimit] {
            let advice = learner.advice(status).unwrap();
            let named: Vec<_> = advice.split('`').skip(1).step_by(2).collect();
            assert!(named.iter().all(|name| about.parameter(name).is_some()), "{advice}");
            let could_use_landmarks =
                status == Status::TimeLimit && about.parameter("landmarks").is_some();
            assert_eq!(advice.contains("landmarks"), could_use_landmarks, "{advice}");
        }
    }
    let x = cloud(40, 2, 4);
    let cut_short = mercer::Svc::new(Kernel::rbf(0.5)).max_iter(1).fit(&x, &bands(&x, 2)).unwrap();
    assert!(cut_short.advice().unwrap().ends_with("raise `max_iter`, or lower `C`"));
}
