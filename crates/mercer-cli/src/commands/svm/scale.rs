//! `mercer svm-scale`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use mercer_io::libsvm::{General, Interval, Ranges};

use super::flags::Flags;
use super::{Args, Labels, Rows};
use crate::session::Session;
use crate::{interrupt, output, text};

const USAGE: &str = "\
Usage: svm-scale [options] data_filename
options:
-l lower       : the least value that a feature gets (default -1)
-u upper       : the greatest value that a feature gets (default +1)
-y lower upper : also scale the labels, to these limits
-s file        : save the ranges, to scale later data alike
-r file        : scale by saved ranges
";

pub(crate) fn run(args: Args, session: &Session) -> Result<()> {
    let Some(mut flags) = Flags::new(args, USAGE)? else { return Ok(()) };
    let mut target = Interval { low: -1.0, high: 1.0 };
    let (mut label_target, mut save, mut restore) = (None, None, None);
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "-l" => target.low = flags.number()?,
            "-u" => target.high = flags.number()?,
            "-y" => label_target = Some(Interval { low: flags.number()?, high: flags.number()? }),
            "-s" => save = Some(flags.path()?),
            "-r" => restore = Some(flags.path()?),
            _ => return Err(flags.unknown()),
        }
    }
    let files = flags.files(1, 1)?;
    if let Some(wrong) = label_target.into_iter().chain([target]).find(|to| to.low >= to.high) {
        bail!("the lower limit, {}, must be below the upper, {}", wrong.low, wrong.high);
    }
    if save.is_some() && restore.is_some() {
        bail!("-s saves ranges and -r uses saved ones; give only one of them");
    }

    let labels = if label_target.is_some() { Labels::Required } else { Labels::Optional };
    let rows = Rows::new(Rows::open(&files[0], labels)?.read_all()?, labels)?;
    let found = || rows.labels.iter().fold(Interval::EMPTY, |all, &label| all.including(label));
    let labels = label_target.map(|target| (found(), target));
    let mut ranges = Ranges { labels, target, features: Ranges::measure(&rows.features) };
    if let Some(path) = &restore {
        let saved = read_ranges(path)?;
        let unseen = ranges.features.keys().filter(|index| !saved.features.contains_key(index));
        let unseen = text::listed(unseen, 10);
        if !unseen.is_empty() {
            session.warn(format_args!(
                "{} has no range for index {unseen}, which is scaled to 0",
                path.display()
            ));
        }
        ranges = Ranges { labels: saved.labels.or(labels), ..saved };
    }
    if let Some(path) = &save {
        output::write(Some(path), |out| Ok(write!(out, "{ranges}")?))?;
    }

    let mut written = 0;
    output::write(None, |out| write_rows(&rows, &ranges, out).map(|count| written = count))?;
    let read = rows.features.sparse_parts().map_or(0, |parts| parts.2.len());
    if written > read {
        session.warn(format_args!(
            "scaling turned {read} stored values into {written}; -l 0 keeps sparse data sparse if \
             none of it is negative"
        ));
    }
    Ok(())
}

fn read_ranges(path: &Path) -> Result<Ranges> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Ranges::parse(&path.display().to_string(), &text)?)
}

/// Writes the scaled rows, and counts the values that are not 0.
fn write_rows(rows: &Rows, ranges: &Ranges, out: &mut dyn Write) -> Result<usize> {
    let scaled =
        |index, value| ranges.features.get(&index).map(|from| from.map_to(ranges.target, value));
    // Only these need a look where a row does not have them, which keeps sparse data quick.
    let moves_zero = |index: &usize| scaled(*index, 0.0) != Some(0.0);
    let always: BTreeSet<usize> = ranges.features.keys().copied().filter(moves_zero).collect();
    let (mut written, mut entries) = (0, Vec::new());
    for (row, &label) in rows.labels.iter().enumerate() {
        interrupt::check()?;
        let label = ranges.labels.map_or(label, |(from, target)| from.map_to(target, label));
        write!(out, "{} ", General(label, 17))?;
        rows.features.row(row).for_each(|index, value| entries.push((index, value)));
        entries.extend(always.iter().map(|&index| (index, 0.0)));
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        for (index, value) in entries.drain(..) {
            match scaled(index, value).filter(|&value| value != 0.0) {
                Some(value) if value.is_finite() => write!(out, "{index}:{} ", General(value, 6))?,
                Some(_) => bail!("line {}: index {index} is too large to scale", rows.lines[row]),
                None => continue,
            }
            written += 1;
        }
        writeln!(out)?;
    }
    Ok(written)
}
