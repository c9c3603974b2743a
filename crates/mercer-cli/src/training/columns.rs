//! The flags that say what a table's columns are for.

use anyhow::Result;
use clap::ValueEnum;
use mercer::internal::choose_column;
use mercer::{ColumnRole, ColumnType, DatasetBuilder, Scaling, Table, TableColumn};
use mercer_io::Reader;

use crate::failure::usage;
use crate::reading::choose_columns;

#[derive(clap::Args)]
#[command(next_help_heading = "Columns (by name, or by position from 1)")]
pub(crate) struct ColumnArgs {
    /// The column to predict [default: the last]; `train --learner ridge` or `gp` takes several
    #[arg(long, short, value_name = "COLUMN")]
    pub(super) target: Vec<String>,
    /// The positive class, which high scores stand for [default: the label that sorts last, or the
    /// first FASTA file]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    pub(super) positive: Option<String>,
    /// Leave out columns, separated by commas
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// Set a column's type to number, category, text or date; may be repeated
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = parse_type)]
    types: Vec<(String, ColumnRole)>,
    /// The column of sample weights
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// The column of groups, such as patients; --folds and --test never split a group
    #[arg(long, value_name = "COLUMN", conflicts_with = "ordered")]
    pub(crate) groups: Option<String>,
    /// The column of dates or times; --folds and --test then train on earlier rows and test on
    /// later ones
    #[arg(long, value_name = "COLUMN")]
    pub(crate) ordered: Option<String>,
    /// How to scale numeric columns [default: standard; none for LIBSVM files and histogram kernels]
    #[arg(long, value_name = "RULE")]
    scale: Option<Scale>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Scale {
    /// Leave them as they are
    None,
    /// Standardise to mean 0 and standard deviation 1
    Standard,
    /// Scale to the range [-1, 1]
    Range,
    /// Take a logarithm that allows 0 and negative values, then standardise
    Log,
    /// Replace by ranks, then standardise
    Quantile,
}

impl From<Scale> for Scaling {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::None => Self::None,
            Scale::Standard => Self::Standard,
            Scale::Range => Self::Range,
            Scale::Log => Self::Log,
            Scale::Quantile => Self::Quantile,
        }
    }
}

/// The columns that the flags name, as the file spells them.
#[derive(Default)]
pub(super) struct Chosen {
    targets: Vec<String>,
    weights: Option<String>,
    groups: Option<String>,
    ordered: Option<String>,
    dropped: Vec<String>,
    roles: Vec<(String, ColumnRole)>,
}

impl ColumnArgs {
    pub(super) fn scaling(&self) -> Option<Scaling> {
        self.scale.map(Into::into)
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
        let roles = self.types.iter().map(|(name, role)| Ok((find(name)?, *role)));
        let (targets, weights) =
            (list(&self.target)?, self.weights.as_deref().map(find).transpose()?);
        let (dropped, roles) = (list(&self.drop)?, roles.collect::<mercer::Result<Vec<_>>>()?);
        let groups = self.groups.as_deref().map(find).transpose()?;
        let ordered = self.ordered.as_deref().map(find).transpose()?;
        // The library refuses this too, but only after the file has been read with these types.
        let mut taken: Vec<_> = targets.iter().chain(&dropped).chain(&weights).collect();
        taken.sort_unstable();
        if let Some(twice) = taken.windows(2).find(|pair| pair[0] == pair[1]) {
            let name = &reader.names()[*twice[0]];
            return Err(usage(format!(
                "column {name:?} is named by more than one of --target, --weights and --drop"
            )));
        }
        roles.iter().for_each(|&(at, role)| set_role(reader, at, role));
        // As numbers, long identifiers would be rounded, and their groups run together.
        let has_type = |at: &usize| roles.iter().any(|role| role.0 == *at) || targets.contains(at);
        let unread = dropped.iter().copied().chain(groups.filter(|at| !has_type(at)));
        let unread = unread.filter(|&at| Some(at) != ordered).map(|at| (at, ColumnType::Text));
        for (at, kind) in unread.chain(weights.map(|at| (at, ColumnType::Number))) {
            reader.set_type(at, kind);
        }
        let name = |at: usize| reader.names()[at].clone();
        Ok(Chosen {
            targets: targets.into_iter().map(name).collect(),
            weights: weights.map(name),
            groups: groups.map(name),
            ordered: ordered.map(name),
            dropped: dropped.into_iter().map(name).collect(),
            roles: roles.into_iter().map(|(at, role)| (name(at), role)).collect(),
        })
    }

    fn refuse_for(&self, reader: &Reader) -> Result<()> {
        let flags = [
            ("--target", !self.target.is_empty()),
            ("--drop", !self.drop.is_empty()),
            ("--type", !self.types.is_empty()),
            ("--weights", self.weights.is_some()),
            ("--groups", self.groups.is_some()),
            ("--ordered", self.ordered.is_some()),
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
    /// The other columns of a file of graphs or series are its labels. They stay targets for a
    /// learner that needs none, which would otherwise learn from them.
    pub(super) fn apart_from_labels(mut self, table: &Table) -> Self {
        let is_data = |column: &&TableColumn| column.column_type() == ColumnType::Structured;
        let (data, labels): (Vec<_>, Vec<_>) = table.columns().iter().partition(is_data);
        if self.targets.is_empty() && !data.is_empty() {
            let is_free =
                |name: &String| self.dropped.iter().chain(&self.weights).all(|n| n != name);
            self.targets =
                labels.iter().map(|column| column.name().into()).filter(is_free).collect();
        }
        self
    }

    pub(super) fn describe(self, mut builder: DatasetBuilder) -> DatasetBuilder {
        builder = self.targets.into_iter().fold(builder, DatasetBuilder::target);
        builder = self.weights.into_iter().fold(builder, DatasetBuilder::weights);
        builder = self.groups.into_iter().fold(builder, DatasetBuilder::groups);
        builder = self.ordered.into_iter().fold(builder, DatasetBuilder::ordered);
        builder = self.dropped.into_iter().fold(builder, DatasetBuilder::drop);
        self.roles.into_iter().fold(builder, |builder, (name, role)| builder.treat_as(name, role))
    }
}

/// Has `reader` read the column `at` as its `role` needs.
pub(crate) fn set_role(reader: &mut Reader, at: usize, role: ColumnRole) {
    let kind = match role {
        ColumnRole::Number => ColumnType::Number,
        ColumnRole::Date => ColumnType::Date,
        _ => ColumnType::Text,
    };
    reader.set_type(at, kind);
}

pub(crate) fn parse_type(text: &str) -> Result<(String, ColumnRole), &'static str> {
    let advice = "give COLUMN=TYPE, where TYPE is number, category, text or date";
    let (column, kind) = text.rsplit_once('=').ok_or(advice)?;
    let role = match kind.trim().to_lowercase().as_str() {
        "number" => ColumnRole::Number,
        "category" => ColumnRole::Category,
        "text" => ColumnRole::Text,
        "date" => ColumnRole::Date,
        _ => return Err(advice),
    };
    Ok((column.into(), role))
}
