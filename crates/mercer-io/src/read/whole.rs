//! A table whose reader knows the type of every column, as for series and graphs.

use mercer::internal::{Declared, Origin};
use mercer::{ColumnType, Result, Table};

use super::cells::Quota;

/// A table that has been read whole, and is handed out as any other.
pub(super) struct WholeTable {
    table: Table,
    names: Vec<String>,
    declared: Vec<Declared>,
    /// Whether each column is wanted as text. Text that is wanted as numbers is parsed where it is
    /// used.
    as_text: Vec<bool>,
    next_row: usize,
}

impl WholeTable {
    pub fn new(table: Table) -> Self {
        let columns = table.columns();
        Self {
            names: columns.iter().map(|column| column.name().into()).collect(),
            declared: columns.iter().map(|column| column.declared()).collect(),
            as_text: vec![false; columns.len()],
            next_row: 0,
            table,
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn declared(&self) -> &[Declared] {
        &self.declared
    }

    /// A structured column keeps its type.
    pub fn set_type(&mut self, index: usize, column_type: ColumnType) {
        if let Some(column) = self.table.columns().get(index) {
            self.as_text[index] =
                column_type == ColumnType::Text && column.column_type() != ColumnType::Structured;
        }
    }

    pub fn read(&mut self, quota: Quota) -> Result<Option<Table>> {
        let (first, left) = (self.next_row, self.table.rows() - self.next_row);
        if left == 0 {
            return Ok(None);
        }
        self.next_row += left.min(quota.rows_of(0));
        let rows: Vec<u32> = (first as u32..self.next_row as u32).collect();
        let is_all = rows.len() == self.table.rows();
        let columns = self.table.columns().iter().zip(&self.as_text).map(|(column, &as_text)| {
            let column = if is_all { column.clone() } else { column.select(&rows) };
            if as_text { column.to_text() } else { column }
        });
        let Origin { source, unit, lines, has_header } = self.table.origin();
        let lines = lines[first..self.next_row].to_vec();
        let origin = Origin { source: source.clone(), unit, lines, has_header: *has_header };
        Table::with_origin(columns.collect(), origin).map(Some)
    }
}
