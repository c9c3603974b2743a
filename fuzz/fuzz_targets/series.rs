//! The `.ts` files of sktime and aeon, and the UCR archive's `.tsv`.

#![no_main]

use mercer_io::{Format, fuzz};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = fuzz::read(bytes, Some(Format::Ts));
    let _ = fuzz::read(bytes, Some(Format::Ucr));
});
