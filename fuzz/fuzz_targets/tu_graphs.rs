//! Sets of graphs in the TU format, with form feeds between their files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = mercer_io::fuzz::graphs(bytes);
});
