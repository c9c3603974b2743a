//! Settles spellings that can be read in two ways: `1,234` may have thousands or decimals, and
//! `01/02/2024` may be in February or January. A cell that can be read only one way decides.

use mercer::ColumnType;

use super::cells::{Cells, Raw};
use super::date;
use super::missing::MissingValues;
use super::number::{self, Mark};

/// A column's vote is settled by this many cells.
const ENOUGH_CELLS: usize = 100;

/// How a column writes its numbers or dates.
#[derive(Default)]
pub(super) struct Survey {
    /// Between a point and a comma as the decimal mark.
    pub marks: Vote,
    /// Between the day first and the month first.
    pub date_orders: Vote,
    /// The unit that follows every number, or nothing.
    pub unit: String,
}

impl Survey {
    pub fn of(raw: &Raw, wanted: Option<ColumnType>, missing: &MissingValues) -> Self {
        let mut survey = Self::default();
        let Raw::Cells(cells) = raw else { return survey };
        let is_missing = |cell: &str| missing.in_numbers(cell);
        let holds = |a, b| memchr::memchr2(a, b, cells.joined().as_bytes()).is_some();
        let may_be = |kind| wanted.is_none_or(|wanted| wanted == kind);
        if may_be(ColumnType::Number) {
            let mut units = cells.iter().filter(|cell| !is_missing(cell)).map(number::unit_of);
            let unit =
                units.next().flatten().filter(|&first| units.all(|unit| unit == Some(first)));
            survey.unit = unit.unwrap_or_default().into();
        }
        if may_be(ColumnType::Number) && holds(b'.', b',') {
            survey.marks = Vote::of(cells, is_missing, |cell| {
                let bare = number::without_unit(cell, &survey.unit);
                [Mark::Point, Mark::Comma].map(|mark| number::parse(bare, mark))
            });
        }
        if may_be(ColumnType::Date) && holds(b'/', b'-') {
            let readings = |cell: &str| [true, false].map(|day_first| date::parse(cell, day_first));
            survey.date_orders = Vote::of(cells, is_missing, readings);
        }
        survey
    }
}

/// What a column's cells say about two readings.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    /// How many cells make sense only in the first reading, and only in the second.
    only: [usize; 2],
    /// The first row that has a different value in each reading.
    pub ambiguous: Option<usize>,
}

impl Vote {
    /// Reads the cells that are not missing values both ways. A column of mostly other things has
    /// no vote.
    fn of(
        cells: &Cells,
        is_missing: impl Fn(&str) -> bool,
        readings: impl Fn(&str) -> [Option<f64>; 2],
    ) -> Self {
        let (mut vote, mut read, mut unread) = (Self::default(), 0, 0);
        for (row, cell) in cells.iter().enumerate().filter(|(_, cell)| !is_missing(cell)) {
            let both = readings(cell);
            match both {
                [Some(_), None] => vote.only[0] += 1,
                [None, Some(_)] => vote.only[1] += 1,
                [first, second] if first != second => _ = vote.ambiguous.get_or_insert(row),
                _ => {}
            }
            *(if both == [None, None] { &mut unread } else { &mut read }) += 1;
            if vote.only[0] + vote.only[1] >= ENOUGH_CELLS || unread >= read + ENOUGH_CELLS {
                break;
            }
        }
        if unread > read { Self::default() } else { vote }
    }

    /// The reading, 0 or 1, that more cells need.
    fn winner(self) -> Option<usize> {
        (self.only != [0, 0]).then_some(usize::from(self.only[1] > self.only[0]))
    }
}

/// The readings that a file's columns have needed so far. It lasts from batch to batch.
#[derive(Default)]
pub(super) struct Convention {
    by_column: Vec<Option<usize>>,
    used: [bool; 2],
}

impl Convention {
    pub fn record(&mut self, votes: impl ExactSizeIterator<Item = Vote>) {
        self.by_column.resize(votes.len(), None);
        for (known, vote) in self.by_column.iter_mut().zip(votes) {
            *known = known.or(vote.winner());
            known.iter().for_each(|&reading| self.used[reading] = true);
        }
    }

    /// The reading that the column's own cells need.
    pub fn own_reading(&self, column: usize) -> Option<usize> {
        self.by_column[column]
    }

    /// The column's own reading, or else the one on which all the other columns agree.
    pub fn reading(&self, column: usize) -> Option<usize> {
        self.by_column[column].or((self.used[0] != self.used[1]).then_some(self.used[1].into()))
    }
}
