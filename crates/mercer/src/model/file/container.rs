//! The outside of a model file: safetensors, with one JSON entry that begins with a checksum.
//!
//! Every version of the format has this outside, so that any release can tell a damaged file from
//! one that is too new for it.

use std::collections::HashMap;
use std::ops::Range;

use safetensors::{SafeTensorError, SafeTensors};

use super::damaged;
use crate::tensors::ArraysOut;
use crate::{Error, Result};

/// The bytes that hold the length of the header.
const LENGTH: usize = 8;
/// How the header begins.
const SIGNATURE: &[u8] = br#"{"__metadata__":{"mercer":"{\"checksum\":\""#;
/// Where the checksum's hexadecimal digits are.
const DIGITS: Range<usize> = LENGTH + SIGNATURE.len()..LENGTH + SIGNATURE.len() + 8;
const ENTRY: &str = "mercer";
/// What stands in the place of the checksum while it is computed.
pub(super) const BLANK: &str = "00000000";

/// Whether a file that begins with `start` is a `.mercer` file, whole or not.
///
/// It may be called with as few as 64 bytes.
pub fn is_model_file(start: &[u8]) -> bool {
    // One wrong byte is damage, not another kind of file.
    let header = start.get(LENGTH..).unwrap_or_default();
    let wrong = header.iter().zip(SIGNATURE).filter(|(found, wanted)| found != wanted).count();
    header.len() >= 4 && wrong <= usize::from(header.len() >= SIGNATURE.len())
}

/// Writes the checksum of a model file's bytes into them.
pub fn seal_model_file(bytes: &mut [u8]) {
    if bytes.len() >= DIGITS.end {
        let digits = checksum(bytes);
        bytes[DIGITS].copy_from_slice(digits.as_bytes());
    }
}

/// CRC-32, which is certain to change with any one byte, or any four in a row.
fn checksum(bytes: &[u8]) -> String {
    let mut crc = crc32fast::Hasher::new();
    crc.update(&bytes[..DIGITS.start]);
    crc.update(BLANK.as_bytes());
    crc.update(&bytes[DIGITS.end..]);
    format!("{:08x}", crc.finalize())
}

pub(super) fn pack(json: String, arrays: &ArraysOut) -> Result<Vec<u8>> {
    let entries = HashMap::from([(ENTRY.to_owned(), json)]);
    let mut bytes = safetensors::serialize(arrays.iter(), Some(entries)).map_err(|cause| {
        Error::TooLarge(format!(
            "the model's labels, column names and categories take more than the 100 MB that a \
             model file allows them ({cause}); drop the columns that have very many categories"
        ))
    })?;
    assert!(bytes[LENGTH..].starts_with(SIGNATURE), "safetensors writes its metadata first");
    seal_model_file(&mut bytes);
    Ok(bytes)
}

/// The JSON entry and the arrays of a file that is whole.
pub(super) fn unpack(bytes: &[u8]) -> Result<(String, SafeTensors<'_>)> {
    if bytes.is_empty() {
        return Err(damaged("it is empty"));
    }
    if bytes.len() >= LENGTH + 4 && !is_model_file(bytes) {
        return Err(Error::ModelFile(
            "this is not a mercer model file; give the file that `mercer train -o` or `save` wrote"
                .into(),
        ));
    }
    let cut_short = || damaged(format!("it is cut short, after {} bytes", bytes.len()));
    let stated = bytes.get(DIGITS).ok_or_else(cut_short)?;
    if stated != checksum(bytes).as_bytes() {
        return Err(match SafeTensors::read_metadata(bytes) {
            Err(SafeTensorError::InvalidHeaderLength) => cut_short(),
            Err(SafeTensorError::MetadataIncompleteBuffer) => damaged(format!(
                "it is cut short or added to, as its arrays do not end at its {} bytes",
                bytes.len()
            )),
            _ => damaged("its checksum shows that it has changed since it was saved"),
        });
    }
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let json = header.metadata().as_ref().and_then(|entries| entries.get(ENTRY));
    let json = json.ok_or_else(|| damaged("it has no description of a model"))?;
    Ok((json.clone(), SafeTensors::deserialize(bytes).map_err(damaged)?))
}
