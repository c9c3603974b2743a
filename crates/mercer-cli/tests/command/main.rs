//! The command as people use it: each test runs the binary in a folder of its own.

mod auto;
mod bad_input;
mod compare;
mod components;
mod decisions;
mod gaussian_process;
mod kernels;
mod libsvm_files;
mod molecules_and_graphs;
mod pictures;
mod processes;
mod public_names;
mod saved_files;
mod sequences;
mod tables;
mod tuning;
mod workspace;
