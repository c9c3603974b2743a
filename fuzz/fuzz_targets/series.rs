//! The `.ts` files of sktime and aeon, and the UCR archive's `.tsv`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = mercer_io::fuzz::ts(bytes);
    let _ = mercer_io::fuzz::ucr(bytes);
});
