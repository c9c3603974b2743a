//! A small ridge regression that also predicts each of its rows without it.
//!
//! It minimises ‖A w − t‖² + λ‖w‖², with the λ that predicts best each part of the rows from the
//! other parts.

use mercer_linalg::{Cholesky, View, add_upper_product, product};

const PENALTIES: [f64; 5] = [0.4, 1.6, 6.4, 25.0, 100.0];

pub(super) struct Smoothed {
    /// w, from all the rows.
    pub(super) weights: Vec<f64>,
    /// Each row's value by the fit that left its part out.
    pub(super) held_out: Vec<f64>,
}

/// Some rows of A and t, with their AᵀA and Aᵀt.
struct Part<'a> {
    features: View<'a>,
    gram: Vec<f64>,
    moments: Vec<f64>,
}

/// `features` has `width` values for each of `targets`, and `sizes` the rows of one part after another.
pub(super) fn fit(
    (features, width): (&[f64], usize),
    targets: &[f64],
    sizes: &[usize],
) -> Option<Smoothed> {
    let mut start = 0;
    let part = |&size: &usize| {
        let features = View::new(&features[start * width..][..size * width], size, width);
        let moments = product(View::new(&targets[start..][..size], 1, size), features);
        let mut gram = vec![0.0; width * width];
        add_upper_product(&mut gram, 1.0, features.transposed(), features);
        start += size;
        Part { features, gram, moments }
    };
    let parts: Vec<Part> = sizes.iter().map(part).collect();
    let mut held_out = [(); PENALTIES.len()].map(|()| Vec::new());
    for (at, part) in parts.iter().enumerate() {
        let others = Sums::of(parts[..at].iter().chain(&parts[at + 1..]), width);
        for (values, penalty) in held_out.iter_mut().zip(PENALTIES) {
            values.extend(product(part.features, View::new(&others.solve(penalty)?, width, 1)));
        }
    }
    let error =
        |values: &[f64]| values.iter().zip(targets).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
    let candidates = held_out.into_iter().zip(PENALTIES);
    let (held_out, penalty) = candidates.min_by(|a, b| error(&a.0).total_cmp(&error(&b.0)))?;
    Some(Smoothed { weights: Sums::of(parts.iter(), width).solve(penalty)?, held_out })
}

/// The normal equations of some parts together.
struct Sums {
    gram: Vec<f64>,
    moments: Vec<f64>,
}

impl Sums {
    fn of<'a>(parts: impl Iterator<Item = &'a Part<'a>>, width: usize) -> Self {
        let mut sums = Self { gram: vec![0.0; width * width], moments: vec![0.0; width] };
        for part in parts {
            sums.gram.iter_mut().zip(&part.gram).for_each(|(sum, more)| *sum += more);
            sums.moments.iter_mut().zip(&part.moments).for_each(|(sum, more)| *sum += more);
        }
        sums
    }

    fn solve(&self, penalty: f64) -> Option<Vec<f64>> {
        let (mut gram, mut weights) = (self.gram.clone(), self.moments.clone());
        gram.iter_mut().step_by(weights.len() + 1).for_each(|entry| *entry += penalty);
        Cholesky::new(gram, weights.len(), &mut |_| false).ok()?.solve(&mut weights);
        Some(weights)
    }
}
