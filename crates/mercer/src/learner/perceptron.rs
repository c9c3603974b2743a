//! The kernel perceptron.

use super::methods::{fits_classes, setters};
use super::one_vs_one::{check_pairs_fit, pairs_of};
use super::spec::{CLASS_WEIGHT, count, switch};
use super::{About, BasisKind, Fitted, KernelSource, Learn, Settings, Training};
use crate::context::Context;
use crate::model::{Head, Scheme, Task};
use crate::parallel::*;
use crate::solver::perceptron::{self, Problem, Rules};
use crate::{Kernel, Labels, LearnerKind, Report, Result, Status};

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
pub struct Perceptron(pub(super) Settings);

impl Learn for Perceptron {
    const ABOUT: About = About {
        kind: LearnerKind::Perceptron,
        task: Task::Classify,
        kernel: KernelSource::Given,
        basis: BasisKind::SupportVectors,
        has_margin: false,
        always_has_probabilities: false,
        takes_several_targets: false,
        fits_pairs: true,
        parameters: &[
            count("max_iter", 1, 100),
            switch("average", false),
            switch("shuffle", true),
            switch("fit_intercept", true),
            CLASS_WEIGHT,
        ],
    };

    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let rules = Rules {
            max_iter: self.0.count("max_iter"),
            average: self.0.flag("average"),
            shuffle: self.0.flag("shuffle"),
            intercept: self.0.flag("fit_intercept"),
        };
        let (gram, y) = (data.gram()?, data.target.labels()?);
        let (members, classes) = (members(data, y, rules.shuffle), y.classes().len());
        check_pairs_fit(classes)?;
        let pairs: Vec<_> = pairs_of(classes).collect();
        let context = if classes == 2 { context.clone() } else { context.part(context.memory) };
        let solve = |&[i, j]: &[usize; 2]| {
            if members[i].is_empty() || members[j].is_empty() {
                // A class without rows loses every vote.
                let intercept = if members[j].is_empty() { -1.0 } else { 1.0 };
                return Ok(((Vec::new(), intercept), Report::default()));
            }
            if classes > 2 && context.is_overdue()? {
                return Ok(((Vec::new(), 0.0), Report::of(Status::TimeLimit)));
            }
            let mut visits = [&members[i][..], &members[j][..]].concat();
            visits.sort_unstable();
            let (keys, rows): (_, Vec<u32>) = visits.into_iter().unzip();
            let sign = |row: usize| if y.indices()[row] as usize == j { 1.0 } else { -1.0 };
            let signed = |&row: &u32| sign(row as usize) * data.weights[row as usize];
            let signed_weights = rows.iter().map(signed).collect();
            let problem = Problem { rows, signed_weights, keys };
            let found = perceptron::solve(gram.as_ref(), &problem, rules, &context)?;
            let terms = problem.rows.into_iter().zip(found.coefficients);
            Ok(((terms.filter(|term| term.1 != 0.0).collect(), found.intercept), found.report))
        };
        let solved = pairs.par_iter().map(solve).collect::<Result<Vec<_>>>()?;
        let (functions, reports): (_, Vec<Report>) = solved.into_iter().collect();
        let head = Head::vote(y.classes().to_vec(), Scheme::OneVsOne);
        let mut fitted = Fitted::of_rows(data, functions, head, Report::side_by_side(&reports));
        if fitted.report.status == Status::IterationLimit {
            fitted.notices.push(format!(
                "the perceptron still made mistakes in its last pass of {}, so this kernel may not \
                 separate the classes; set average, or use an SVM, which allows overlap",
                rules.max_iter
            ));
        }
        Ok(fitted)
    }
}

impl Perceptron {
    /// A plain perceptron with an intercept, which shuffles the rows for each of up to 100 epochs.
    pub fn new(kernel: Kernel) -> Self {
        Self(Settings::new(&Self::ABOUT, kernel))
    }

    setters! {
        /// The most passes over the rows. A pass without a mistake ends the fit sooner.
        max_iter(epochs: u64) => "max_iter";
        /// Whether to return the mean of the functions after every visit, which is steadier on
        /// classes that overlap.
        average(average: bool) => "average";
        /// Whether each pass takes the rows in a new order, drawn from the seed in the options.
        shuffle(shuffle: bool) => "shuffle";
        /// Whether a mistake also moves the intercept.
        fit_intercept(intercept: bool) => "fit_intercept";
    }

    fits_classes!(
        class_weights: "Multiplies each row's weight by its class's.",
        fit_weighted: "As `fit`, visiting each row as many times running as its weight."
    );
}

/// The rows of each class, each after the key that gives it its place in the first order.
///
/// Before a shuffle that is a hash of its contents, so that the model does not depend on how the
/// rows were sorted, and repeated rows stay together and act as one row with their total weight.
fn members(data: &Training, y: &Labels, shuffle: bool) -> Vec<Vec<(u64, u32)>> {
    let by_contents = shuffle && data.kernel != Kernel::precomputed();
    let mut members = vec![Vec::new(); y.classes().len()];
    for row in data.weighted_rows() {
        let class = y.indices()[row as usize];
        let key = if by_contents {
            data.samples.hash_row(row as usize, class.into())
        } else {
            row.into()
        };
        members[class as usize].push((key, row));
    }
    members
}
