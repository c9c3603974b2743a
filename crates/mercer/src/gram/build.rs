//! Turns a kernel's tree into a tree of Gram matrices.

use std::sync::Arc;

use mercer_simd::Isa;

use super::alignment::AlignmentGram;
use super::composite::{Constant, Mapped, Normalized, Pointwise, Scaled, Sum, Then};
use super::precomputed::Precomputed;
use super::simplify::ClosedForm;
use super::string::StringGram;
use super::substructures::Substructures;
use super::tanimoto::Tanimoto;
use super::user::Custom;
use super::{Gram, vector};
use crate::data::all_rows;
use crate::kernel::require_molecules;
use crate::kernel::{Leaf, Node, Projection, Reads, Routine, UserFeatures, require_histograms};
use crate::{Error, Kernel, Result, Samples};

/// Binds a resolved kernel to `samples`. Every part of the result, and whatever works on its
/// values, takes the instruction set that is chosen here.
pub(crate) fn build(kernel: &Kernel, samples: &Samples) -> Result<Arc<dyn Gram>> {
    let isa = Isa::chosen()
        .map_err(|problem| Error::Parameter { name: "MERCER_SIMD", problem: problem.into() })?;
    build_with(isa, kernel, samples)
}

fn build_with(isa: Isa, kernel: &Kernel, samples: &Samples) -> Result<Arc<dyn Gram>> {
    let Some(ClosedForm { factor, measure, function }) = ClosedForm::of(kernel) else {
        return build_from(isa, kernel, samples, &|part| build_with(isa, part, samples));
    };
    let gram: Arc<dyn Gram> =
        Arc::new(vector::VectorGram::new(isa, (measure, function), samples.numbers()));
    Ok(if factor == 1.0 { gram } else { Arc::new(Scaled::new(factor, gram)) })
}

/// Binds the root of a kernel as it is written, taking from `part` those of its parts that see the
/// same columns.
pub(super) fn build_from(
    isa: Isa,
    kernel: &Kernel,
    samples: &Samples,
    part: &dyn Fn(&Kernel) -> Result<Arc<dyn Gram>>,
) -> Result<Arc<dyn Gram>> {
    let parts = || kernel.children().iter().map(part).collect::<Result<_>>();
    let pointwise = |then| -> Result<Arc<dyn Gram>> {
        let in_tiles = !kernel.any(&|node| node.reads_a_block() || node.is_user());
        Ok(Arc::new(Pointwise::new(parts()?, then, in_tiles)))
    };
    Ok(match &kernel.0 {
        Node::Leaf(leaf) => named(isa, leaf, samples)?,
        Node::Precomputed => Arc::new(Precomputed::new(isa, samples.numbers())),
        // The user's function need not cope with no rows.
        Node::Custom(_) | Node::Features(_) if samples.rows() == 0 => {
            Arc::new(Constant { isa, value: 0.0 })
        }
        Node::Custom(k) => Arc::new(Custom::new(isa, k, samples)),
        Node::Features(phi) => from_features(isa, phi.clone(), samples)?,
        Node::Constant(value) => Arc::new(Constant { isa, value: *value }),
        Node::Sum(_) => Arc::new(Sum::new(parts()?)),
        Node::Scaled(factor, inner) => Arc::new(Scaled::new(*factor, part(inner)?)),
        Node::Product(_) => pointwise(Then::Keep)?,
        Node::Power(_, power) => pointwise(Then::Raise(*power))?,
        Node::Exp(_) => pointwise(Then::Exp)?,
        Node::Normalized(inner) => Arc::new(Normalized::new(part(inner)?, samples.rows())?),
        Node::Transformed(inner, transform) => {
            let (inner, transform) =
                (build(inner, &transform.apply_to_all(samples)?)?, transform.clone());
            Arc::new(Mapped::new(inner, move |new, rows| transform.apply(new, rows)))
        }
        Node::On(inner, columns) => {
            let projection = Projection::new(columns, samples)?;
            let inner =
                build_with(isa, inner, &projection.apply(samples, &all_rows(samples.rows())))?;
            let molecules = kernel.molecule_blocks(samples)?;
            Arc::new(Mapped::new(inner, move |new, rows| {
                // Inside, the rows have other numbers than those that an error should give.
                require_molecules(new, &molecules, rows)?;
                Ok(projection.apply(new, rows))
            }))
        }
    })
}

/// The Gram matrix of a named kernel.
fn named(isa: Isa, leaf: &Leaf, samples: &Samples) -> Result<Arc<dyn Gram>> {
    let gram: Arc<dyn Gram> = match leaf.routine() {
        Routine::Formula(measure, function) => {
            Arc::new(vector::VectorGram::new(isa, (measure, function), samples.numbers()))
        }
        Routine::Tanimoto(measure) => Arc::new(Tanimoto::new(isa, measure, samples.numbers())?),
        Routine::Substructures(kind) => Substructures::new(kind, samples)?.into_gram(isa)?,
        Routine::Alignment { sigma, band } => {
            Arc::new(AlignmentGram::new(isa, sigma, band, samples)?)
        }
        Routine::Strings(kernel) => Arc::new(StringGram::new(isa, kernel, samples)?),
    };
    if leaf.reads() != Reads::Histograms {
        return Ok(gram);
    }
    let name = leaf.name();
    Ok(Arc::new(Mapped::new(gram, move |new, rows| {
        require_histograms(name, new, rows)?;
        Ok(new.numbers().select(rows).into())
    })))
}

/// The linear kernel on Φ, which is computed once for the samples.
fn from_features(isa: Isa, phi: UserFeatures, samples: &Samples) -> Result<Arc<dyn Gram>> {
    let features = phi.call(samples)?;
    let width = features.columns();
    let inner = build_with(isa, &Kernel::linear(), &features.into())?;
    Ok(Arc::new(Mapped::new(inner, move |new, rows| {
        let features = phi.call(&new.select(rows))?;
        if features.columns() != width {
            return Err(Error::Kernel(format!(
                "the feature map gave {width} features for some rows and {} for others; it must \
                 always give the same ones",
                features.columns()
            )));
        }
        Ok(features.into())
    })))
}
