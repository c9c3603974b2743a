//! Fits that end early, and results that must not depend on threads or batches.

use std::sync::Arc;
use std::time::Duration;

use mercer::{Error, Kernel, Observer, Options, Samples, Status, Svc, with_threads};

use crate::{blobs, decisions};

#[test]
fn limits_are_reported_with_a_usable_model() {
    let (x, y) = blobs(3000, 4, 2, 1);
    let svc = Svc::new(Kernel::rbf(0.5)).c(10.0);
    let counted = svc.clone().max_iter(50).fit(&x, &y).unwrap();
    assert_eq!(
        (counted.report().status, counted.report().iterations),
        (Status::IterationLimit, Some(50))
    );
    let timed = svc.clone().options(Options::new().time_limit(Duration::ZERO)).fit(&x, &y).unwrap();
    assert_eq!(timed.report().status, Status::TimeLimit);
    let best = svc.fit(&x, &y).unwrap().report().objective.unwrap();
    for report in [counted.report(), timed.report()] {
        let (dual, gap) = (report.objective.unwrap(), report.duality_gap.unwrap());
        assert!(0.0 < dual && dual < best && best < dual + gap, "{report:?}");
    }
}

#[test]
fn a_tolerance_beyond_double_precision_stalls() {
    let (x, y) = blobs(300, 4, 2, 2);
    let model = Svc::new(Kernel::rbf(0.5)).tol(1e-18).fit(&x, &y).unwrap();
    assert_eq!(model.report().status, Status::Stalled);
    assert!(model.report().violation.unwrap() < 1e-12);
}

#[test]
fn an_observer_can_cancel() {
    struct Impatient;
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let (x, y) = blobs(300, 4, 3, 3);
    let svc = Svc::new(Kernel::default()).options(Options::new().observer(Arc::new(Impatient)));
    assert!(matches!(svc.fit(&x, &y), Err(Error::Cancelled)));
}

#[test]
fn threads_and_batches_change_nothing() {
    for (columns, classes, gamma) in [(3, 2, 20.0), (6, 2, 0.2), (90, 3, 0.01)] {
        let (x, y) = blobs(2400, columns, classes, 4);
        let run = |threads| {
            with_threads(threads, || {
                let model = Svc::new(Kernel::rbf(gamma)).fit(&x, &y).unwrap();
                (decisions(&model, &x), model)
            })
        };
        let ((one, _), (three, model)) = (run(1), run(3));
        assert!(one == three);
        let functions = model.intercepts().len();
        for row in [0, 17, 2399] {
            let alone = model.decision_values(Samples::from(&x).select(&[row as u32])).unwrap();
            assert_eq!(alone.to_vec(), one[row * functions..][..functions]);
        }
    }
}

#[test]
fn margins_of_more_values_than_one_batch_holds_keep_to_their_rows() {
    let ((x, y), (new, truth)) = (blobs(100, 3, 100, 5), blobs(900, 3, 100, 6));
    let model = Svc::new(Kernel::rbf(1.0)).fit(&x, &y).unwrap();
    let all = model.margins(&new, &truth).unwrap();
    let last = Samples::from(&new).select(&[898, 899]);
    assert_eq!(model.margins(last, &truth[898..]).unwrap().geometric, all.geometric[898..]);
}
