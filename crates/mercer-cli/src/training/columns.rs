//! The flags that say what a table's columns are for.

use anyhow::Result;
use clap::ValueEnum;
use mercer::ColumnType;
use mercer::internal::{Reason, Role, Scaling, choose_column};
use mercer_io::Reader;

use crate::failure::usage;
use crate::files::choose_columns;

#[derive(clap::Args)]
#[command(next_help_heading = "Columns (by name, or counted from 1)")]
pub(crate) struct ColumnArgs {
    /// The column to predict; ridge takes several [default: the last]
    #[arg(long, short, value_name = "COLUMN")]
    pub(super) target: Vec<String>,
    /// The class that high scores mean [default: the first FASTA file, or the last label in order]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    pub(super) positive: Option<String>,
    /// Leave out a column, or several with commas between
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Say that a column is a number, category, text or date; may be repeated
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = parse_type)]
    types: Vec<(String, Role)>,
    /// The column that says how much each row counts
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// How to scale numbers [default: standard; none for LIBSVM files and histogram kernels]
    #[arg(long, value_name = "RULE")]
    scale: Option<Scale>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scale {
    /// As they are
    None,
    /// To mean 0 and standard deviation 1
    Standard,
    /// To [-1, 1]
    Range,
}

/// The columns that the flags name, by position from 0.
#[derive(Default)]
pub(super) struct Chosen {
    pub(super) targets: Vec<usize>,
    pub(super) weights: Option<usize>,
    pub(super) dropped: Vec<usize>,
    pub(super) types: Vec<(usize, Role)>,
}

impl ColumnArgs {
    pub(super) fn scaling(&self) -> Option<Scaling> {
        self.scale.map(|scale| match scale {
            Scale::None => Scaling::None,
            Scale::Standard => Scaling::Standard,
            Scale::Range => Scaling::Range,
        })
    }

    /// Finds the columns among those of `reader`, and tells it their types.
    pub(super) fn choose(&self, reader: &mut Reader) -> Result<Chosen> {
        if !reader.format().is_table() {
            return self.refuse_for(reader).map(|()| Chosen::default());
        }
        let find = |name: &str| choose_column(reader.names(), name, reader.name());
        let list = |flags: &[String]| -> Result<Vec<usize>> {
            let mut all = choose_columns(reader, flags)?;
            all.sort_unstable();
            all.dedup();
            Ok(all)
        };
        let types = self.types.iter().map(|(name, role)| Ok((find(name)?, *role)));
        let chosen = Chosen {
            targets: list(&self.target)?,
            weights: self.weights.as_deref().map(find).transpose()?,
            dropped: list(&self.drop)?,
            types: types.collect::<mercer::Result<_>>()?,
        };
        let mut taken: Vec<_> = chosen.left_out().map(|(at, _)| at).collect();
        taken.sort_unstable();
        if let Some(twice) = taken.windows(2).find(|pair| pair[0] == pair[1]) {
            let name = &reader.names()[twice[0]];
            return Err(usage(format!(
                "column {name:?} is named by more than one of --target, --weights and --drop"
            )));
        }
        let given = chosen.types.iter().map(|&(at, role)| match role {
            Role::Number => (at, ColumnType::Number),
            Role::Date => (at, ColumnType::Date),
            _ => (at, ColumnType::Text),
        });
        let unread = chosen.dropped.iter().map(|&at| (at, ColumnType::Text));
        for (at, kind) in
            given.chain(unread).chain(chosen.weights.map(|at| (at, ColumnType::Number)))
        {
            reader.set_type(at, kind);
        }
        Ok(chosen)
    }

    fn refuse_for(&self, reader: &Reader) -> Result<()> {
        let flags = [
            ("--target", !self.target.is_empty()),
            ("--drop", !self.drop.is_empty()),
            ("--type", !self.types.is_empty()),
            ("--weights", self.weights.is_some()),
        ];
        match flags.into_iter().find(|flag| flag.1) {
            None => Ok(()),
            Some((flag, _)) => Err(usage(format!(
                "{flag} names a column of a table, and {} is a {} file; leave the flag out",
                reader.name(),
                reader.format()
            ))),
        }
    }
}

impl Chosen {
    fn left_out(&self) -> impl Iterator<Item = (usize, Role)> {
        let targets = self.targets.iter().map(|&at| (at, Reason::Target));
        let dropped = self.dropped.iter().map(|&at| (at, Reason::Dropped));
        let all = targets.chain(dropped).chain(self.weights.map(|at| (at, Reason::Weights)));
        all.map(|(at, reason)| (at, Role::LeftOut(reason)))
    }

    /// What the flags say of each column. The first word on a column is the one that counts.
    pub(super) fn roles(&self) -> Vec<(usize, Role)> {
        self.left_out().chain(self.types.iter().rev().copied()).collect()
    }

    pub(super) fn type_of(&self, column: usize) -> Option<Role> {
        self.types.iter().rfind(|given| given.0 == column).map(|given| given.1)
    }
}

fn parse_type(text: &str) -> Result<(String, Role), &'static str> {
    let advice = "give COLUMN=TYPE, where TYPE is number, category, text or date";
    let (column, kind) = text.rsplit_once('=').ok_or(advice)?;
    let role = match kind.trim().to_lowercase().as_str() {
        "number" => Role::Number,
        "category" => Role::Category,
        "text" => Role::Text,
        "date" => Role::Date,
        _ => return Err(advice),
    };
    Ok((column.into(), role))
}
