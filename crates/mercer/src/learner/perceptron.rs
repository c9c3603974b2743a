//! The kernel perceptron.

use rayon::prelude::*;

use super::fit_methods::fits_classes;
use super::one_against_one::{check_pairs_fit, pairs_of};
use super::{ClassWeights, LearnerKind, Target, Training};
use crate::model::{Head, Parameter, Parameters, Scheme};
use crate::random::scramble;
use crate::solver::perceptron::{self, Problem, Settings};
use crate::threads::in_pool;
use crate::{Error, Kernel, Labels, Model, Options, Report, Result, Samples, Status};

/// The kernel perceptron, plain or averaged, with a function for each pair of classes.
///
/// The size of a row's coefficient is the number of mistakes that were made on it.
///
/// ```
/// use mercer::{Kernel, Matrix, Perceptron};
///
/// let x = Matrix::from_rows(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]])?;
/// let model = Perceptron::new(Kernel::rbf(1.0)).fit(&x, &[false, false, true, true])?;
/// assert_eq!(model.predict(&x)?, [false, false, true, true]);
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Perceptron {
    pub(super) kernel: Kernel,
    settings: Settings,
    class_weights: ClassWeights,
    pub(super) options: Options,
}

impl Perceptron {
    /// A plain perceptron with an intercept, which shuffles the rows for each of up to 100 epochs.
    pub fn new(kernel: Kernel) -> Self {
        let settings = Settings { max_iter: 100, average: false, shuffle: true, intercept: true };
        Self { kernel, settings, class_weights: ClassWeights::Equal, options: Options::new() }
    }

    /// The most passes over the rows. A pass without a mistake ends the fit sooner.
    pub fn max_iter(mut self, epochs: u64) -> Self {
        self.settings.max_iter = epochs;
        self
    }

    /// Whether to return the mean of the functions after every visit, which is steadier on classes
    /// that overlap.
    pub fn average(mut self, average: bool) -> Self {
        self.settings.average = average;
        self
    }

    /// Whether each pass takes the rows in a new order, drawn from the seed in the options.
    pub fn shuffle(mut self, shuffle: bool) -> Self {
        self.settings.shuffle = shuffle;
        self
    }

    /// Whether a mistake also moves the intercept.
    pub fn fit_intercept(mut self, intercept: bool) -> Self {
        self.settings.intercept = intercept;
        self
    }

    /// Multiplies each row's weight by its class's.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights, ..self }
    }

    /// The time limit, seed and observer.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    fits_classes!("As `fit`, visiting each row as many times running as its weight.");

    pub(crate) fn train(&self, x: Samples, y: &Target, weights: Option<&[f64]>) -> Result<Model> {
        if self.settings.max_iter == 0 {
            return Err(Error::parameter("max_iter", "1 or more", 0));
        }
        let y = y.labels()?;
        in_pool(|| {
            let mut training = Training::new(&self.kernel, x, weights, &self.options)?;
            let factors = training.weigh_classes(y, &self.class_weights)?;
            let (gram, classes) = (training.gram()?, y.classes().len());
            let members = self.members(&training, y);
            check_pairs_fit(classes)?;
            let pairs: Vec<_> = pairs_of(classes).collect();
            let context = &training.context;
            let context = if classes == 2 { context.clone() } else { context.part(context.memory) };
            let solve = |&[i, j]: &[usize; 2]| {
                let mut visits = [&members[i][..], &members[j][..]].concat();
                visits.sort_unstable();
                let (keys, rows): (_, Vec<u32>) = visits.into_iter().unzip();
                let sign = |row: usize| if y.indices()[row] as usize == j { 1.0 } else { -1.0 };
                let signed = |&row: &u32| sign(row as usize) * training.weights[row as usize];
                let signed_weights = rows.iter().map(signed).collect();
                if members[i].is_empty() || members[j].is_empty() {
                    // A class without rows loses every vote.
                    let intercept = if members[j].is_empty() { -1.0 } else { 1.0 };
                    return Ok(((Vec::new(), intercept), Report::default()));
                }
                let problem = Problem { rows, signed_weights, keys };
                let found = perceptron::solve(gram.as_ref(), &problem, self.settings, &context)?;
                let terms = problem.rows.into_iter().zip(found.coefficients);
                Ok(((terms.filter(|term| term.1 != 0.0).collect(), found.intercept), found.report))
            };
            let solved = pairs.par_iter().map(solve).collect::<Result<Vec<_>>>()?;
            let ((functions, intercepts), reports): (_, Vec<Report>) = solved.into_iter().collect();
            let report = Report::side_by_side(&reports);
            if report.status == Status::IterationLimit {
                training.notices.push(format!(
                    "the perceptron still made mistakes in its last pass of {}, so this kernel may \
                     not separate the classes; set average, or use an SVM, which allows overlap",
                    self.settings.max_iter
                ));
            }
            let head = Head::vote(y.classes().to_vec(), Scheme::OneVsOne);
            let learner = (LearnerKind::Perceptron, self.parameters(factors));
            training.finish(learner, head, functions, intercepts, report)
        })
    }

    /// The rows of each class, each after the key that gives it its place in the first order.
    ///
    /// Before a shuffle that is a hash of its contents, so that the model does not depend on how the
    /// rows were sorted, and repeated rows stay together and act as one row with their total weight.
    fn members(&self, training: &Training, y: &Labels) -> Vec<Vec<(u64, u32)>> {
        let by_contents = self.settings.shuffle && self.kernel != Kernel::precomputed();
        let mut members = vec![Vec::new(); y.classes().len()];
        for row in training.weighted_rows() {
            let class = y.indices()[row as usize];
            let key = if by_contents { hash(&training.samples, row, class) } else { row.into() };
            members[class as usize].push((key, row));
        }
        members
    }

    fn parameters(&self, class_factors: Vec<f64>) -> Parameters {
        Parameters::from([
            ("max_iter".into(), Parameter::Count(self.settings.max_iter)),
            ("average".into(), Parameter::Flag(self.settings.average)),
            ("shuffle".into(), Parameter::Flag(self.settings.shuffle)),
            ("fit_intercept".into(), Parameter::Flag(self.settings.intercept)),
            ("class_weight".into(), Parameter::PerClass(class_factors)),
        ])
    }
}

fn hash(samples: &Samples, row: u32, class: u32) -> u64 {
    let mut state = u64::from(class) + 1;
    let mut mix = |word: u64| state = scramble(state ^ word);
    samples.numbers().row(row as usize).for_each(|column, value| {
        if value != 0.0 {
            mix(value.to_bits());
            mix(column as u64);
        }
    });
    for text in samples.texts() {
        text.row(row as usize).bytes().map(u64::from).chain([256]).for_each(&mut mix);
    }
    state
}
