//! Weka's ARFF: declared attributes, then dense or sparse rows.

use std::collections::HashSet;

use mercer::internal::Declared;
use mercer::{ColumnType, Error, Result};

use super::ReadOptions;
use super::cells::{Block, Blocks, Cells, Opened, Quota, Raw, Spellings, Typed};
use super::date_pattern::DatePattern;
use super::limits::{self, excerpt};
use super::lines::Lines;
use super::missing::MissingValues;
use super::typing::tidy;

struct Arff {
    lines: Lines,
    attributes: Vec<Attribute>,
    missing: MissingValues,
}

struct Attribute {
    kind: Kind,
    /// The value that a sparse row leaves out.
    default: Token,
}

enum Kind {
    Numeric,
    Nominal(HashSet<String>),
    String,
    /// Without a pattern, dates are in ISO 8601.
    Date(Option<DatePattern>),
}

#[derive(Clone, Default)]
struct Token {
    text: String,
    is_quoted: bool,
}

/// The cells of one attribute.
#[derive(Clone, Default)]
struct Column {
    trimmed: Cells,
    /// For nominal and string attributes: as written, and empty where the value is missing.
    exact: Cells,
}

pub(super) fn recognises(head: &str) -> bool {
    let first = head.split(['\n', '\r']).map(str::trim).find(|line| !is_comment(line));
    first.is_some_and(|line| after(line, "@relation").or(after(line, "@attribute")).is_some())
}

pub(super) fn open(mut lines: Lines, options: &ReadOptions) -> Result<Opened> {
    let source = lines.name().to_owned();
    let (mut names, mut attributes) = (Vec::new(), Vec::new());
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
        let (name, attribute) = attribute(line)
            .map_err(|why| Error::Data(format!("{source}, line {number}: {why}")))?;
        names.push(name);
        attributes.push(attribute);
        limits::check_columns(&source, names.len())?;
    }
    let column_type = |attribute: &Attribute| match attribute.kind {
        Kind::Numeric => Some(ColumnType::Number),
        Kind::Nominal(_) | Kind::String => Some(ColumnType::Text),
        Kind::Date(_) => None,
    };
    let declared = |attribute: &Attribute| Declared {
        is_category: matches!(attribute.kind, Kind::Nominal(_)),
        ..Declared::default()
    };
    Ok(Opened {
        names,
        has_header: true,
        unit: "line",
        types: attributes.iter().map(column_type).collect(),
        declared: attributes.iter().map(declared).collect(),
        separator: Some(b','),
        blocks: Box::new(Arff { lines, attributes, missing: MissingValues::new(options) }),
    })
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

/// The name and the type that `line` declares.
fn attribute(line: &str) -> Result<(String, Attribute), String> {
    let Some(mut rest) = after(line, "@attribute") else {
        return Err(format!("expected @attribute with a name and a type, not {}", excerpt(line)));
    };
    let name = token(&mut rest, &[' ', '\t', '\u{a0}', '{'])?.text;
    let is = |keyword| after(rest, keyword).is_some();
    let mut default = Token::default();
    let kind = if let Some(mut list) = rest.strip_prefix('{') {
        default = token(&mut list, &[',', '}'])?;
        let mut values = HashSet::from([default.text.clone()]);
        while let Some(more) = list.strip_prefix(',') {
            list = more;
            let Ok(value) = token(&mut list, &[',', '}']) else { break };
            values.insert(value.text);
        }
        Kind::Nominal(values)
    } else if is("numeric") || is("real") || is("integer") {
        default.text = "0".into();
        Kind::Numeric
    } else if is("string") {
        Kind::String
    } else if let Some(mut pattern) = after(rest, "date") {
        let pattern = token(&mut pattern, &['%']).ok().filter(|token| !token.text.is_empty());
        Kind::Date(pattern.and_then(|pattern| DatePattern::new(pattern.text.trim())))
    } else {
        return Err(format!(
            "the type {} is not supported; use numeric, string, date or a list of values",
            excerpt(rest)
        ));
    };
    Ok((name, Attribute { kind, default }))
}

/// Takes one value, quoted or up to one of `ends`, off the front of `rest`.
fn token(rest: &mut &str, ends: &[char]) -> Result<Token, String> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (value, tail) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = tail.trim_start();
        return Ok(Token { text: value.trim_end().into(), is_quoted: false });
    };
    let (mut value, mut chars) = (String::new(), text[1..].chars());
    while let Some(c) = chars.next() {
        if c == quote {
            *rest = chars.as_str().trim_start();
            return Ok(Token { text: value, is_quoted: true });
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

fn dense_row(mut rest: &str, width: usize) -> Result<Vec<Token>, String> {
    let mut values = Vec::with_capacity(width);
    while !is_comment(rest) {
        if rest.starts_with('{') && values.len() == width {
            return Err("the row has a weight; put weights in a column and pass --weights".into());
        }
        values.push(token(&mut rest, &[',', '\t', '%'])?);
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    if values.len() == width {
        return Ok(values);
    }
    Err(format!(
        "the row has {} values for {width} attributes; give one for each, and ? for a missing one",
        values.len()
    ))
}

/// The values that a sparse row gives, each in its attribute's place.
fn sparse_row(mut rest: &str, width: usize) -> Result<Vec<Option<Token>>, String> {
    let mut values = vec![None; width];
    while !rest.starts_with('}') {
        let index = token(&mut rest, &[' ', '\t', ',', '}'])?.text;
        let Some(slot) = index.trim().parse().ok().and_then(|index: usize| values.get_mut(index))
        else {
            let index = excerpt(&index);
            return Err(format!("expected an index below {width} or a closing brace, not {index}"));
        };
        *slot = Some(token(&mut rest, &[',', '}'])?);
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    if !is_comment(rest[1..].trim_start()) {
        return Err("the row goes on after its closing brace; remove the rest".into());
    }
    Ok(values)
}

impl Attribute {
    fn push(
        &self,
        Token { text, is_quoted }: &Token,
        missing: &MissingValues,
        column: &mut Column,
    ) {
        column.trimmed.push(text.trim());
        let is_missing = match &self.kind {
            Kind::Numeric | Kind::Date(_) => return,
            _ if text == "?" && !is_quoted => missing.in_text(text),
            Kind::Nominal(values) => missing.in_text(text) && !values.contains(text),
            Kind::String => false,
        };
        column.exact.push(&tidy(if is_missing { "" } else { text }));
    }

    fn finish(&self, Column { trimmed, exact }: Column) -> (Raw, Option<Typed>) {
        let typed = match &self.kind {
            Kind::Numeric | Kind::Date(None) => None,
            Kind::Nominal(_) => Some(Typed::Names(exact)),
            Kind::String => Some(Typed::Strings(exact)),
            Kind::Date(Some(pattern)) => {
                let mut spellings = Spellings::default();
                trimmed.iter().enumerate().for_each(|(row, cell)| spellings.set(row, cell));
                let days = trimmed.iter().map(|cell| pattern.parse(cell).unwrap_or(f64::NAN));
                Some(Typed::Dates(days.collect(), spellings))
            }
        };
        (Raw::Cells(trimmed), typed)
    }
}

impl Blocks for Arff {
    fn read(&mut self, quota: Quota, notices: &mut Vec<String>) -> Result<Block> {
        let (source, width) = (self.lines.name().to_owned(), self.attributes.len());
        let mut columns = vec![Column::default(); width];
        let least_bytes: usize =
            self.attributes.iter().map(|a| a.default.text.len() + size_of::<f64>()).sum();
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while !quota.is_met(lines.len(), bytes) {
            let Some((number, line)) = self.lines.next()? else { break };
            let line = line.trim();
            let row = match line.strip_prefix('{') {
                _ if is_comment(line) => continue,
                Some(pairs) => sparse_row(pairs.trim_start(), width),
                None => dense_row(line, width).map(|row| row.into_iter().map(Some).collect()),
            };
            let row = row.map_err(|why| Error::Data(format!("{source}, line {number}: {why}")))?;
            for ((attribute, value), column) in self.attributes.iter().zip(&row).zip(&mut columns) {
                attribute.push(value.as_ref().unwrap_or(&attribute.default), &self.missing, column);
            }
            lines.push(number);
            bytes += line.len() + least_bytes;
            limits::check_held(&source, lines.len(), bytes)?;
        }
        notices.extend(self.lines.take_notice());
        let finished =
            self.attributes.iter().zip(columns).map(|(attribute, c)| attribute.finish(c));
        let (columns, typed) = finished.unzip();
        Ok(Block { columns, typed, lines })
    }
}
