//! SMILES: whatever is read is exactly like itself, and twice it is half like it.

#![no_main]

use mercer::{Kernel, Strings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (kernel, once) = (Kernel::molecule(2), Strings::new([text]));
    if !kernel.invalid_smiles(&once).unwrap().is_empty() {
        return;
    }
    assert_eq!(kernel.gram(&once).unwrap().to_vec(), [1.0]);
    if !text.contains(char::is_whitespace) && text.len() < 100_000 {
        let twice = Strings::new([format!("{text}.{text}")]);
        assert_eq!(kernel.gram_between(twice, once).unwrap().to_vec(), [0.5]);
    }
});
