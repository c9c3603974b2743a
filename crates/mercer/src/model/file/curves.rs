//! The curves of a preparation's columns, as arrays.

use crate::Result;
use crate::data::{Curve, Input, Scaler, Step};
use crate::tensors::{ArraysIn, ArraysOut, damaged};

/// Each curve is a run of numbers: none if it is straight, the unit of a logarithm, or else the
/// value and rank of each knot.
pub(super) fn encode(input: &Input, arrays: &mut ArraysOut) {
    let (mut lengths, mut numbers) = (Vec::new(), Vec::new());
    for scaler in scalers(&mut input.clone()) {
        let start = numbers.len();
        match &scaler.curve {
            Curve::Straight => {}
            Curve::Log { unit } => numbers.push(*unit),
            Curve::Ranks(knots) => numbers.extend(knots.iter().flat_map(|knot| [knot.0, knot.1])),
        }
        lengths.push((numbers.len() - start) as u32);
    }
    arrays.vector("curves.lengths", lengths.into_iter());
    arrays.vector("curves.numbers", numbers.into_iter());
}

/// Gives the columns of `input` their curves.
pub(super) fn decode(input: &mut Input, arrays: &ArraysIn) -> Result<()> {
    let lengths: Vec<u32> = arrays.vector("curves.lengths")?;
    let numbers: Vec<f64> = arrays.vector("curves.numbers")?;
    let (scalers, mut rest) = (scalers(input), &numbers[..]);
    let misfit = || damaged("its curves do not fit its columns");
    if lengths.len() != scalers.len() {
        return Err(misfit());
    }
    for (scaler, length) in scalers.into_iter().zip(lengths) {
        let own;
        (own, rest) = rest.split_at_checked(length as usize).ok_or_else(misfit)?;
        scaler.curve = match own.as_chunks() {
            ([], []) => Curve::Straight,
            ([], &[unit]) => Curve::Log { unit },
            (knots, []) => Curve::Ranks(knots.iter().map(|&[value, rank]| (value, rank)).collect()),
            _ => return Err(misfit()),
        };
    }
    rest.is_empty().then_some(()).ok_or_else(misfit)
}

fn scalers(input: &mut Input) -> Vec<&mut Scaler> {
    match input {
        Input::Indexed(indexed) => indexed.scales.iter_mut().flatten().map(|s| &mut s.1).collect(),
        Input::Table { columns, .. } => {
            let scalers = columns.iter_mut().filter_map(|column| match &mut column.step {
                Step::Number { scaler, .. } => Some(scaler),
                _ => None,
            });
            scalers.collect()
        }
    }
}
