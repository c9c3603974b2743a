//! The uncertainty of a Gaussian process, to and from the format. The file keeps the noise of each
//! row and not the Cholesky factor, which the first variance computes again.

use super::real::Real;
use super::schema;
use crate::Result;
use crate::solver::gaussian_process::Process;
use crate::tensors::{ArraysIn, ArraysOut};

pub(super) fn encode(processes: &[Process], arrays: &mut ArraysOut) -> Vec<schema::Process> {
    let encode = |(at, process): (usize, &Process)| {
        arrays.vector(&format!("process.{at}.row_noise"), process.row_noise.iter().copied());
        if let Some(precision) = &process.precision {
            arrays.vector(&format!("process.{at}.precision"), precision.iter().copied());
        }
        schema::Process {
            scales: process.scales.clone(),
            noise: process.noise,
            alpha: process.alpha,
            log_likelihood: Real(process.log_likelihood),
            on_landmarks: process.precision.is_some(),
        }
    };
    processes.iter().enumerate().map(encode).collect()
}

pub(super) fn decode(stored: Vec<schema::Process>, arrays: &ArraysIn) -> Result<Vec<Process>> {
    let decode = |(at, stored): (usize, schema::Process)| {
        let row_noise = arrays.vector(&format!("process.{at}.row_noise"))?;
        let mut process = Process::new(row_noise, stored.noise, stored.log_likelihood.0);
        (process.scales, process.alpha) = (stored.scales, stored.alpha);
        if stored.on_landmarks {
            process.precision =
                Some(arrays.vector::<f64>(&format!("process.{at}.precision"))?.into());
        }
        Ok(process)
    };
    stored.into_iter().enumerate().map(decode).collect()
}
