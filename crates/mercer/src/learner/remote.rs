//! A landmark fit whose rows are on other machines.
//!
//! The learner is fitted on the landmarks alone, and is given a [`Remote`]. Whoever made
//! that passes each [`Request`] to the rows, where [`answer`] runs, and sends back the sum.

use std::sync::atomic::AtomicUsize;
use std::sync::mpsc::{self, Sender};

use super::checks::check_weights;
use crate::context::Context;
use crate::solver::landmarks::{Question, Shard};
use crate::threads::in_pool;
use crate::{Error, Kernel, Options, Result, Samples, gram};

/// The way to rows that are elsewhere.
#[derive(Clone, Debug)]
pub struct Remote {
    /// How many there are: in each class for a classifier, and otherwise in all.
    pub rows: Vec<f64>,
    /// Where the solver's questions go.
    pub requests: Sender<Request>,
}

/// A question for all the rows. Dropping it cancels the fit.
#[derive(Debug)]
pub struct Request {
    /// Which target it is about, where there are several.
    pub target: usize,
    /// What [`answer`] takes.
    pub question: Vec<f64>,
    /// Where the sum of the answers goes.
    pub reply: Sender<Vec<f64>>,
}

impl Remote {
    pub(super) fn ask(&self, target: usize, question: &Question) -> Result<Vec<f64>> {
        let (reply, replies) = mpsc::channel();
        let request = Request { target, question: question.to_numbers(), reply };
        self.requests.send(request).map_err(|_| Error::Cancelled)?;
        replies.recv().map_err(|_| Error::Cancelled)
    }
}

/// What the rows `x` add to the answer to a question. A classifier's `targets` are the positions
/// of the classes, and `seed` should differ from one set of rows to the next.
pub fn answer(
    (kernel, landmarks): (&Kernel, &Samples),
    question: &[f64],
    (x, targets, weights): (&Samples, &[f64], &[f64]),
    seed: u64,
) -> Result<Vec<f64>> {
    if x.shape() != landmarks.shape() || targets.len() != x.rows() {
        return Err(Error::Data(
            "a partition's columns or targets differ in number from the others'".into(),
        ));
    }
    if weights.iter().any(|&weight| weight != 0.0) || weights.len() != x.rows() {
        check_weights(weights, x.rows())?;
    }
    let question = Question::from_numbers(question, landmarks.rows())?;
    in_pool(|| {
        let gram = gram::build(&kernel.resolve(landmarks, None)?, landmarks)?;
        let (columns, cost) = super::landmarks::pack(gram.as_ref(), landmarks.rows())?;
        let (context, evaluated_rows) = (&Context::start(&Options::new()), AtomicUsize::new(0));
        let landmarks = columns.as_ref();
        Shard { landmarks, cost, samples: x, targets, weights, seed, context, evaluated_rows }
            .answer(&question)
    })
}
