//! A polynomial model, multiplied out.
//!
//! Scaling is affine, so in the user's own units support vector i still gives (⟨uᵢ, x⟩ + cᵢ)^degree.

use mercer_simd::Measure;

use super::function::Function;
use crate::context::Context;
use crate::data::Affine;
use crate::kernel::{arrangements, binomial, for_each_tuple, monomial_name};
use crate::{Error, Kernel, Result, memory};

const MOST_MONOMIALS: u64 = 1_000_000;
const HIGHEST_DEGREE: u32 = 100;

pub(super) fn weights(function: &Function, context: &Context) -> Result<Vec<(String, f64)>> {
    let (kernel, preparation) = (function.model.kernel(), function.model.preparation());
    let (degree, gamma, coef0) = match kernel.formula() {
        Some((Measure::Dot, mercer_simd::Function::Identity)) => (1, 1.0, 0.0),
        Some((Measure::Dot, mercer_simd::Function::Polynomial { degree, gamma, coef0 })) => {
            (degree, gamma, coef0)
        }
        _ => {
            let problem =
                format!("only linear() and poly() multiply out, and not {}", kernel.outline());
            return Err(Error::Unsupported(problem));
        }
    };
    if preparation.is_some_and(|steps| steps.scaling().has_curves()) {
        return Err(Error::Unsupported(
            "a model of logarithms or ranks is no polynomial in the columns themselves; train it \
             with --scale standard, or explain some rows by their Shapley values instead"
                .into(),
        ));
    }
    let basis = function.basis.numbers();
    let (rows, width) = (basis.rows(), basis.columns());
    let count = Kernel::polynomial(degree, 1.0, 1.0).dimension(width)?;
    if degree > HIGHEST_DEGREE || count.as_u64().is_none_or(|count| count > MOST_MONOMIALS) {
        return Err(Error::TooLarge(format!(
            "degree {degree} on {width} columns has {count:#} monomials, which is too many to \
             list; explain some rows by their Shapley values instead"
        )));
    }
    memory::reserve(8.0 * rows as f64 * width as f64, "multiplying out", "explain rows instead")?;
    let affine = |j| preparation.map_or(Affine::IDENTITY, |steps| steps.scaler(j).affine);
    let affines: Vec<_> = (0..width).map(affine).collect();
    let (mut u, mut c) = (vec![0.0; width * rows], vec![coef0; rows]);
    for (i, constant) in c.iter_mut().enumerate() {
        basis.row(i).for_each(|j, value| {
            u[j * rows + i] = gamma * value / affines[j].scale;
            *constant -= u[j * rows + i] * affines[j].shift;
        });
    }
    let names = match preparation {
        Some(steps) => steps.number_names(&function.basis),
        None => function.basis.number_names(),
    };
    let mut weights = Vec::new();
    for power in (0..=degree).rev() {
        let lead = |(beta, c): (&f64, &f64)| beta * c.powi((degree - power) as i32);
        let leads: Vec<_> = function.beta.iter().zip(&c).map(lead).collect();
        if power > 0 && leads.iter().all(|&lead| lead == 0.0) {
            continue;
        }
        for_each_tuple(width, power, false, |tuple| {
            if context.check().is_ok() {
                let term = |i: usize| tuple.iter().fold(leads[i], |all, j| all * u[j * rows + i]);
                let repeats = binomial(degree, power) * arrangements(tuple);
                let constant = if power == 0 { function.intercept } else { 0.0 };
                let weight = repeats * (0..rows).map(term).sum::<f64>() + constant;
                weights.push((monomial_name(tuple, &names, false), weight));
            }
        });
    }
    context.check().map(|()| weights)
}
