//! Chooses the sheet of an Excel or OpenDocument workbook.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Reader, SheetType, SheetVisible};
use mercer::internal::loose_key;
use mercer::{Error, Result};

use super::ReadOptions;
use super::cells::Opened;
use super::limits::excerpt;
use super::sheet::Sheet;
use super::source::Source;

pub(super) fn open(
    mut source: Source,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Opened> {
    let bytes = source.read_whole()?;
    let name = source.name;
    let unreadable = |why: &dyn Display| {
        Error::Data(format!(
            "{name} cannot be read as a workbook ({why}); if it is damaged or has a password, \
             save it again"
        ))
    };
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(&bytes)).map_err(|e| unreadable(&e))?;
    let sheets = workbook.sheets_metadata().to_vec();
    let listed = sheets.iter().map(|sheet| excerpt(&sheet.name)).collect::<Vec<_>>().join(", ");
    let has_cells = |sheet: &&calamine::Sheet| sheet.typ == SheetType::WorkSheet;
    let visible = sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut candidates: Vec<_> = visible.filter(has_cells).collect();
    if let Some(wanted) = &options.sheet {
        let by_name = sheets.iter().find(|sheet| loose_key(&sheet.name) == loose_key(wanted));
        let by_position = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let missing = || Error::Data(format!("{name} has no sheet {wanted:?}; it has {listed}"));
        let sheet = by_name.or_else(by_position).ok_or_else(missing)?;
        if sheet.typ == SheetType::ChartSheet {
            return Err(Error::Data(format!(
                "the sheet {wanted:?} of {name} is a chart; name another of {listed}"
            )));
        }
        candidates = vec![sheet];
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
    super::gather::open(name, Box::new(Sheet::new(cells, options)), None, options, notices)
}
