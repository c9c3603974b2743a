//! LIBSVM's model and range files: whatever parses is written as text that parses back to it.

#![no_main]

use mercer_io::libsvm::{LibsvmModel, Ranges};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(ranges) = Ranges::parse("ranges", &String::from_utf8_lossy(bytes)) {
        assert_eq!(Ranges::parse("ranges", &ranges.to_string()).unwrap(), ranges);
    }
    if let Ok(file) = LibsvmModel::parse(bytes) {
        assert_eq!(LibsvmModel::parse(file.to_string().as_bytes()).unwrap(), file);
        for model in [file.to_model(), file.to_literal_model()].iter().flatten() {
            mercer_fuzz::exercise(model);
        }
    }
});
