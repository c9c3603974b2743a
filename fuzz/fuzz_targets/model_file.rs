//! The `.mercer` file, as it comes and with its outside mended, so that changes reach the inside.

#![no_main]

use mercer::Model;
use mercer::internal::seal_model_file;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Model::from_bytes(bytes);
    let mut bytes = bytes.to_vec();
    // The header ends with its last array, and then with spaces.
    if let Some(end) = bytes.windows(3).rposition(|end| end == b"]}}").filter(|&end| end >= 8) {
        let padding = bytes[end + 3..].iter().take_while(|&&byte| byte == b' ').count();
        bytes[..8].copy_from_slice(&((end + 3 + padding - 8) as u64).to_le_bytes());
    }
    seal_model_file(&mut bytes);
    if let Ok(model) = Model::from_bytes(&bytes) {
        mercer_fuzz::exercise(&model);
    }
});
