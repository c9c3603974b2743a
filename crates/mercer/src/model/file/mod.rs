//! The `.mercer` file, which `docs/model-file.md` describes.

mod container;
mod curves;
mod decode;
mod encode;
mod matrices;
mod preparation;
mod processes;
mod real;
mod requirements;
mod schema;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use container::{is_model_file, seal_model_file};
use safetensors::SafeTensors;
use schema::Envelope;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Model;
use crate::atomic::write_atomically;
use crate::tensors::{ArraysIn, ArraysOut, damaged};
use crate::{Error, Kernel, Preparation, Result, memory};

impl Model {
    /// Writes the model as a `.mercer` file. If that fails, any earlier file is left whole.
    ///
    /// A model whose kernel is the user's own function cannot be saved.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes()?;
        write_atomically(path, |file| file.write_all(&bytes))
    }

    /// Reads a `.mercer` file. `mercer_io::load_model` also reads LIBSVM's models.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read_model_file(path, is_model_file)?)
            .map_err(|cause| in_file(path, cause))
    }

    /// The bytes that [`Model::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if !self.kernel().user_functions().is_empty() {
            return Err(Error::Unsupported(format!(
                "the kernel {} holds a function of your own, and a model file holds no code; \
                 write the kernel as an expression or, in Python, pickle the model",
                self.kernel()
            )));
        }
        if self.support_vectors().has_objects() {
            let advice =
                "a model file cannot hold objects of your own; in Python, pickle the model";
            return Err(Error::Unsupported(advice.into()));
        }
        self.to_bytes_with_functions()
    }

    /// The model in the bytes of a `.mercer` file. Damaged bytes are refused, and no code is run.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with_functions(bytes, &[])
    }

    /// As [`Model::to_bytes`], for a caller that keeps [`Kernel::user_functions`], as a pickle can.
    #[doc(hidden)]
    pub fn to_bytes_with_functions(&self) -> Result<Vec<u8>> {
        let mut arrays = ArraysOut::default();
        let model = encode::model(&self.parts, &mut arrays)?;
        let requires = requirements::of_model(&model, self.learner(), self.kernel());
        pack(model, requires, &arrays)
    }

    /// Undoes [`Model::to_bytes_with_functions`], given the kernel's `user_functions`.
    #[doc(hidden)]
    pub fn from_bytes_with_functions(bytes: &[u8], user_functions: &[Kernel]) -> Result<Self> {
        let (Envelope::<schema::Model> { model, requires, .. }, arrays) = unpack(bytes)?;
        let needs_functions = requires.iter().any(|name| name == requirements::USER_FUNCTIONS);
        if needs_functions && user_functions.is_empty() {
            let advice = "these bytes lack the functions of the model's kernel; unpickle the model";
            return Err(Error::ModelFile(advice.into()));
        }
        let kernel = Kernel::parse_with(&model.kernel, user_functions).map_err(damaged)?;
        Self::from_parts(decode::parts(model, kernel, &ArraysIn::new(&arrays))?).map_err(damaged)
    }
}

impl Preparation {
    /// The preparation alone, in the container of a model file, for a pickle to hold.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut arrays = ArraysOut::default();
        let stored = preparation::encode(self, &mut arrays);
        pack(&stored, requirements::of_preparation(&stored), &arrays)
    }

    /// Undoes [`Preparation::to_bytes`].
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (Envelope { model: stored, .. }, arrays) = unpack(bytes)?;
        let preparation = preparation::decode(stored, &ArraysIn::new(&arrays))?;
        let is_sound = preparation.is_sound();
        is_sound.then_some(preparation).ok_or_else(|| damaged("a column's scaling is not valid"))
    }
}

fn pack(model: impl Serialize, requires: Vec<String>, arrays: &ArraysOut) -> Result<Vec<u8>> {
    let envelope = Envelope {
        checksum: container::BLANK.into(),
        version: schema::VERSION,
        requires,
        written_by: concat!("mercer ", env!("CARGO_PKG_VERSION")).into(),
        model,
    };
    let json = serde_json::to_string(&envelope).expect("the schema has only JSON's types");
    container::pack(json, arrays)
}

/// The description and the arrays of a file that is whole, and that this release can read.
fn unpack<M: DeserializeOwned>(bytes: &[u8]) -> Result<(Envelope<M>, SafeTensors<'_>)> {
    let (json, arrays) = container::unpack(bytes)?;
    requirements::check(&serde_json::from_str(&json).map_err(damaged)?)?;
    Ok((serde_json::from_str(&json).map_err(damaged)?, arrays))
}

/// The bytes of a file, or only its first few if they do not pass for a model.
pub fn read_model_file(path: &Path, is_model: fn(&[u8]) -> bool) -> Result<Vec<u8>> {
    let failed = |cause| Error::Io { context: format!("cannot read {}", path.display()), cause };
    let (mut file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&mut file).take(256).read_to_end(&mut bytes).map_err(failed)?;
    if is_model(&bytes) {
        // Once as it is read, and once as arrays.
        let needed = 2.0 * file.metadata().map_err(failed)?.len() as f64;
        memory::reserve(needed, &path.display().to_string(), "open it on a larger machine")?;
        file.read_to_end(&mut bytes).map_err(failed)?;
    }
    Ok(bytes)
}

/// Puts the file's name in front of what is wrong with it.
pub fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::ModelFile(problem) => Error::ModelFile(format!("{}: {problem}", path.display())),
        other => other,
    }
}
