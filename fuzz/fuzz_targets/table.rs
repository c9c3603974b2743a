//! The sniffing of a file's format, and of a table's encoding, separator, header and types.

#![no_main]

use mercer_io::{Format, fuzz};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = fuzz::read(bytes, Some(Format::Delimited));
    let _ = fuzz::read(bytes, None);
});
