//! Models in and out, whatever their format.

use std::path::Path;

use mercer::internal::{in_file, is_model_file, read_model_file, write_atomically};
use mercer::{Error, Model, Result};

use crate::libsvm::{LibsvmModel, is_libsvm_model};

/// Reads a `.mercer` file or a LIBSVM model, telling them apart by their content.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model> {
    load(path.as_ref(), |file| file.to_model(), Ok)
}

/// Writes `model` in LIBSVM's format, or says why that cannot hold it.
///
/// If this fails, any earlier file is left whole.
pub fn save_libsvm(model: &Model, path: impl AsRef<Path>) -> Result<()> {
    let text = LibsvmModel::from_model(model)?;
    write_atomically(path, |file| write!(file, "{text}"))
}

/// As [`load_model`], in LIBSVM's layout.
pub fn load_as_libsvm(path: &Path) -> Result<LibsvmModel> {
    load(path, Ok, |model| LibsvmModel::from_model(&model))
}

fn load<T>(
    path: &Path,
    from_libsvm: fn(LibsvmModel) -> Result<T>,
    from_mercer: fn(Model) -> Result<T>,
) -> Result<T> {
    let bytes = read_model_file(path, |start| is_model_file(start) || is_libsvm_model(start))?;
    let model = match is_libsvm_model(&bytes) {
        true => LibsvmModel::parse(&bytes).and_then(from_libsvm),
        false => parse_mercer(&bytes).and_then(from_mercer),
    };
    model.map_err(|cause| in_file(path, cause))
}

fn parse_mercer(bytes: &[u8]) -> Result<Model> {
    let problem = match bytes {
        _ if is_model_file(bytes) || bytes.len() < 12 => return Model::from_bytes(bytes),
        _ if bytes.starts_with(b"solver_type") => "this is a model of LIBLINEAR's, not LIBSVM's",
        [0x80, 2..=5, ..] => "this is a Python pickle, which only Python can open",
        _ => "this is neither a .mercer file nor a LIBSVM model",
    };
    Err(Error::ModelFile(format!(
        "{problem}; give a file that `mercer train -o`, `save` or `svm-train` wrote"
    )))
}
