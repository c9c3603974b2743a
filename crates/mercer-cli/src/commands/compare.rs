//! `mercer compare`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mercer::internal::Origin;
use mercer::{ColumnDrift, ColumnRole, DriftTest, Matrix, Table, TableColumn, TestResult};
use mercer::{Strings, TwoSampleTest};
use mercer_io::{Data, LibsvmData, Reader};
use serde_json::json;

use crate::failure::usage;
use crate::files::{ReadArgs, choose_columns, unusable};
use crate::summary::{Summary, with_short_gammas};
use crate::text::{aligned, counted, grouped, rounded};
use crate::training::{Scale, parse_kernel, parse_type, set_role};
use crate::{Session, output};

/// A LIBSVM file with more features or values than this is compared only by whole rows.
const MOST_FEATURES_AS_COLUMNS: usize = 1000;
const MOST_VALUES_AS_COLUMNS: usize = 200_000_000;
const MOST_COLUMNS_SHOWN: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The old data: a table, a LIBSVM file, sequences, or - for standard input
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The new data, of the same kind
    #[arg(value_name = "B")]
    new: PathBuf,
    /// The kernel on whole rows [default: rbf() with the median distance as its width, and each
    /// other kind of column's usual kernel]
    #[arg(long, short, value_name = "EXPR")]
    kernel: Option<String>,
    /// How many times to deal the rows out anew; more give finer p-values
    #[arg(long, value_name = "N", default_value_t = 999)]
    permutations: usize,
    /// The chance of a false alarm that is accepted, for the rows and for all columns together
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = parse_level)]
    level: f64,
    /// Test a random N rows of a file that has more
    #[arg(long, value_name = "N", default_value_t = 5000)]
    most_rows: usize,
    /// Leave out a column, or several with commas between
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Say that a column is a number, category, text or date; may be repeated
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = parse_type)]
    types: Vec<(String, ColumnRole)>,
    /// How to scale numbers for the test of whole rows [default: standard]
    #[arg(long, value_name = "RULE")]
    scale: Option<Scale>,
    #[command(flatten)]
    reading: ReadArgs,
}

/// What was found in two files.
struct Comparison {
    files: [(String, usize); 2],
    rows_tested: [usize; 2],
    rows: TestResult,
    columns: Vec<ColumnDrift>,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    if [&args.old, &args.new].iter().all(|path| *path == Path::new("-")) {
        return Err(usage("standard input can be only one of the two files"));
    }
    if args.level * (args.permutations as f64 + 1.0) < 1.0 {
        return Err(usage(format!(
            "no p-value of {} can be as low as --level {}; raise --permutations",
            counted(args.permutations, "permutation"),
            args.level
        )));
    }
    let found = args.compare(session)?;
    if session.json {
        output::print_json(&args.json(&found))
    } else {
        output::print(args.text(&found))
    }
}

impl Args {
    fn compare(&self, session: &Session) -> Result<Comparison> {
        let kernel = self.kernel.as_deref().map(parse_kernel).transpose()?;
        let test = TwoSampleTest::new().permutations(self.permutations).max_rows(self.most_rows);
        let test =
            kernel.into_iter().fold(test.options(session.options(false)), TwoSampleTest::kernel);
        let mut drift = DriftTest::new(test.clone()).skip_invalid(self.reading.skip_invalid);
        drift = self.scale.map(Into::into).into_iter().fold(drift, DriftTest::scaling);

        let mut readers = [self.open(&self.old)?, self.open(&self.new)?];
        let dropped = match readers[0].format().is_table() {
            true => choose_columns(&readers[0], &self.drop)?
                .iter()
                .map(|at| readers[0].names()[*at].clone())
                .collect(),
            false => self
                .drop
                .iter()
                .flat_map(|names| names.split(','))
                .map(String::from)
                .collect::<Vec<_>>(),
        };
        drift = dropped.into_iter().fold(drift, DriftTest::drop);
        drift = self.types.iter().fold(drift, |drift, (name, role)| drift.treat_as(name, *role));
        let [old, new] = readers.each_mut().map(|reader| {
            let data = reader.read_all();
            reader.take_notices().iter().for_each(|notice| session.notice(notice));
            data
        });
        let names = readers.each_ref().map(|reader| reader.name().to_owned());
        let [old, new] = match (old?, new?) {
            (Data::Table(old), Data::Table(new)) => [old, new],
            (Data::Sequences(old), Data::Sequences(new)) => {
                drift = drift.treat_as("sequence", ColumnRole::Text);
                let column = |all: &Strings| TableColumn::text("sequence", all.iter().map(Some));
                [
                    table(&names[0], vec![column(&old.sequences)])?,
                    table(&names[1], vec![column(&new.sequences)])?,
                ]
            }
            (Data::Libsvm(old), Data::Libsvm(new)) => {
                let ([x, z], first_index) = aligned_features([&old, &new])?;
                let values = x.columns().saturating_mul(x.rows() + z.rows());
                if x.columns() > MOST_FEATURES_AS_COLUMNS || values > MOST_VALUES_AS_COLUMNS {
                    return self.compare_wide(&test, names, [x, z], session);
                }
                [
                    table(&names[0], columns(&old, &x, first_index))?,
                    table(&names[1], columns(&new, &z, first_index))?,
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
        found.notices.iter().for_each(|notice| session.notice(notice));
        let files = [old, new].map(|table| (table.source().to_owned(), table.rows()));
        Ok(Comparison {
            files,
            rows_tested: found.rows_tested,
            rows: found.rows,
            columns: found.columns,
        })
    }

    fn open(&self, path: &Path) -> Result<Reader> {
        let mut reader = Reader::open(path, &self.reading.options())?;
        for (name, role) in &self.types {
            // The test names a column that the first file lacks.
            if let Ok(&[at]) = choose_columns(&reader, std::slice::from_ref(name)).as_deref() {
                set_role(&mut reader, at, *role);
            }
        }
        Ok(reader)
    }

    fn compare_wide(
        &self,
        test: &TwoSampleTest,
        [old, new]: [String; 2],
        [x, z]: [Matrix; 2],
        session: &Session,
    ) -> Result<Comparison> {
        let why = format!("{} are too many to take one by one", counted(x.columns(), "feature"));
        if !self.drop.is_empty() || !self.types.is_empty() || self.scale.is_some() {
            return Err(usage(format!("{why}; leave out --drop, --type and --scale")));
        }
        session
            .notice(format_args!("{why}, so whole rows are compared, unscaled and without labels"));
        let files = [(old, x.rows()), (new, z.rows())];
        let rows_tested = files.each_ref().map(|file| file.1.min(self.most_rows));
        Ok(Comparison { files, rows_tested, rows: test.run(x, z)?, columns: Vec::new() })
    }

    fn has_drifted(&self, column: &ColumnDrift) -> bool {
        column.adjusted_pvalue <= self.level
    }

    fn json(&self, found: &Comparison) -> serde_json::Value {
        let Comparison { files, rows_tested, rows, columns } = found;
        let column = |column: &ColumnDrift| {
            json!({
                "name": column.name,
                "statistic": column.statistic,
                "pvalue": column.pvalue,
                "adjusted_pvalue": column.adjusted_pvalue,
                "drifted": self.has_drifted(column),
                "change": column.change,
            })
        };
        json!({
            "statistic": rows.statistic,
            "pvalue": rows.pvalue,
            "drifted": rows.pvalue <= self.level,
            "level": self.level,
            "permutations": self.permutations,
            "kernel": rows.kernels[0].to_string(),
            "rows": files.each_ref().map(|file| file.1),
            "rows_tested": rows_tested,
            "columns": columns.iter().map(column).collect::<Vec<_>>(),
        })
    }

    fn text(&self, found: &Comparison) -> String {
        let Comparison { files, rows_tested, rows, columns } = found;
        let mut summary = Summary::default();
        for ((heading, (name, count)), tested) in
            ["old", "new"].into_iter().zip(files).zip(rows_tested)
        {
            let mut line = format!("{name}: {}", counted(*count, "row"));
            if tested < count {
                line += &format!(", of which {} are tested", grouped(*tested));
            }
            summary.add(heading, line);
        }
        summary.add("kernel", with_short_gammas(&rows.kernels[0].outline()));
        let verdict = if rows.pvalue <= self.level { "they differ" } else { "no clear difference" };
        let (pvalue, statistic) = (rounded(rows.pvalue, 3), rounded(rows.statistic, 3));
        let permutations = counted(self.permutations, "permutation");
        summary.add("rows", format!("{verdict}: p = {pvalue} (MMD² {statistic}, {permutations})"));
        let drifted: Vec<_> = columns.iter().filter(|column| self.has_drifted(column)).collect();
        let tested = counted(columns.len(), "column");
        match (columns.is_empty(), drifted.len()) {
            (true, _) => {}
            (false, 0) => summary.add("columns", format!("no clear change among {tested}")),
            (false, count) => {
                summary.add("columns", format!("{} of {tested} drifted", grouped(count)))
            }
        }
        if drifted.is_empty() {
            return summary.to_string();
        }
        let mut lines =
            vec![["column", "adjusted p", "MMD²", "old → new"].map(String::from).to_vec()];
        lines.extend(drifted.iter().take(MOST_COLUMNS_SHOWN).map(|column| {
            let figures = [column.adjusted_pvalue, column.statistic].map(|value| rounded(value, 3));
            [[column.name.clone()].as_slice(), &figures, std::slice::from_ref(&column.change)]
                .concat()
        }));
        let more = match drifted.len().saturating_sub(MOST_COLUMNS_SHOWN) {
            0 => String::new(),
            more => format!("and {} more, which --json lists\n", grouped(more)),
        };
        format!("{summary}\n{}{more}", aligned(&lines, 4))
    }
}

fn table(source: &str, columns: Vec<TableColumn>) -> Result<Table> {
    let lines = (1..=columns[0].rows() as u64).collect();
    let origin = Origin { source: source.into(), unit: "record", lines, has_header: true };
    Ok(Table::with_origin(columns, origin)?)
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
    level.ok_or("give a chance between 0 and 1, such as 0.05")
}
