//! Whether a raw table has drifted from another, and in which columns.

mod adjustment;
mod change;
mod levels;
mod pooling;

use pooling::{Pooled, pool};

use super::splits::Splits;
use super::{Statistics, TestResult, TwoSampleTest, default_kernel};
use crate::context::Context;
use crate::data::{Place, Reason};
use crate::dataset::SkippedRows;
use crate::planning::{Recipe, Role, block_kernel};
use crate::{ColumnRole, Error, Kernel, Result, Samples, Scaling, Table};

/// A [`TwoSampleTest`] of two raw tables, with a test of each column beside it.
///
/// Columns are matched by name. The rows of both tables are prepared together, as for training:
/// numbers are standardised, categories encoded, missing values filled and marked, and identifiers
/// left out.
///
/// ```
/// use mercer::{DriftTest, Table, TableColumn, TwoSampleTest};
///
/// let table = |city| {
///     let ages = TableColumn::numbers("age", (0..40).map(|i| f64::from(20 + i * 7 % 30)).collect());
///     Table::new(vec![ages, TableColumn::text("city", [Some(city); 40])])
/// };
/// let drift = DriftTest::new(TwoSampleTest::new()).run(&table("Oslo")?, &table("Lima")?)?;
/// let drifted = drift.columns.iter().filter(|column| column.adjusted_pvalue <= 0.05);
/// assert!(drifted.map(|column| &column.name).eq(["city"]));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DriftTest {
    test: TwoSampleTest,
    dropped: Vec<String>,
    roles: Vec<(String, ColumnRole)>,
    scaling: Option<Scaling>,
    skip_invalid: bool,
}

/// What a [`DriftTest`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drift {
    /// The test of whole rows, which also sees changes in how columns go together.
    pub rows: TestResult,
    /// The test of each column that was compared, the clearest change first.
    pub columns: Vec<ColumnDrift>,
    /// How many rows of each table were tested.
    pub rows_tested: [usize; 2],
    /// What was guessed or left out.
    pub notices: Vec<String>,
}

/// The test of one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColumnDrift {
    /// Its name in the first table.
    pub name: String,
    /// The squared MMD. Numbers are compared by their ranks, and a missing value is a category.
    pub statistic: f64,
    /// The p-value if this were the only column tested.
    pub pvalue: f64,
    /// The p-value given that all the columns were tested. The chance that any column which has not
    /// drifted gets α or less is about α.
    pub adjusted_pvalue: f64,
    /// How its values differ between the tables, for a person to read.
    pub change: String,
}

impl DriftTest {
    /// Takes the kernel on whole rows, the permutations and the other settings from `test`.
    pub fn new(test: TwoSampleTest) -> Self {
        Self { test, dropped: Vec::new(), roles: Vec::new(), scaling: None, skip_invalid: false }
    }

    /// Leaves out a column of the first table, named as for [`Table::position`].
    pub fn drop(mut self, column: impl Into<String>) -> Self {
        self.dropped.push(column.into());
        self
    }

    /// Overrules the guess about a column of the first table.
    pub fn treat_as(mut self, column: impl Into<String>, role: ColumnRole) -> Self {
        self.roles.push((column.into(), role));
        self
    }

    /// How numbers are scaled for the test of whole rows.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { scaling: Some(scaling), ..self }
    }

    /// Whether to leave out the rows whose SMILES the kernel cannot read, and not to fail.
    pub fn skip_invalid(self, skip: bool) -> Self {
        Self { skip_invalid: skip, ..self }
    }

    /// Tests the table `new` against `old`.
    pub fn run(&self, old: &Table, new: &Table) -> Result<Drift> {
        let dropped = self.dropped.iter().map(|name| (name, Role::LeftOut(Reason::Dropped)));
        let given = dropped.chain(self.roles.iter().rev().map(|(name, r)| (name, r.in_recipe())));
        let given = given.map(|(name, role)| Ok((old.position(name)?, role)));
        let given = given.collect::<Result<Vec<_>>>()?;
        super::run(self.test.permutations, &self.test.options, |context| {
            let sizes = [old, new].map(|table| (table.source(), table.rows()));
            let chosen = self.test.choose_rows(sizes, context)?;
            let parts = [old.select(&chosen[0]), new.select(&chosen[1])];
            let Pooled { table, roles, mut notices } = pool([old, new], &parts, &given)?;
            let kernel = self.test.kernel.clone();
            let (scaling, adds_columns) = (self.scaling, kernel.is_none());
            let recipe = Recipe { roles, scaling, kernel, adds_columns, ..Recipe::default() };
            let plan = recipe.plan(&table)?;
            let samples = plan.learn(&table, None)?.prepare(&table)?;
            let kernel = default_kernel::chosen(self.test.kernel.as_ref(), &samples, context)?;
            notices.extend(plan.notices);

            let kept = self.readable_rows(&kernel, (&parts, &samples), &mut notices)?;
            let (sizes, kept) = (kept.each_ref().map(Vec::len), kept.concat());
            let (table, samples) = (table.select(&kept), samples.select(&kept));
            let kernel = kernel.resolve(&samples, None)?;
            let splits = Splits::new(sizes, self.test.permutations, context)?;
            let whole = splits.test_rows(&kernel, &samples, context)?;
            let (mut tested, mut statistics) = (Vec::new(), Vec::new());
            let fields = samples.named_columns();
            for ((column, role), field) in table.columns().iter().zip(plan.roles).zip(fields) {
                statistics.push(match (role, &field.place) {
                    (Role::LeftOut(_), _) => continue,
                    (_, Place::Block(_)) if samples.shape().columns() == 1 => whole.clone(),
                    (_, &Place::Block(index)) => test_block(&samples, index, &splits, context)?,
                    (_, Place::Numbers(_)) => levels::test(column, role, &splits)?,
                });
                tested.push((column, role));
            }
            let describe = |(at, adjusted_pvalue): (usize, f64)| ColumnDrift {
                name: tested[at].0.name().into(),
                statistic: statistics[at].values[0],
                pvalue: statistics[at].pvalue(),
                adjusted_pvalue,
                change: change::describe(tested[at].0, tested[at].1, sizes[0]),
            };
            let columns = adjustment::ranked(&statistics).into_iter().map(describe).collect();
            Ok(Drift { rows: whole.result(vec![kernel]), columns, rows_tested: sizes, notices })
        })
    }

    /// For each of the `parts` that were pooled, the rows of `samples` that the kernel can read.
    fn readable_rows(
        &self,
        kernel: &Kernel,
        (parts, samples): (&[Table; 2], &Samples),
        notices: &mut Vec<String>,
    ) -> Result<[Vec<u32>; 2]> {
        let (mut skipped, mut kept) = (SkippedRows::default(), [Vec::new(), Vec::new()]);
        for ((part, kept), first) in parts.iter().zip(&mut kept).zip([0, parts[0].rows() as u32]) {
            let rows = Vec::from_iter(first..first + part.rows() as u32);
            let readable =
                skipped.sift(kernel, (part, &samples.select(&rows)), self.skip_invalid)?;
            *kept = readable.map_or(rows, |some| some.iter().map(|row| first + row).collect());
            if kept.len() < 2 {
                let source = part.source();
                return Err(Error::Data(format!("{source} has fewer than two valid rows to test")));
            }
        }
        notices.extend(skipped.notice());
        Ok(kept)
    }
}

/// The test of one column that is not numbers, by its own default kernel.
fn test_block(
    samples: &Samples,
    index: usize,
    splits: &Splits,
    context: &Context,
) -> Result<Statistics> {
    let block = &samples.blocks()[index];
    let (alone, mut kernel) = (Samples::of_block(block.clone()), block_kernel(&**block)?);
    // The user's kernel on whole rows may have had no reason to refuse invalid SMILES.
    if !kernel.invalid_cells(&alone)?.is_empty() {
        kernel = block.kind().usual_kernel.parse()?;
    }
    splits.test_rows(&kernel.resolve(&alone, None)?, &alone, context)
}
