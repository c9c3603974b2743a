//! From the probabilities within each pair of classes to those of all the classes.

pub(super) const TOLERANCE: f64 = 1e-12;
const LEAST_PAIR_PROBABILITY: f64 = 1e-7;

/// No pair of classes is quite certain, which keeps their coupling well posed.
pub(super) fn bounded(probability: f64) -> f64 {
    probability.clamp(LEAST_PAIR_PROBABILITY, 1.0 - LEAST_PAIR_PROBABILITY)
}

/// Minimises Σ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)² = pᵀQp over probabilities p, where rᵢⱼ is that of i given i or
/// j. This is the second method of Wu, Lin and Weng (2004), with their coordinate iteration.
pub(super) fn couple_pairs(
    classes: usize,
    pairs: impl Iterator<Item = [f64; 2]>,
    tolerance: f64,
) -> Vec<f64> {
    let mut q = vec![0.0; classes * classes];
    let places = (0..classes).flat_map(|i| (i + 1..classes).map(move |j| (i, j)));
    for ((i, j), pair) in places.zip(pairs) {
        let [first, second] = pair.map(bounded);
        q[i * classes + i] += second * second;
        q[j * classes + j] += first * first;
        q[i * classes + j] = -first * second;
        q[j * classes + i] = -first * second;
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut p = vec![1.0 / classes as f64; classes];
    let mut slopes = vec![0.0; classes];
    for _ in 0..classes.max(200) {
        slopes.iter_mut().zip(q.chunks(classes)).for_each(|(slope, row)| *slope = dot(row, &p));
        let mut level = dot(&p, &slopes);
        if slopes.iter().all(|slope| (slope - level).abs() < tolerance) {
            break;
        }
        for (class, row) in q.chunks(classes).enumerate() {
            let step = (level - slopes[class]) / row[class];
            let shrink = 1.0 / (1.0 + step);
            level = (level + step * (step * row[class] + 2.0 * slopes[class])) * shrink * shrink;
            p[class] += step;
            p.iter_mut().for_each(|share| *share *= shrink);
            slopes.iter_mut().zip(row).for_each(|(slope, q)| *slope = (*slope + step * q) * shrink);
        }
    }
    normalised(p.into_iter().map(|share| share.max(f64::MIN_POSITIVE)).collect())
}

pub(super) fn normalised(mut shares: Vec<f64>) -> Vec<f64> {
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    shares
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn coupling_recovers_probabilities_from_their_own_pairs() {
        let mut random = Random::new(1);
        for classes in 3..12 {
            let truth = normalised((0..classes).map(|_| (2.0 * random.normal()).exp()).collect());
            let pairs = (0..classes).flat_map(|i| (i + 1..classes).map(move |j| [i, j]));
            let pairs = pairs.map(|ij| ij.map(|c| truth[c] / (truth[ij[0]] + truth[ij[1]])));
            let found = couple_pairs(classes, pairs, TOLERANCE);
            found.iter().zip(&truth).for_each(|(p, t)| assert!((p - t).abs() < 1e-8, "{p} {t}"));
        }
    }
}
