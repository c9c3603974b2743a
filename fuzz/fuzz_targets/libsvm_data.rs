//! LIBSVM's data files.

#![no_main]

use mercer_io::{Format, fuzz};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = fuzz::read(bytes, Some(Format::Libsvm));
});
