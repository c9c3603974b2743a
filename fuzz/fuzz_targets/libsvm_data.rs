//! LIBSVM's data files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = mercer_io::fuzz::libsvm(bytes);
});
