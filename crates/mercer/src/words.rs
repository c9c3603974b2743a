//! Counts and lists in messages.

use std::fmt::Display;

/// How many items a message lists, unless the reader has to choose among them.
pub(crate) const ITEMS_SHOWN: usize = 8;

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
    listed_texts(&mut items.into_iter().map(|item| item.to_string()), most)
}

/// The first few `names` in quotes, and how many more there are.
pub(crate) fn quoted<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    listed(names.into_iter().map(|name| format!("{:?}", name.as_ref())), ITEMS_SHOWN)
}

fn listed_texts(items: &mut dyn Iterator<Item = String>, most: usize) -> String {
    let shown: Vec<_> = items.take(most).collect();
    match (items.next(), items.count()) {
        (None, _) => shown.join(", "),
        (Some(last), 0) => format!("{}, {last}", shown.join(", ")),
        (_, more) => format!("{} and {} more", shown.join(", "), grouped(more + 1)),
    }
}
