//! How two files differ, in words and in JSON.

use mercer::{ColumnDrift, TestResult};
use serde_json::json;

use super::summary::{Summary, brief};
use crate::text::{aligned, counted, grouped, rounded};

const MOST_COLUMNS_SHOWN: usize = 30;

/// What was found in two files.
pub(crate) struct Comparison {
    /// The name of each, and its number of rows.
    pub(crate) files: [(String, usize); 2],
    pub(crate) rows_tested: [usize; 2],
    pub(crate) rows: TestResult,
    pub(crate) columns: Vec<ColumnDrift>,
}

/// A comparison, judged at a significance level.
pub(crate) struct Report<'a> {
    pub(crate) found: &'a Comparison,
    pub(crate) level: f64,
    pub(crate) permutations: usize,
}

impl Report<'_> {
    fn has_drifted(&self, column: &ColumnDrift) -> bool {
        column.adjusted_pvalue <= self.level
    }

    pub(crate) fn json(&self) -> serde_json::Value {
        let Comparison { files, rows_tested, rows, columns } = self.found;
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

    pub(crate) fn text(&self) -> String {
        let Comparison { files, rows_tested, rows, columns } = self.found;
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
        summary.add("kernel", brief(&rows.kernels[0]));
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
