//! Internal to mercer: the Python border. It converts, and computes nothing.

mod arrays;
mod assembly;
mod block;
mod command;
mod components;
mod covariance;
mod decisions;
mod error;
mod explain;
mod export;
mod files;
mod gaussian_process;
mod graphs;
mod hypothesis;
mod kernel;
mod kernel_values;
mod learner;
mod margins;
mod model;
mod picture;
mod preparation;
mod read;
mod record;
mod remote;
mod runner;
mod samples;
mod search;
mod series;
mod short_strings;
mod table;
mod target;
mod trial;

#[pyo3::pymodule]
mod _mercer {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        assembly::{assemble, edit, without_costs},
        block::Block,
        command::command,
        components::{nystroem, spectrum},
        covariance::{Covariance, Term},
        decisions::{calibrate, check_threshold, folds, timeline},
        explain::Explainer,
        export::{preparation_to_onnx, to_onnx},
        files::{load, save},
        gaussian_process::{GaussianProcess, Posterior},
        graphs::{graph_block, graphs_in, invalid_smiles},
        hypothesis::{independence_test, two_sample_test},
        kernel::Kernel,
        kernel_values::{FeatureMap, check, distance, gram},
        learner::Learner,
        margins::margins,
        model::Model,
        picture::Picture,
        preparation::Preparation,
        read::{read_graphs, read_series},
        remote::{answer, fit_remotely},
        runner::{set_thread_limit, thread_limit},
        samples::Samples,
        search::{Experiment, try_all},
        series::{series_arrays, series_block},
        target::Target,
        trial::Trial,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
