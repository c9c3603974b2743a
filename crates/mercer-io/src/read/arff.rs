//! Weka's ARFF: declared attributes, then dense or sparse rows.

use mercer::{ColumnType, Error, Result};

use super::cells::{Block, Blocks, Cells, Quota, Raw};
use super::limits::{self, excerpt};
use super::lines::Lines;
use super::table::Opened;

struct Arff {
    lines: Lines,
    /// For each column, the value that a sparse row leaves out.
    defaults: Vec<String>,
}

pub(super) fn recognises(head: &str) -> bool {
    let first = head.split(['\n', '\r']).map(str::trim).find(|line| !is_comment(line));
    first.is_some_and(|line| after(line, "@relation").or(after(line, "@attribute")).is_some())
}

pub(super) fn open(mut lines: Lines) -> Result<Opened> {
    let source = lines.name().to_owned();
    let (mut names, mut declared, mut defaults) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        let Some((number, line)) = lines.next()? else {
            return Err(Error::Data(format!("{source} has no @data line; it may be cut short")));
        };
        let line = line.trim();
        if after(line, "@data").is_some() && !names.is_empty() {
            break;
        }
        if is_comment(line) || after(line, "@relation").is_some() {
            continue;
        }
        let (name, column_type, default) = attribute(line)
            .map_err(|why| Error::Data(format!("{source}, line {number}: {why}")))?;
        names.push(name);
        declared.push(column_type);
        defaults.push(default);
        limits::check_columns(&source, names.len())?;
    }
    let blocks = Box::new(Arff { lines, defaults });
    Ok(Opened { blocks, names, has_header: true, unit: "line", declared, separator: Some(b',') })
}

fn is_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with('%')
}

/// What follows `keyword`, in any letter case, at the start of `line`.
fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    let is_whole_word = !rest.starts_with(char::is_alphanumeric);
    (start.eq_ignore_ascii_case(keyword) && is_whole_word).then(|| rest.trim_start())
}

/// An attribute's name, its type if that is certain, and its value where a sparse row has none.
fn attribute(line: &str) -> Result<(String, Option<ColumnType>, String), String> {
    let Some(mut rest) = after(line, "@attribute") else {
        return Err(format!("expected @attribute with a name and a type, not {}", excerpt(line)));
    };
    let name = token(&mut rest, &[' ', '\t', '{'])?;
    let is = |keyword| after(rest, keyword).is_some();
    match rest.strip_prefix('{') {
        Some(mut values) => Ok((name, Some(ColumnType::Text), token(&mut values, &[',', '}'])?)),
        None if is("numeric") || is("real") || is("integer") => {
            Ok((name, Some(ColumnType::Number), "0".into()))
        }
        None if is("string") => Ok((name, Some(ColumnType::Text), String::new())),
        None if is("date") => Ok((name, None, String::new())),
        None => Err(format!(
            "the type {} is not supported; use numeric, string, date or a list of values",
            excerpt(rest)
        )),
    }
}

/// Takes one value, quoted or up to one of `ends`, off the front of `rest`.
fn token(rest: &mut &str, ends: &[char]) -> Result<String, String> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (value, tail) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = tail.trim_start();
        return Ok(value.trim_end().into());
    };
    let (mut value, mut chars) = (String::new(), text[1..].chars());
    while let Some(c) = chars.next() {
        if c == quote {
            *rest = chars.as_str().trim_start();
            return Ok(value.trim().into());
        }
        value.extend(match (c == '\\').then(|| chars.next()) {
            None => Some(c),
            Some(Some('n')) => Some('\n'),
            Some(Some('r')) => Some('\r'),
            Some(Some('t')) => Some('\t'),
            Some(other) => other,
        });
    }
    Err("a quote opens and never closes; close it".into())
}

fn push_dense(mut rest: &str, columns: &mut [Cells]) -> Result<(), String> {
    let mut found = 0;
    while !is_comment(rest) {
        if rest.starts_with('{') && found == columns.len() {
            return Err("the row has a weight; put weights in a column and pass --weights".into());
        }
        let value = token(&mut rest, &[',', '\t', '%'])?;
        columns.get_mut(found).into_iter().for_each(|column| column.push(&value));
        found += 1;
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    if found == columns.len() {
        return Ok(());
    }
    Err(format!(
        "the row has {found} values for {} attributes; give one for each, and ? for a gap",
        columns.len()
    ))
}

fn push_sparse(mut rest: &str, defaults: &[String], columns: &mut [Cells]) -> Result<(), String> {
    let mut values = vec![None; columns.len()];
    while !rest.starts_with('}') {
        let index = token(&mut rest, &[' ', '\t', ',', '}'])?;
        let Some(slot) = index.parse().ok().and_then(|index: usize| values.get_mut(index)) else {
            let (index, count) = (excerpt(&index), columns.len());
            return Err(format!("expected an index below {count} or a closing brace, not {index}"));
        };
        *slot = Some(token(&mut rest, &[',', '}'])?);
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    if !is_comment(rest[1..].trim_start()) {
        return Err("the row goes on after its closing brace; remove the rest".into());
    }
    for ((column, value), default) in columns.iter_mut().zip(&values).zip(defaults) {
        column.push(value.as_ref().unwrap_or(default));
    }
    Ok(())
}

impl Blocks for Arff {
    fn read(&mut self, quota: Quota, notices: &mut Vec<String>) -> Result<Block> {
        let source = self.lines.name().to_owned();
        let mut columns = vec![Cells::default(); self.defaults.len()];
        let least_bytes: usize = self.defaults.iter().map(|v| v.len() + size_of::<f64>()).sum();
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while !quota.is_met(lines.len(), bytes) {
            let Some((number, line)) = self.lines.next()? else { break };
            let line = line.trim();
            let pushed = match line.strip_prefix('{') {
                _ if is_comment(line) => continue,
                Some(pairs) => push_sparse(pairs.trim_start(), &self.defaults, &mut columns),
                None => push_dense(line, &mut columns),
            };
            pushed.map_err(|why| Error::Data(format!("{source}, line {number}: {why}")))?;
            lines.push(number);
            bytes += line.len() + least_bytes;
            limits::check_held(&source, lines.len(), bytes)?;
        }
        notices.extend(self.lines.take_notice());
        Ok(Block { columns: columns.into_iter().map(Raw::Cells).collect(), lines })
    }
}
