//! What the fuzz targets share.

use mercer::{Matrix, Model, Samples};
use mercer_io::libsvm::LibsvmModel;
use mercer_io::{OnnxPrecision, to_onnx};

/// A model that has loaded may refuse any of this, but must not panic.
pub fn exercise(model: &Model) {
    let basis = model.support_vectors();
    let sparse = Matrix::sparse(4, vec![0, 2, 2], vec![0, 3], vec![0.5, -2.0]).unwrap();
    for rows in [basis.clone(), Samples::from(sparse)] {
        let _ = model.predict(&rows);
        let _ = model.predict_values(&rows);
        let _ = model.probabilities(&rows);
    }
    if let Ok(file) = LibsvmModel::from_model(model) {
        LibsvmModel::parse(file.to_string().as_bytes()).expect("an export parses");
    }
    // ONNX is dense, and may rightly take gigabytes for a wide model.
    if basis.numbers().columns() < 1000 {
        let _ = to_onnx(model, OnnxPrecision::Double);
    }
    let bytes = model.to_bytes().expect("a model that was loaded can be saved");
    let again = Model::from_bytes(&bytes).expect("a model that was saved loads");
    assert!(again.to_bytes().unwrap() == bytes, "a model changed on its way through a file");
}
