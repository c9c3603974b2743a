//! Cancellation in every phase. Nothing is timed: the tests count questions and kernel values.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use mercer::internal::Random;
use mercer::{
    Error, Kernel, Matrix, Model, Observer, OneClass, Options, Result, Samples, Status, Strings,
    Svc, with_observer, with_threads,
};

use crate::blobs;

/// Cancels at one question only, so that the library has to remember the answer.
struct Once {
    at: usize,
    asked: AtomicUsize,
}

impl Observer for Once {
    fn cancelled(&self) -> bool {
        self.asked.fetch_add(1, SeqCst) == self.at
    }
}

/// What `work` gives on one thread if the question numbered `at` cancels it, and how many it asks.
fn cancelled_at<T: Send>(at: usize, work: impl FnOnce() -> T + Send) -> (T, usize) {
    let observer = Arc::new(Once { at, asked: AtomicUsize::new(0) });
    let outcome = with_threads(1, || with_observer(observer.clone(), work));
    (outcome, observer.asked.load(SeqCst))
}

fn dna(rows: usize, length: usize) -> Samples {
    let mut random = Random::new(1);
    let mut letter = |_| ['A', 'C', 'G', 'T'][(4.0 * random.uniform()) as usize];
    Strings::new((0..rows).map(|_| (0..length).map(&mut letter).collect::<String>())).into()
}

#[test]
fn work_that_is_cancelled_at_any_point_fails_and_leaves_the_model_sound() {
    let (numbers, strings) = (Samples::from(blobs(12, 3, 2, 1).0), dna(12, 130));
    let y: Vec<u32> = (0..12).map(|row| row % 3).collect();
    for (kernel, x) in [
        ("rbf()", &numbers),
        ("2 * poly(degree=2) + linear()", &numbers),
        ("spectrum(k=4)", &strings),
        ("normalized(gapped(length=6, k=4, alphabet=dna))", &strings),
        ("normalized(subsequence(k=2))", &strings),
        ("weighted_degree(degree=3)", &strings),
    ] {
        let kernel: Kernel = kernel.parse().unwrap();
        let fit = || Svc::new(kernel.clone()).fit(x, &y);
        let file = fit().unwrap().to_bytes().unwrap();
        type Use<'a> = &'a (dyn Fn(&Model) -> Result<Vec<f64>> + Sync);
        let uses: [Use; 5] = [
            &|_| Ok(fit()?.intercepts().to_vec()),
            &|_| Ok(kernel.gram(x)?.to_vec()),
            &|_| Ok(vec![kernel.check(x)?.smallest_eigenvalue]),
            &|model| Ok(model.decision_values(x)?.to_vec()),
            &|model| Ok(model.margins(x, &y)?.geometric),
        ];
        for (number, work) in uses.into_iter().enumerate() {
            let fresh = || Model::from_bytes(&file).unwrap();
            let (whole, questions) = cancelled_at(usize::MAX, || work(&fresh()).unwrap());
            assert!(questions > 1, "{kernel}, use {number}");
            for at in (0..questions).step_by(questions.div_ceil(6)) {
                let model = fresh();
                let (outcome, _) = cancelled_at(at, || work(&model));
                assert!(matches!(outcome, Err(Error::Cancelled)), "{kernel}, use {number}, {at}");
                assert_eq!(work(&model).unwrap(), whole, "{kernel}, use {number}, {at}");
            }
        }
    }
}

#[test]
fn a_cancelled_prediction_computes_no_further_block() {
    struct AfterOne(Arc<AtomicUsize>);
    impl Observer for AfterOne {
        fn cancelled(&self) -> bool {
            self.0.load(SeqCst) > 0
        }
    }
    let blocks = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&blocks);
    let kernel = Kernel::custom(move |x, z| {
        counter.fetch_add(1, SeqCst);
        Ok(Matrix::dense(x.rows(), z.rows(), vec![1.0; x.rows() * z.rows()])?)
    });
    let (x, y) = blobs(200, 1, 2, 2);
    let model = Svc::new(kernel).fit(&x, &y).unwrap();
    blocks.store(0, SeqCst);
    let many = blobs(50_000, 1, 2, 3).0;
    let outcome = with_observer(Arc::new(AfterOne(Arc::clone(&blocks))), || model.predict(&many));
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert_eq!(blocks.load(SeqCst), 1);
}

#[test]
fn a_prediction_neither_waits_for_a_fit_nor_is_cancelled_with_it() {
    /// Holds every thread that asks, until it is let go, and then cancels.
    struct Gate {
        arrived: mpsc::Sender<()>,
        opened: Mutex<mpsc::Receiver<()>>,
    }
    impl Observer for Gate {
        fn cancelled(&self) -> bool {
            self.arrived.send(()).unwrap();
            let opened = self.opened.lock().unwrap().recv_timeout(Duration::from_secs(120));
            assert_eq!(opened, Err(mpsc::RecvTimeoutError::Disconnected), "the prediction waits");
            true
        }
    }
    let (x, y) = blobs(60, 2, 3, 4);
    let svc = Svc::new(Kernel::rbf(1.0));
    let model = svc.fit(&x, &y).unwrap();
    let wanted = model.predict(&x).unwrap();
    let ((arrived, arrivals), (open, opened)) = (mpsc::channel(), mpsc::channel());
    let options = Options::new().observer(Arc::new(Gate { arrived, opened: opened.into() }));
    std::thread::scope(|scope| {
        // As many as there are cores, so that pools which were shared would all be held.
        let cores = std::thread::available_parallelism().unwrap().get();
        let fit = || with_threads(1, || svc.clone().options(options.clone()).fit(&x, &y));
        let fits: Vec<_> = (0..cores).map(|_| scope.spawn(fit)).collect();
        assert_eq!(arrivals.iter().take(cores).count(), cores);
        assert_eq!(with_threads(1, || model.predict(&x)).unwrap(), wanted);
        drop(open);
        assert!(fits.into_iter().all(|fit| matches!(fit.join().unwrap(), Err(Error::Cancelled))));
    });
}

#[test]
fn a_one_class_fit_that_is_cut_off_in_its_first_gradient_still_flags_a_share_nu() {
    let x = blobs(1500, 2, 1, 5).0;
    let kernel = Kernel::custom(|x, z| {
        // Only the first gradient runs against every row.
        if z.rows() == 1500 && x.rows() < 1500 {
            std::thread::sleep(Duration::from_millis(1700));
        }
        Ok(Kernel::rbf(0.5).gram_between(x, z)?)
    });
    let options = Options::new().time_limit(Duration::from_secs(1));
    let model = OneClass::new(kernel).nu(0.2).options(options).fit(&x).unwrap();
    assert_eq!((model.report().status, model.report().iterations), (Status::TimeLimit, Some(0)));
    let outliers = model.predict(&x).unwrap().iter().filter(|&label| *label == -1).count();
    assert!((200..400).contains(&outliers), "{outliers}");
}
