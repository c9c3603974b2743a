//! Columns of categories, each of which is an input of strings.

use std::collections::HashSet;

use mercer::internal::{InputColumn, Step, Vocabulary};

use super::graph::{Graph, PREFIX, Value};
use super::{NUMBERS, OUTPUTS, proto};

/// How other programs commonly write a category, such as `True` for `TRUE` and `2.0` for `2`.
const SPELLINGS: [fn(&str) -> String; 5] = [
    str::to_lowercase,
    str::to_uppercase,
    |level| {
        let (first, rest) = level.split_at(level.chars().next().map_or(0, char::len_utf8));
        first.to_uppercase() + &rest.to_lowercase()
    },
    |level| level.parse::<f64>().map_or(level.into(), |number| format!("{number}")),
    |level| level.parse::<f64>().map_or(level.into(), |number| format!("{number:?}")),
];

pub(super) struct Category<'a> {
    /// The name of its input, which is that of the column unless the graph needs it.
    pub(super) input: String,
    column: &'a str,
    pub(super) levels: &'a [String],
}

impl<'a> Category<'a> {
    pub(super) fn all(columns: &'a [InputColumn]) -> Vec<Self> {
        let mut taken: HashSet<String> =
            OUTPUTS.iter().chain(&[NUMBERS, ""]).map(|&name| name.into()).collect();
        let category = |column: &'a InputColumn| match &column.step {
            Step::Category(levels) if !levels.is_empty() => {
                let mut input = column.name.clone();
                while input.starts_with(PREFIX) || !taken.insert(input.clone()) {
                    input.insert(0, '_');
                }
                Some(Self { input, column: &column.name, levels })
            }
            _ => None,
        };
        columns.iter().filter_map(category).collect()
    }

    /// Declares the input, and gives a column of 0 and 1 for each level.
    pub(super) fn indicators(&self, graph: &mut Graph) -> Value {
        let cells = graph.input(&self.input, proto::STRING, None);
        graph.describe_last_input(self.column);
        let cells = graph.along("Unsqueeze", cells, 1);
        let is_spelled = |levels: Vec<String>| {
            let levels = graph.strings(levels);
            graph.apply("Equal", &[cells, levels])
        };
        let matches: Vec<_> = self.spellings().into_iter().map(is_spelled).collect();
        let any = graph.fold("Or", &matches);
        graph.cast(any, graph.real())
    }

    /// Lists of the levels, each in a spelling that mercer itself would take for them.
    fn spellings(&self) -> Vec<Vec<String>> {
        let known = Vocabulary::new(self.levels.iter().map(String::as_str));
        let mut lists = vec![self.levels.to_vec()];
        for spell in SPELLINGS {
            let respelled = |(at, level): (usize, &String)| {
                Some(spell(level))
                    .filter(|new| known.find(new) == Some(at))
                    .unwrap_or(level.clone())
            };
            let list = self.levels.iter().enumerate().map(respelled).collect();
            if !lists.contains(&list) {
                lists.push(list);
            }
        }
        lists
    }
}
