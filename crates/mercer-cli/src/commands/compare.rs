//! `mercer compare`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mercer::internal::choose_column;
use mercer::{ColumnRole, DriftTest, Kernel, Matrix, Strings, TableColumn, TwoSampleTest};
use mercer_io::{Data, LibsvmData, Reader};

use crate::failure::usage;
use crate::output;
use crate::reading::{ReadArgs, choose_columns, read_all, table_of_records, unusable};
use crate::report::drift::{Comparison, Report};
use crate::session::Session;
use crate::text::counted;
use crate::training::{Scale, parse_kernel, parse_type, set_role};

/// A LIBSVM file with more features or values than this is compared only by whole rows.
const MOST_FEATURES_AS_COLUMNS: usize = 1000;
const MOST_VALUES_AS_COLUMNS: usize = 200_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The old data: a table, LIBSVM file, sequences, time series or graphs; - reads standard input
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The new data, of the same kind
    #[arg(value_name = "B")]
    new: PathBuf,
    /// The kernel that compares whole rows [default: rbf() with the median distance as its width,
    /// and the default kernel for each other kind of column]
    #[arg(long, short, value_name = "EXPR")]
    kernel: Option<String>,
    /// How many random permutations to try; more give finer p-values
    #[arg(long, value_name = "N", default_value_t = 999)]
    permutations: usize,
    /// The significance level: the accepted chance of a false alarm, for the rows and for all
    /// columns together
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = parse_level)]
    level: f64,
    /// Test a random sample of at most N rows from each file
    #[arg(long, value_name = "N", default_value_t = 5000)]
    max_rows: usize,
    /// Leave out columns, separated by commas
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Set a column's type to number, category, text or date; may be repeated
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = parse_type)]
    types: Vec<(String, ColumnRole)>,
    /// How to scale numbers for the test of whole rows [default: standard]
    #[arg(long, value_name = "RULE")]
    scale: Option<Scale>,
    #[command(flatten)]
    reading: ReadArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    if [&args.old, &args.new].iter().all(|path| *path == Path::new("-")) {
        return Err(usage("standard input can be only one of the two files"));
    }
    if args.level * (args.permutations as f64 + 1.0) < 1.0 {
        return Err(usage(format!(
            "with {}, a p-value cannot be as low as --level {}; raise --permutations",
            counted(args.permutations, "permutation"),
            args.level
        )));
    }
    let (level, permutations) = (args.level, args.permutations);
    let report = Report { found: &args.compare(session)?, level, permutations };
    if session.json { output::print_json(&report.json()) } else { output::print(report.text()) }
}

impl Args {
    fn compare(&self, session: &Session) -> Result<Comparison> {
        let kernel = self.kernel.as_deref().map(parse_kernel).transpose()?;
        let mut options = self.reading.options();
        options.expects_series = kernel.as_ref().is_some_and(Kernel::reads_series);
        let mut readers = [Reader::open(&self.old, &options)?, Reader::open(&self.new, &options)?];

        let test = TwoSampleTest::new().permutations(self.permutations).max_rows(self.max_rows);
        let test =
            kernel.into_iter().fold(test.options(session.options(false)), TwoSampleTest::kernel);
        let mut drift = DriftTest::new(test.clone()).skip_invalid(self.reading.skip_invalid);
        drift = self.scale.map(Into::into).into_iter().fold(drift, DriftTest::scaling);
        for (flag, role) in &self.types {
            for name in read_as(*role, flag, &mut readers)? {
                drift = drift.treat_as(name, *role);
            }
        }
        for flag in &self.drop {
            // Any cell can be text, so a faulty column does no harm once it is dropped.
            let names = read_as(ColumnRole::Text, flag, &mut readers)?;
            drift = names.into_iter().fold(drift, DriftTest::drop);
        }

        let [old, new] = readers.each_mut().map(|reader| read_all(reader, session));
        let names = readers.each_ref().map(|reader| reader.name().to_owned());
        let [old, new] = match (old?, new?) {
            (Data::Table(old), Data::Table(new)) => [old, new],
            (Data::Sequences(old), Data::Sequences(new)) => {
                drift = drift.treat_as("sequence", ColumnRole::Text);
                let column = |all: &Strings| TableColumn::text("sequence", all.iter().map(Some));
                [
                    table_of_records(&names[0], vec![column(&old.sequences)])?,
                    table_of_records(&names[1], vec![column(&new.sequences)])?,
                ]
            }
            (Data::Libsvm(old), Data::Libsvm(new)) => {
                let ([x, z], first_index) = aligned_features([&old, &new])?;
                let values = x.columns().saturating_mul(x.rows() + z.rows());
                if x.columns() > MOST_FEATURES_AS_COLUMNS || values > MOST_VALUES_AS_COLUMNS {
                    return self.compare_wide(&test, names, [x, z], session);
                }
                [
                    table_of_records(&names[0], columns(&old, &x, first_index))?,
                    table_of_records(&names[1], columns(&new, &z, first_index))?,
                ]
            }
            _ if readers[0].format() == readers[1].format() => return Err(unusable(&readers[0])),
            _ => bail!(
                "{} is a {} file and {} is a {} file; compare two that hold the same kind of data",
                names[0],
                readers[0].format(),
                names[1],
                readers[1].format()
            ),
        };
        let found = drift.run(&old, &new)?;
        session.notices(&found.notices);
        let files = [old, new].map(|table| (table.source().to_owned(), table.rows()));
        Ok(Comparison {
            files,
            rows_tested: found.rows_tested,
            rows: found.rows,
            columns: found.columns,
        })
    }

    fn compare_wide(
        &self,
        test: &TwoSampleTest,
        [old, new]: [String; 2],
        [x, z]: [Matrix; 2],
        session: &Session,
    ) -> Result<Comparison> {
        let why = format!("{} are too many to test one by one", counted(x.columns(), "feature"));
        if !self.drop.is_empty() || !self.types.is_empty() || self.scale.is_some() {
            return Err(usage(format!("{why}; leave out --drop, --type and --scale")));
        }
        session
            .notice(format_args!("{why}, so whole rows are compared, unscaled and without labels"));
        let files = [(old, x.rows()), (new, z.rows())];
        let rows_tested = files.each_ref().map(|file| file.1.min(self.max_rows));
        Ok(Comparison { files, rows_tested, rows: test.run(x, z)?, columns: Vec::new() })
    }
}

/// Has both files read the columns that `flag` lists as `role` needs, and gives their names. A
/// position counts the columns of the first file, since the second may have them in another order.
fn read_as(role: ColumnRole, flag: &str, readers: &mut [Reader; 2]) -> Result<Vec<String>> {
    if !readers[0].format().is_table() {
        return Ok(flag.split(',').map(String::from).collect());
    }
    let chosen = choose_columns(&readers[0], &[flag.into()])?;
    let names = Vec::from_iter(chosen.into_iter().map(|at| readers[0].names()[at].clone()));
    for reader in readers {
        for name in &names {
            if let Ok(at) = choose_column(reader.names(), name, reader.name()) {
                set_role(reader, at, role);
            }
        }
    }
    Ok(names)
}

/// The features of both files in the same columns, and the index of the first. A file shows neither
/// its width nor where its indices start unless it uses the last and the first.
fn aligned_features(files: [&LibsvmData; 2]) -> Result<([Matrix; 2], usize)> {
    let first_index = usize::from(files.iter().all(|file| !file.zero_based));
    let shift = |file: &LibsvmData| usize::from(!file.zero_based) - first_index;
    let width = files.iter().map(|file| file.features.columns() + shift(file)).max().unwrap_or(0);
    let [x, z] = files.map(|file| {
        let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in 0..file.features.rows() {
            let row = file.features.row(row);
            row.for_each(|at, value| entries.extend([((at + shift(file)) as u32, value)]));
            offsets.push(entries.0.len());
        }
        Matrix::sparse(width, offsets, entries.0, entries.1)
    });
    Ok(([x?, z?], first_index))
}

/// A column for each of the `features` of a LIBSVM file, and one for its labels.
fn columns(file: &LibsvmData, features: &Matrix, first_index: usize) -> Vec<TableColumn> {
    let mut values = vec![vec![0.0; features.rows()]; features.columns()];
    (0..features.rows()).for_each(|row| features.row(row).for_each(|at, v| values[at][row] = v));
    let named =
        (first_index..).zip(values).map(|(at, v)| TableColumn::numbers(format!("x{at}"), v));
    named.chain(file.labels.columns().iter().cloned()).collect()
}

fn parse_level(text: &str) -> Result<f64, &'static str> {
    let level = text.parse().ok().filter(|&level: &f64| level > 0.0 && level < 1.0);
    level.ok_or("give a probability between 0 and 1, such as 0.05")
}
