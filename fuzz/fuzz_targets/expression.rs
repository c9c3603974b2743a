//! Kernel expressions: whatever parses prints as text that parses back to it.

#![no_main]

use mercer::Kernel;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(kernel) = text.parse::<Kernel>() {
        let printed = kernel.to_string();
        assert_eq!(printed.parse::<Kernel>().expect(&printed), kernel, "{printed}");
    }
});
