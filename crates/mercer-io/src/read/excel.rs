//! One sheet of an Excel or OpenDocument workbook.

use std::fmt::Display;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, Range, Reader, SheetVisible};
use mercer::internal::{iso_date, loose_key};
use mercer::{Error, Result};

use super::ReadOptions;
use super::cells::{Cells, Records, trim};
use super::date::days_since_1970;
use super::limits::excerpt;
use super::source::Source;
use super::table::Opened;

struct Sheet {
    cells: Range<Data>,
    /// The next row of `cells`.
    row: usize,
    /// The rows of the sheet above `cells`.
    margin: u64,
    /// Whether numbers stored as text have decimal commas. True numbers are then spelled so too.
    has_commas: bool,
}

pub(super) fn open(
    mut source: Source,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Opened> {
    let bytes: Arc<[u8]> = source.read_whole()?.into();
    let name = source.name;
    let unreadable = |why: &dyn Display| {
        Error::Data(format!(
            "{name} cannot be read as a workbook ({why}); if it is damaged or has a password, \
             save it again"
        ))
    };
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|e| unreadable(&e))?;
    let sheets = workbook.sheets_metadata().to_vec();
    let listed = sheets.iter().map(|sheet| excerpt(&sheet.name)).collect::<Vec<_>>().join(", ");
    let mut candidates: Vec<_> =
        sheets.iter().filter(|s| s.visible == SheetVisible::Visible).collect();
    if let Some(wanted) = &options.sheet {
        let by_name = sheets.iter().find(|sheet| loose_key(&sheet.name) == loose_key(wanted));
        let by_position = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let missing = || Error::Data(format!("{name} has no sheet {wanted:?}; it has {listed}"));
        candidates = vec![by_name.or_else(by_position).ok_or_else(missing)?];
    }
    // A cover or a page of notes often comes first, so the sheet with the most cells is the data.
    let (mut best, mut filled_sheets) = (None::<(usize, _, _)>, 0);
    for sheet in candidates {
        let cells = workbook.worksheet_range(&sheet.name).map_err(|e| unreadable(&e))?;
        let count = cells.used_cells().count();
        filled_sheets += usize::from(count > 0);
        if best.as_ref().is_none_or(|&(most, ..)| count > most) {
            best = Some((count, &sheet.name, cells));
        }
    }
    let Some((_, chosen, cells)) = best else {
        return Err(Error::Data(format!("{name} is empty")));
    };
    if filled_sheets > 1 {
        let chosen = excerpt(chosen);
        notices
            .push(format!("{name}: read {chosen}, the largest of {listed}; --sheet names another"));
    }
    let margin = cells.start().map_or(0, |start| start.0.into());
    let row = options.skip.unwrap_or(0).saturating_sub(margin) as usize;
    let sheet = Sheet { cells, row, margin, has_commas: options.decimal == Some(',') };
    super::grid::open(name, Box::new(sheet), None, options, notices)
}

impl Records for Sheet {
    fn next(&mut self, record: &mut Cells) -> Result<Option<u64>> {
        if self.row >= self.cells.height() {
            return Ok(None);
        }
        record.clear();
        for cell in &self.cells[self.row] {
            match cell {
                Data::String(text) => record.push(trim(text)),
                Data::Float(value) if self.has_commas => {
                    record.push(&value.to_string().replace('.', ","));
                }
                other => record.push(&spelled(other)),
            }
        }
        self.row += 1;
        Ok(Some(self.margin + self.row as u64))
    }
}

/// A cell as a CSV file would hold it, with nothing rounded away.
fn spelled(cell: &Data) -> String {
    match cell {
        Data::Empty | Data::Error(_) => String::new(),
        Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        Data::DateTime(time) if time.is_datetime() && (1.0..3e6).contains(&time.as_f64()) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            let days = days_since_1970(year.into(), month.into(), day.into());
            days.map_or_else(String::new, |days| iso_date(days as f64 + time.as_f64().fract()))
        }
        other => other.to_string(),
    }
}
