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

use pyo3::prelude::*;

#[pymodule]
fn _mercer(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(command::command, module)?)?;
    module.add_function(wrap_pyfunction!(export::preparation_to_onnx, module)?)?;
    module.add_function(wrap_pyfunction!(export::to_onnx, module)?)?;
    module.add_function(wrap_pyfunction!(files::load, module)?)?;
    module.add_function(wrap_pyfunction!(files::save, module)?)?;
    module.add_function(wrap_pyfunction!(remote::answer, module)?)?;
    module.add_function(wrap_pyfunction!(remote::fit_remotely, module)?)?;
    module.add_function(wrap_pyfunction!(runner::thread_limit, module)?)?;
    module.add_function(wrap_pyfunction!(runner::set_thread_limit, module)?)?;
    module.add_function(wrap_pyfunction!(margins::margins, module)?)?;
    assembly::register(module)?;
    gaussian_process::register(module)?;
    graphs::register(module)?;
    decisions::register(module)?;
    components::register(module)?;
    hypothesis::register(module)?;
    kernel_values::register(module)?;
    read::register(module)?;
    series::register(module)?;
    module.add_class::<block::Block>()?;
    module.add_class::<explain::Explainer>()?;
    module.add_class::<kernel::Kernel>()?;
    module.add_class::<learner::Learner>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<picture::Picture>()?;
    module.add_class::<preparation::Preparation>()?;
    module.add_class::<samples::Samples>()?;
    module.add_class::<search::Experiment>()?;
    module.add_class::<trial::Trial>()?;
    module.add_function(wrap_pyfunction!(search::try_all, module)?)?;
    module.add_class::<target::Target>()?;
    Ok(())
}
