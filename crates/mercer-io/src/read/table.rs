//! A table of any format: its names, and its blocks of cells turned into typed columns.

use std::collections::{HashMap, HashSet};

use mercer::internal::{Declared, Origin, in_pool};
use mercer::{ColumnType, Error, Result, Table};
use rayon::prelude::*;

use super::ReadOptions;
use super::cells::{Opened, Quota, Raw, Typed, trim};
use super::convention::{Convention, Survey, Vote};
use super::declared::Declaration;
use super::limits::{self, excerpt};
use super::missing::MissingValues;
use super::number::Mark;
use super::typing::{Remark, Typing, tidy};

pub(super) struct TableReader {
    source: String,
    table: Opened,
    /// The types that the caller set, which overrule the declared ones.
    types: Vec<Option<ColumnType>>,
    missing: MissingValues,
    /// For the few columns in which a usual spelling of a missing value is a known category.
    missing_by_column: HashMap<usize, MissingValues>,
    mark: Option<Mark>,
    day_first: Option<bool>,
    marks: Convention,
    date_orders: Convention,
    has_assumed_mark: bool,
    /// The units that the user has been told of, and their columns.
    units: HashSet<(usize, String)>,
}

impl TableReader {
    pub fn new(source: &str, mut table: Opened, options: &ReadOptions) -> Result<Self> {
        limits::check_columns(source, table.names.len())?;
        table.names = distinct_names(&table.names);
        table.types.resize(table.names.len(), None);
        table.declared.resize(table.names.len(), Declared::default());
        let types = vec![None; table.names.len()];
        let mark = match options.decimal {
            None => None,
            Some('.') => Some(Mark::Point),
            Some(',') => Some(Mark::Comma),
            Some(other) => {
                return Err(Error::Data(format!("--decimal must be '.' or ',', not {other:?}")));
            }
        };
        Ok(Self {
            source: source.into(),
            table,
            types,
            missing: MissingValues::new(options),
            missing_by_column: HashMap::new(),
            mark,
            day_first: options.day_first,
            marks: Convention::default(),
            date_orders: Convention::default(),
            has_assumed_mark: false,
            units: HashSet::new(),
        })
    }

    pub fn names(&self) -> &[String] {
        &self.table.names
    }

    pub fn has_header(&self) -> bool {
        self.table.has_header
    }

    pub fn set_type(&mut self, index: usize, column_type: ColumnType) {
        if let Some(slot) = self.types.get_mut(index) {
            *slot = Some(column_type);
        }
    }

    pub fn declared(&self) -> &[Declared] {
        &self.table.declared
    }

    pub fn expect_values(&mut self, index: usize, values: &[String]) {
        if let Some(missing) = self.missing.with_values(values) {
            self.missing_by_column.insert(index, missing);
        }
    }

    fn missing(&self, column: usize) -> &MissingValues {
        self.missing_by_column.get(&column).unwrap_or(&self.missing)
    }

    pub fn read(&mut self, quota: Quota, notices: &mut Vec<String>) -> Result<Option<Table>> {
        let block = self.table.blocks.read(quota, notices)?;
        if block.lines.is_empty() {
            return Ok(None);
        }
        let unset = |declared| if quota == Quota::ALL { declared } else { Some(ColumnType::Text) };
        let types = self.types.iter().zip(&self.table.types);
        let types: Vec<_> = types.map(|(set, &declared)| set.or(unset(declared))).collect();

        let missing = &self.missing;
        let poll = |(raw, &wanted)| Survey::of(raw, wanted, missing);
        let mut surveys: Vec<_> =
            in_pool(|| block.columns.par_iter().zip(&types).map(poll).collect());
        self.marks.record(surveys.iter().map(|survey| survey.marks));
        self.date_orders.record(surveys.iter().map(|survey| survey.date_orders));

        let place = |column: usize, Remark { row, text }| {
            let (unit, name) = (self.table.unit, excerpt(&self.table.names[column]));
            format!("{}, {unit} {}, column {name}: {text}", self.source, block.lines[row])
        };
        let (mut jobs, mut assumed, mut believed) = (Vec::new(), None, Vec::new());
        for (at, (raw, typed)) in block.columns.into_iter().zip(block.typed).enumerate() {
            let typed = typed.filter(|typed| typed.can_be(types[at]));
            let is_guessed = matches!(typed, None | Some(Typed::Mixed(_)));
            let typing = match is_guessed {
                true => self.typing(at, &raw, &surveys[at], &mut assumed),
                false => self.typing(at, &raw, &surveys[at], &mut None),
            };
            if let (true, Err(remark)) = (is_guessed, &typing) {
                return Err(Error::Data(place(at, remark.clone())));
            }
            believed.extend((!is_guessed).then_some(at));
            let (name, declared) = (&self.table.names[at], self.table.declared[at]);
            let declaration =
                Declaration { name, missing: self.missing(at), declared, wanted: types[at] };
            jobs.push((declaration, typing, raw, typed));
        }
        let read =
            |(declaration, typing, raw, typed)| Declaration::read(&declaration, typing, raw, typed);
        let converted: Vec<_> = in_pool(|| jobs.into_par_iter().map(read).collect());
        believed.into_iter().for_each(|at| surveys[at].unit.clear());
        let mut columns = Vec::with_capacity(converted.len());
        for (at, result) in converted.into_iter().enumerate() {
            let (column, remark) = result.map_err(|remark| Error::Data(place(at, remark)))?;
            notices.extend(remark.map(|remark| place(at, remark)));
            columns.push(column);
        }
        if let Some((at, remark)) = assumed.filter(|_| !self.has_assumed_mark) {
            notices.push(place(at, remark));
            self.has_assumed_mark = true;
        }
        for (at, Survey { unit, .. }) in surveys.into_iter().enumerate() {
            if !unit.is_empty() && self.units.insert((at, unit.clone())) {
                let (source, name) = (&self.source, excerpt(&self.table.names[at]));
                notices.push(format!(
                    "{source}, column {name}: read as numbers, in the unit {unit:?}"
                ));
            }
        }
        let Opened { unit, has_header, .. } = self.table;
        let origin = Origin { source: self.source.clone(), unit, lines: block.lines, has_header };
        Table::with_origin(columns, origin).map(Some)
    }

    /// How to read column `at`, unless one of its cells could mean two things. `assumed` takes the
    /// first cell for which the likelier meaning was chosen.
    fn typing<'a>(
        &'a self,
        at: usize,
        raw: &Raw,
        survey: &'a Survey,
        assumed: &mut Option<(usize, Remark)>,
    ) -> Result<Typing<'a>, Remark> {
        let ambiguous = |vote: Vote| match (raw, vote.ambiguous) {
            (Raw::Cells(cells), Some(row)) => cells.iter().nth(row).map(|cell| (row, cell)),
            _ => None,
        };
        // A sheet's true numbers have points, whatever mark its numbers stored as text have.
        let separator = self.table.separator;
        let reading =
            if separator.is_some() { self.marks.reading(at) } else { self.marks.own_reading(at) };
        let mark = self.mark.or(reading.map(|i| [Mark::Point, Mark::Comma][i]));
        if let Some((row, cell)) = ambiguous(survey.marks).filter(|_| mark.is_none()) {
            let doubt = format!("{} could have decimals or thousands", excerpt(cell));
            // Commas between cells go with decimal points, and semicolons with either mark.
            match (separator, cell.contains(',')) {
                (Some(b',') | None, false) => {}
                (Some(b';'), _) | (None | Some(..b',' | b'-'..), true) => {
                    let remedy = "pass --decimal point or --decimal comma";
                    let text = format!("{doubt}, and no other number shows which; {remedy}");
                    return Err(Remark { row, text });
                }
                _ => {
                    let remedy = "pass --decimal comma if that is wrong";
                    let text =
                        format!("{doubt}, and a point is taken as the decimal mark; {remedy}");
                    assumed.get_or_insert((at, Remark { row, text }));
                }
            }
        }
        let day_first = self.day_first.or(self.date_orders.reading(at).map(|i| i == 0));
        if let Some((row, cell)) = ambiguous(survey.date_orders).filter(|_| day_first.is_none()) {
            let text = format!(
                "{} could start with the day or the month, and no other date shows which; pass \
                 --date-order dmy or --date-order mdy",
                excerpt(cell)
            );
            return Err(Remark { row, text });
        }
        let (mark, day_first) = (mark.unwrap_or(Mark::Point), day_first.unwrap_or(true));
        Ok(Typing {
            name: &self.table.names[at],
            missing: self.missing(at),
            mark,
            day_first,
            unit: &survey.unit,
        })
    }
}

/// Tidies the names, calls a nameless column by its position, and numbers the repeats of a name.
fn distinct_names(names: &[String]) -> Vec<String> {
    let (mut taken, mut repeats) = (HashSet::new(), HashMap::new());
    let distinct = |(at, name): (usize, &String)| {
        let name = tidy(trim(name)).split_whitespace().collect::<Vec<_>>().join(" ");
        let name = if name.is_empty() { format!("column {}", at + 1) } else { name };
        let mut chosen = name.clone();
        while !taken.insert(chosen.clone()) {
            let count = repeats.entry(name.clone()).and_modify(|count| *count += 1).or_insert(2);
            chosen = format!("{name} ({count})");
        }
        chosen
    };
    names.iter().enumerate().map(distinct).collect()
}
