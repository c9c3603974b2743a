//! `mercer kernel`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use mercer::internal::{Findings, Reason, Recipe, Role, SkippedRows};
use mercer::{Column, ColumnType, Kernel, Matrix, Preparation, Samples, Scaling, Table, Validity};
use mercer_io::{Data, Reader};
use serde_json::json;

use crate::failure::usage;
use crate::files::check_output;
use crate::output;
use crate::reading::{ReadArgs, choose_columns, read_all, unusable};
use crate::records::{Cell, Records};
use crate::session::Session;
use crate::text::{Exact, aligned, listed, rounded};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the kernel matrix (Gram matrix): k(x, z) for every pair of rows, as CSV
    Gram {
        #[command(flatten)]
        subject: Subject,
        /// Write the distances in feature space instead
        #[arg(long)]
        distance: bool,
    },
    /// Write each row's explicit feature map, as CSV with a header
    Features {
        #[command(flatten)]
        subject: Subject,
        /// Keep x1*x2 and x2*x1 as separate features
        #[arg(long)]
        ordered: bool,
        /// Truncate the infinite series of rbf or exp after this degree
        #[arg(long, value_name = "N", conflicts_with = "random")]
        degree: Option<u32>,
        /// Draw this many random Fourier features for each kernel of x − z, such as rbf
        #[arg(long, value_name = "COUNT")]
        random: Option<usize>,
    },
    /// Test Mercer's condition: is the kernel matrix symmetric, with no negative eigenvalue?
    Check {
        #[command(flatten)]
        subject: Subject,
    },
}

/// A kernel and the rows to try it on.
#[derive(clap::Args)]
struct Subject {
    /// The kernel, such as "poly(degree=2)"
    #[arg(value_name = "EXPR")]
    expression: String,
    /// A table, LIBSVM file, time series, graphs or FASTA, which is not scaled; - reads standard
    /// input
    #[arg(value_name = "DATA")]
    data: PathBuf,
    /// The column of labels, which is left out [default: the last, if it holds categories]
    #[arg(long, short, value_name = "COLUMN")]
    target: Option<String>,
    /// Leave out columns, separated by commas
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Where to write the result [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadArgs,
}

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let options = session.options(false);
    match args.action {
        Action::Gram { subject, distance } => {
            let (kernel, x, _) = subject.read(session)?;
            let (key, values) = match distance {
                true => ("distance", kernel.distance_values(&x, None, &options)?),
                false => ("gram", kernel.gram_values(&x, None, &options)?),
            };
            let rows = values.chunks(x.rows().max(1));
            subject.write(|out| match session.json {
                true => Ok(writeln!(out, "{}", json!({ key: rows.collect::<Vec<_>>() }))?),
                false => rows.into_iter().try_for_each(|row| write_numbers(out, row)),
            })
        }
        Action::Features { subject, ordered, degree, random } => {
            let (kernel, x, preparation) = subject.read(session)?;
            let mut map = kernel.feature_map().ordered(ordered);
            map = degree.into_iter().fold(map, |map, degree| map.truncated(degree));
            map = random.into_iter().fold(map, |map, count| map.random(count, session.seed));
            let features = map.apply(&x)?;
            let names = map.names_given(&x, preparation.map(|steps| steps.number_names(&x)))?;
            subject.write(|out| write_features(out, &names, &features, session.json))
        }
        Action::Check { subject } => {
            let (kernel, x, _) = subject.read(session)?;
            let found = kernel.check_with(&x, &options)?;
            let text = if session.json { check_json(&found) } else { check_text(&kernel, &found) };
            subject.write(|out| Ok(out.write_all(text.as_bytes())?))
        }
    }
}

impl Subject {
    fn read(&self, session: &Session) -> Result<(Kernel, Samples, Option<Preparation>)> {
        let kernel: Kernel = self.expression.parse().map_err(|e| usage(format!("{e}")))?;
        if let Some(path) = &self.output {
            check_output(path, [self.data.as_path()])?;
            output::warn_if_misnamed(path, session.json, session);
        }
        let mut options = self.reading.options();
        options.expects_series = kernel.reads_series();
        let mut reader = Reader::open(&self.data, &options)?;
        let left_out = choose_columns(&reader, &[self.target.as_slice(), &self.drop].concat())?;
        left_out.iter().for_each(|&at| reader.set_type(at, ColumnType::Text));
        let table = match read_all(&mut reader, session)? {
            Data::Table(table) => table,
            Data::Libsvm(data) => {
                let base = u32::from(!data.zero_based);
                let preparation = Preparation::of_indexed(&data.features, base, Scaling::None);
                return Ok((kernel, data.features.into(), Some(preparation)));
            }
            Data::Sequences(records) => return Ok((kernel, records.sequences.into(), None)),
            _ => return Err(unusable(&reader)),
        };
        let roles = self.roles(&table, &kernel, &left_out, session);
        let recipe = Recipe {
            roles,
            scaling: Some(Scaling::None),
            kernel: Some(kernel.clone()),
            ..Recipe::default()
        };
        let (plan, mut findings) = (recipe.plan(&table)?, Findings::default());
        let preparation = plan.learn(&table, None)?;
        let (mut samples, mut skipped) =
            (preparation.apply(&table, &mut findings)?, SkippedRows::default());
        if let Some(kept) = skipped.sift(&kernel, (&table, &samples), self.reading.skip_invalid)? {
            samples = samples.select(&kept);
        }
        session.notices(
            plan.notices.iter().cloned().chain(findings.notices()).chain(skipped.notice()),
        );
        Ok((kernel, samples, Some(preparation)))
    }

    /// Every number counts, even one that looks like a row number, since nothing is learned here.
    fn roles(
        &self,
        table: &Table,
        kernel: &Kernel,
        left_out: &[usize],
        session: &Session,
    ) -> Vec<(usize, Role)> {
        let (needs, columns) = (kernel.needs(), table.columns());
        let mut roles =
            Vec::from_iter(left_out.iter().map(|&at| (at, Role::LeftOut(Reason::Dropped))));
        let data: Vec<_> =
            (0..columns.len()).filter(|&at| !columns[at].declared().is_index).collect();
        let numbers =
            data.iter().copied().filter(|&at| columns[at].column_type() == ColumnType::Number);
        roles.extend(numbers.map(|at| (at, Role::Number)));
        if let [_, .., at] = data[..] {
            let last = &columns[at];
            let own = [Column::Position(at), last.name().into()];
            let is_named = needs.number_columns.iter().any(|column| own.contains(column));
            let takes_text = needs.text || !needs.text_columns.is_empty();
            let is_label = last.column_type() == ColumnType::Text && needs.numbers && !takes_text;
            let is_open = self.target.is_none() && !left_out.contains(&at);
            if is_label && !is_named && is_open {
                session.notice(format_args!(
                    "the last column, {:?}, is treated as the labels and left out; --target \
                     names another",
                    last.name()
                ));
                roles.push((at, Role::LeftOut(Reason::Target)));
            }
        }
        roles
    }

    fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        output::write(self.output.as_deref(), fill)
    }
}

fn write_numbers(out: &mut dyn Write, row: &[f64]) -> Result<()> {
    for (at, &value) in row.iter().enumerate() {
        write!(out, "{}{}", if at == 0 { "" } else { "," }, Exact(value))?;
    }
    Ok(writeln!(out)?)
}

fn write_features(
    out: &mut dyn Write,
    names: &[String],
    features: &Matrix,
    json: bool,
) -> Result<()> {
    let row = |row| (0..names.len()).map(move |column| features.row(row).get(column));
    if json {
        let rows: Vec<Vec<_>> = (0..features.rows()).map(|at| row(at).collect()).collect();
        return Ok(writeln!(out, "{}", json!({ "names": names, "features": rows }))?);
    }
    let mut records = Records::begin(out, names, false)?;
    for at in 0..features.rows() {
        records.write(&row(at).map(Cell::Number).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn check_json(found: &Validity) -> String {
    let fields = json!({
        "valid": found.valid,
        "by_construction": found.by_construction,
        "symmetric": found.symmetric,
        "smallest_eigenvalue": found.smallest_eigenvalue,
        "witness": found.witness,
        "rows_checked": found.rows_checked,
    });
    format!("{fields}\n")
}

fn check_text(kernel: &Kernel, found: &Validity) -> String {
    let mut lines = vec![
        ["kernel".into(), kernel.to_string()],
        ["verdict".into(), found.to_string()],
        ["rows checked".into(), found.rows_checked.to_string()],
        ["symmetric".into(), if found.symmetric { "yes" } else { "no" }.into()],
        ["smallest eigenvalue".into(), rounded(found.smallest_eigenvalue, 6)],
    ];
    if let Some(witness) = &found.witness {
        let entries = listed(witness.iter().map(|&entry| rounded(entry, 4)), 12);
        lines.push(["witness".into(), format!("cᵀKc < 0 for c = ({entries})")]);
    }
    aligned(&lines.into_iter().map(Vec::from).collect::<Vec<_>>(), 2)
}
