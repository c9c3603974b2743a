//! A zip archive that holds one data file or a set of graphs, as data sets are often published.

use std::io::{Cursor, Read};

use mercer::{Error, Result, Table};
use zip::ZipArchive;
use zip::result::ZipError;

use super::limits::{LARGEST_HELD_FILE, excerpt};
use super::source::Source;
use super::{ReadOptions, tu};

/// Workbooks are zip archives too, and hold one of these.
const WORKBOOK_PARTS: [&str; 2] = ["[Content_Types].xml", "META-INF/manifest.xml"];

const NAMES_SHOWN: usize = 5;

pub(super) enum Unpacked {
    File(Source),
    Graphs(Table),
}

/// What `source` holds if it is an archive, and otherwise `source` itself.
pub(super) fn unpack(
    mut source: Source,
    options: &ReadOptions,
    notices: &mut Vec<String>,
) -> Result<Unpacked> {
    if !source.magic().starts_with(b"PK\x03\x04") {
        return Ok(Unpacked::File(source));
    }
    let (bytes, name) = (source.read_whole()?, &source.name);
    let damaged = |why: &dyn std::fmt::Display| {
        Error::Data(format!("{name} is damaged or has a password ({why}); fetch or save it again"))
    };
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(|e| damaged(&e))?;
    let (mut members, mut claimed) = (Vec::new(), 0u64);
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(|e| damaged(&e))?;
        members.push((index, String::from_utf8_lossy(member.name_raw()).into_owned()));
        claimed = claimed.saturating_add(member.size());
    }
    if claimed > LARGEST_HELD_FILE {
        return Err(Error::TooLarge(format!(
            "{name} unpacks to over {} GiB; unpack it yourself, or save it as CSV",
            LARGEST_HELD_FILE >> 30
        )));
    }
    if members.iter().any(|member| WORKBOOK_PARTS.contains(&member.1.as_str())) {
        return Source::new(name, Box::new(Cursor::new(bytes))).map(Unpacked::File);
    }
    let mut open = |index: usize, called: &str| {
        let member = archive.by_index(index).map_err(|cause| match cause {
            ZipError::CompressionMethodNotSupported(_) => Error::Unsupported(format!(
                "{name} is compressed by a method that mercer lacks ({cause}); unpack it yourself"
            )),
            _ => damaged(&cause),
        })?;
        let mut unpacked = Vec::new();
        member.take(LARGEST_HELD_FILE).read_to_end(&mut unpacked).map_err(|e| damaged(&e))?;
        Source::new(called, Box::new(Cursor::new(unpacked)))
    };
    if members.iter().any(|member| tu::recognises(&member.1)) {
        let paths = members.iter().map(|member| member.1.clone()).collect();
        let open = |at: usize| open(at, &format!("{} in {name}", excerpt(&members[at].1)));
        return tu::read(tu::Files::new(name, paths, options, open)?, notices)
            .map(Unpacked::Graphs);
    }
    members.retain(|member| is_visible_file(&member.1));
    if members.len() > 1 {
        members.retain(|member| !is_documentation(&member.1));
    }
    let [(index, _)] = members[..] else {
        let names: Vec<_> = members.iter().take(NAMES_SHOWN).map(|m| excerpt(&m.1)).collect();
        return Err(Error::Data(format!(
            "{name} is an archive of {} files ({}); unpack it and name one",
            members.len(),
            names.join(", ")
        )));
    };
    open(index, name).map(Unpacked::File)
}

fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase()
}

/// Whether `path` is neither a folder nor a file that an operating system left behind.
fn is_visible_file(path: &str) -> bool {
    let name = file_name(path);
    !(name.is_empty() || name.starts_with('.') || ["thumbs.db", "desktop.ini"].contains(&&*name))
}

/// Whether `path` is a README or a licence, and not data such as `licenses.csv`.
fn is_documentation(path: &str) -> bool {
    const DATA: [&str; 11] =
        ["csv", "tsv", "parquet", "arff", "xlsx", "xls", "xlsb", "ods", "npy", "libsvm", "fasta"];
    let name = file_name(path);
    let mut parts = name.split('.');
    let stem = parts.next().unwrap_or_default();
    ["readme", "license", "licence"].iter().any(|start| stem.starts_with(start))
        && (stem == "readme" || !parts.any(|ending| DATA.contains(&ending)))
}
