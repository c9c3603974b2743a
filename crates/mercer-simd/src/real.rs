//! `f32` and `f64`, each with the vector routines compiled for it.

use std::fmt::Debug;
use std::ops::{AddAssign, Mul};

use crate::isa::with_simd;
use crate::{DenseRows, Extremes, Function, Isa, LINE, Measure, Panels, SparseRows, Variables};
use crate::{
    IndicatorRows, Indicators, RbfBlock, Weighting, function, indicators, rbf, smo, statistics,
    sums, tile,
};

/// A float. Lengths of strips and rows are multiples of [`PADDING`](crate::PADDING) unless a
/// routine says otherwise.
pub trait Real:
    Copy + Debug + Default + AddAssign + Mul<Output = Self> + Into<f64> + Send + Sync + 'static
{
    /// The distance from 1 to the next number.
    const EPSILON: f64;

    /// The nearest number to `value`.
    fn of(value: f64) -> Self;

    /// The same `values`, if they are `f32`.
    fn as_singles(values: &mut [Self]) -> Option<&mut [f32]>;

    /// Sets `strip[i][j]` to the measure between row i and packed row `first + j`, plus the offsets
    /// of both. `first` and the strip's width are whole panels.
    fn dense_strip(
        measure: Measure,
        panels: &Panels<Self>,
        first: usize,
        rows: DenseRows<Self>,
        strip: &mut [Self],
    );

    /// As [`Real::dense_strip`], for dot products with sparse rows.
    fn sparse_strip(
        panels: &Panels<Self>,
        first: usize,
        rows: SparseRows<Self>,
        strip: &mut [Self],
    );

    /// Adds to `strip[i][j]` what row i shares with packed row `first + j`. `first` and the strip's
    /// width are whole panels.
    fn add_indicators(
        isa: Isa,
        packed: &Indicators,
        first: usize,
        rows: IndicatorRows<Self>,
        strip: &mut [Self],
    );

    /// Turns measures into kernel values.
    fn apply(isa: Isa, function: Function, values: &mut [Self]);

    /// Sets `out[i]` to the dot product of row i of `strip` with `coefficients`.
    fn row_sums(isa: Isa, strip: &[Self], coefficients: &[Self], out: &mut [f64]);

    /// Adds Σᵢ `weights[i]` × row i of `strip` to `out`, which is as long as a row.
    fn add_column_sums(isa: Isa, strip: &[Self], weights: &[Self], out: &mut [f64]);

    /// Adds to `out[i]` the dot product of row i of `block` with `coefficients`.
    fn add_rbf_row_sums(block: RbfBlock<Self>, coefficients: &[Self], out: &mut [f64]);

    /// Adds Σᵢ `weights[i]` × row i of `block` to `out`, which is as long as a row.
    fn add_rbf_column_sums(block: RbfBlock<Self>, weights: &[Self], out: &mut [f64]);

    /// Adds `weight` × `values` to `out`, of any length.
    fn add_scaled(isa: Isa, weight: f64, values: &[Self], out: &mut [f64]);

    /// Σ `values[k]` × `block[columns[k]]`, where each line of `block` has a value for some rows.
    fn add_sparse_columns(
        isa: Isa,
        block: &[[Self; LINE]],
        columns: &[u32],
        values: &[f64],
    ) -> [Self; LINE];

    /// Whether none of `values`, which may be of any length, is NaN or infinite.
    fn are_finite(isa: Isa, values: &[Self]) -> bool;

    /// Sets `out` to `factor` × (`row` − `centre`), of any length; returns ‖`row` − `centre`‖².
    fn centre(isa: Isa, row: &[f64], centre: &[f64], factor: f64, out: &mut [Self]) -> f64;

    /// Takes `step` × (`raised` − `lowered`) off the residuals, and finds their new extremes.
    fn advance(
        isa: Isa,
        variables: Variables<Self>,
        step: Self,
        raised_and_lowered: [&[Self]; 2],
        weighting: Option<Weighting<Self>>,
    ) -> Extremes;

    /// The best variable to lower, given `[residual, fall]` as in [`Variables`], `[diagonal, riser's
    /// row]` of the kernel matrix and `[riser's gain, riser's diagonal value, least curvature]`.
    fn partner(isa: Isa, losses: [&[Self]; 2], kernel: [&[Self]; 2], riser: [Self; 3]) -> usize;
}

macro_rules! real {
    ($float:ty, $as_singles:expr) => {
        impl Real for $float {
            const EPSILON: f64 = <$float>::EPSILON as f64;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn as_singles(values: &mut [Self]) -> Option<&mut [f32]> {
                $as_singles(values)
            }

            fn dense_strip(
                measure: Measure,
                panels: &Panels<Self>,
                first: usize,
                rows: DenseRows<Self>,
                strip: &mut [Self],
            ) {
                with_simd!(panels.isa, simd => tile::dense(simd, measure, panels, first, rows, strip));
            }

            fn sparse_strip(
                panels: &Panels<Self>,
                first: usize,
                rows: SparseRows<Self>,
                strip: &mut [Self],
            ) {
                with_simd!(panels.isa, simd => tile::sparse(simd, panels, first, rows, strip));
            }

            fn add_indicators(
                isa: Isa,
                packed: &Indicators,
                first: usize,
                rows: IndicatorRows<Self>,
                strip: &mut [Self],
            ) {
                with_simd!(isa, simd => indicators::add(simd, packed, first, rows, strip));
            }

            fn apply(isa: Isa, function: Function, values: &mut [Self]) {
                with_simd!(isa, simd => function::apply(simd, function, values));
            }

            fn row_sums(isa: Isa, strip: &[Self], coefficients: &[Self], out: &mut [f64]) {
                with_simd!(isa, simd => sums::row_sums(simd, strip, coefficients, out));
            }

            fn add_column_sums(isa: Isa, strip: &[Self], weights: &[Self], out: &mut [f64]) {
                with_simd!(isa, simd => sums::add_column_sums(simd, strip, weights, out));
            }

            fn add_rbf_row_sums(block: RbfBlock<Self>, coefficients: &[Self], out: &mut [f64]) {
                let out = &mut out[..block.rows.offsets.len()];
                with_simd!(block.panels.isa, simd => rbf::add_row_sums(simd, block, coefficients, out));
            }

            fn add_rbf_column_sums(block: RbfBlock<Self>, weights: &[Self], out: &mut [f64]) {
                with_simd!(block.panels.isa, simd => rbf::add_column_sums(simd, block, weights, out));
            }

            fn add_scaled(isa: Isa, weight: f64, values: &[Self], out: &mut [f64]) {
                with_simd!(isa, _simd => sums::add_scaled(weight, values, out));
            }

            fn add_sparse_columns(
                isa: Isa,
                block: &[[Self; LINE]],
                columns: &[u32],
                values: &[f64],
            ) -> [Self; LINE] {
                with_simd!(isa, _simd => sums::add_sparse_columns(block, columns, values))
            }

            fn are_finite(isa: Isa, values: &[Self]) -> bool {
                with_simd!(isa, _simd => {
                    // Only x − x for a finite x has no bit set.
                    values.iter().fold(0, |bits, &x| bits | std::ops::Sub::sub(x, x).to_bits()) == 0
                })
            }

            fn centre(isa: Isa, row: &[f64], centre: &[f64], factor: f64, out: &mut [Self]) -> f64 {
                with_simd!(isa, simd => statistics::centre(simd, row, centre, factor, out))
            }

            fn advance(
                isa: Isa,
                variables: Variables<Self>,
                step: Self,
                rows: [&[Self]; 2],
                weighting: Option<Weighting<Self>>,
            ) -> Extremes {
                with_simd!(isa, simd => smo::advance(simd, variables, step, rows, weighting))
            }

            fn partner(
                isa: Isa,
                losses: [&[Self]; 2],
                kernel: [&[Self]; 2],
                riser: [Self; 3],
            ) -> usize {
                with_simd!(isa, simd => smo::partner(simd, losses, kernel, riser))
            }
        }
    };
}

real!(f32, Some);
real!(f64, |_| None);
