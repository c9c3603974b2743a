//! The sniffing of a file's format, and of a table's encoding, separator, header and types.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = mercer_io::fuzz::table(bytes);
    let _ = mercer_io::fuzz::any(bytes);
});
