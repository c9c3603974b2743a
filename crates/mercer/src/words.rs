//! Counts and lists in messages.

use std::fmt::Display;

/// A count with its thousands set apart: 32,561.
pub fn grouped(count: usize) -> String {
    let digits: Vec<char> = count.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// "1 row", or "1,200 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The first `most` of `items` with commas between, and how many more there are.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match (items.next(), items.count()) {
        (None, _) => shown.join(", "),
        (Some(last), 0) => format!("{}, {last}", shown.join(", ")),
        (_, more) => format!("{} and {} more", shown.join(", "), grouped(more + 1)),
    }
}
