//! A zip archive that holds one data file, as data sets are often published.

use std::io::{Cursor, Read};

use mercer::{Error, Result};
use zip::ZipArchive;

use super::limits::{LARGEST_HELD_FILE, excerpt};
use super::source::Source;

/// Workbooks are zip archives too, and hold one of these.
const WORKBOOK_PARTS: [&str; 2] = ["[Content_Types].xml", "META-INF/manifest.xml"];

const NAMES_SHOWN: usize = 5;

/// The only data file in `source` if that is an archive, and otherwise `source` itself.
pub(super) fn unpack(mut source: Source) -> Result<Source> {
    if !source.magic().starts_with(b"PK\x03\x04") {
        return Ok(source);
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
        return Source::new(name, Box::new(Cursor::new(bytes)));
    }
    members.retain(|member| may_be_data(&member.1));
    let [(index, _)] = members[..] else {
        let names: Vec<_> = members.iter().take(NAMES_SHOWN).map(|m| excerpt(&m.1)).collect();
        return Err(Error::Data(format!(
            "{name} is an archive of {} files ({}); unpack it and name one",
            members.len(),
            names.join(", ")
        )));
    };
    let (member, mut unpacked) = (archive.by_index(index).map_err(|e| damaged(&e))?, Vec::new());
    member.take(LARGEST_HELD_FILE).read_to_end(&mut unpacked).map_err(|e| damaged(&e))?;
    Source::new(name, Box::new(Cursor::new(unpacked)))
}

/// Whether `path` is not a folder, a hidden file or a README.
fn may_be_data(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    !(name.is_empty() || [".", "readme", "license"].iter().any(|start| name.starts_with(start)))
}
