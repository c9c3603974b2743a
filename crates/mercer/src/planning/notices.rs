//! The guesses about a table's columns that the user may want to overrule.

use super::Role;
use crate::Table;
use crate::data::{Reason, Values, Vocabulary};
use crate::words::{ITEMS_SHOWN, listed, quoted};

pub(super) fn notices(table: &Table, roles: &[Role]) -> Vec<String> {
    let kinds = [
        (
            Role::LeftOut(Reason::Identifier),
            "left out as identifiers",
            "`treat_as` COLUMN=number, category or text keeps one",
        ),
        (Role::LeftOut(Reason::Constant), "left out as constant or empty", ""),
        (
            Role::LeftOut(Reason::Unused),
            "left out, as the kernel has no use for them",
            "on(KERNEL, COLUMN) gives a column its own kernel",
        ),
        (Role::Date, "dates, used as days since 1970", "`drop` leaves one out"),
    ];
    let notice = |(role, what, remedy): (Role, &str, &str)| {
        let chosen = table.columns().iter().zip(roles).filter(|column| *column.1 == role);
        let names = quoted(chosen.map(|column| column.0.name()));
        let remedy = if remedy.is_empty() { String::new() } else { format!(" ({remedy})") };
        (!names.is_empty()).then(|| format!("{what}: {names}{remedy}"))
    };
    kinds.into_iter().filter_map(notice).chain(lookalikes(table, roles)).collect()
}

/// Tells of categories that may be one, typed in two ways.
fn lookalikes(table: &Table, roles: &[Role]) -> Option<String> {
    let mut pairs = Vec::new();
    for (column, role) in table.columns().iter().zip(roles) {
        if let (Role::Category, Values::Text { distinct, .. }) = (role, column.values()) {
            let alike = Vocabulary::lookalikes(distinct.iter()).into_iter();
            pairs.extend(alike.map(|(a, b)| format!("{a:?} and {b:?} in {:?}", column.name())));
        }
    }
    let pairs = listed(pairs, ITEMS_SHOWN);
    (!pairs.is_empty()).then(|| {
        format!(
            "kept as different categories, though nearly alike: {pairs} (spell them alike if they \
             are one)"
        )
    })
}
