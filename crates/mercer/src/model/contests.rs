//! Finds a row's class from only some of the support vectors, where pairs of classes vote.
//!
//! A class that wins all its own pairs wins the vote, whatever the other functions say. So a small
//! model guesses the class, and only the functions of that class are summed. If it loses a pair, the
//! class that beat it is tried. A guess changes the time taken, and never the answer.

use mercer_linalg::Cholesky;

use super::Vote;
use super::bounded::Bounded;
use super::sums::Sums;
use crate::gram::{Gram, Precision, Rows};
use crate::parallel::*;
use crate::{Matrix, Result};

/// The pairs of a class may have this share of the support vectors, on average.
const LARGEST_SHARE: f64 = 0.45;
/// All classes together may pack each support vector this many times.
const MOST_COPIES: f64 = 8.0;
/// The small model has one in so many of the support vectors, up to a limit.
const VECTORS_PER_LANDMARK: usize = 16;
const MOST_LANDMARKS: usize = 256;
/// This share of its diagonal is added to the landmarks' matrix, which may be singular.
const RIDGE: f64 = 1e-6;
const ATTEMPTS: usize = 2;

/// The vote that some sums are for.
#[derive(Clone, Copy)]
pub(super) struct Ballot<'a> {
    pub(super) vote: &'a Vote,
    pub(super) intercepts: &'a [f64],
}

pub(super) struct Contests {
    guesses: Sums,
    /// For each class, its functions against the other classes in turn.
    classes: Vec<Bounded>,
    tolerance: f64,
}

impl Contests {
    /// The contests of the functions `beta`, which `whole` sums, if they would save much. All classes
    /// together have `room` for so many support vectors.
    pub(super) fn new(
        gram: &dyn Gram,
        (beta, whole): (&Matrix, &Sums),
        vote: &Vote,
        tolerance: f64,
        room: usize,
    ) -> Result<Option<Self>> {
        let count = vote.classes.len();
        if vote.has_function_per_class() || !beta.is_sparse() {
            return Ok(None);
        }
        let allowed = MOST_COPIES.min(LARGEST_SHARE * count as f64) * beta.columns() as f64;
        let (mut parts, mut packed) = (Vec::new(), 0);
        for class in 0..count {
            let (basis, beta) = select(beta, vote.functions_of(class).iter().map(|own| own.0));
            packed += basis.len();
            if packed > room.min(allowed as usize) || basis.is_empty() {
                return Ok(None);
            }
            parts.push((basis, beta));
        }
        let Some(guesses) = interpolate(gram, beta, whole)? else { return Ok(None) };
        let pack = |(basis, beta): &(Vec<u32>, Matrix)| {
            let rough = Bounded::rough(gram, basis, beta, tolerance)?;
            rough.map_or_else(|| Bounded::single(gram, basis, beta), Ok)
        };
        let classes = parts.par_iter().map(pack).collect::<Result<_>>()?;
        Ok(Some(Self { guesses, classes, tolerance }))
    }

    /// Writes sums that vote as the true ones do, for all of `rows` but the positions it returns.
    pub(super) fn settle(
        &self,
        (rows, scales): (Rows, &[f64]),
        Ballot { vote, intercepts }: Ballot,
        out: &mut [f64],
    ) -> Result<Vec<usize>> {
        let (functions, count) = (intercepts.len(), self.classes.len());
        self.guesses.evaluate(rows, out)?;
        let (mut guessed, mut open) = (vec![Vec::new(); count], Vec::new());
        for (at, values) in out.chunks_mut(functions).enumerate() {
            values.iter_mut().zip(intercepts).for_each(|(value, intercept)| *value += intercept);
            guessed[vote.decide(values) as usize].push(at);
        }
        out.fill(0.0);
        for _ in 0..ATTEMPTS {
            let tried = std::mem::replace(&mut guessed, vec![Vec::new(); count]);
            let sum = |(positions, class): (&Vec<usize>, &Bounded)| {
                let some: Vec<u32> = positions.iter().map(|&at| rows.indices()[at]).collect();
                let mut sums = vec![0.0; some.len() * (count - 1)];
                class.sums.evaluate(rows.with_indices(&some), &mut sums).map(|()| sums)
            };
            let each = tried.par_iter().zip(&self.classes).with_max_len(1);
            let all = each.map(sum).collect::<Result<Vec<_>>>()?;
            for (class, (positions, sums)) in tried.iter().zip(all).enumerate() {
                let own = vote.functions_of(class);
                for (&at, sums) in positions.iter().zip(sums.chunks(count - 1)) {
                    // With the tolerance added, the answer is also that of the decision values.
                    let error = self.classes[class].bound.at(scales[at]) + self.tolerance;
                    let leads = own.iter().zip(sums).map(|(&(function, is_high), &sum)| {
                        out[at * functions + function] = sum;
                        (sum + intercepts[function]) * if is_high { 1.0 } else { -1.0 }
                    });
                    let lead = |lead: f64| if lead.is_finite() { lead } else { 0.0 };
                    match leads.map(lead).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
                        Some((_, least)) if least > error => {}
                        Some((other, least)) if least < -error => {
                            guessed[other + usize::from(other >= class)].push(at);
                        }
                        _ => open.push(at),
                    }
                }
            }
        }
        open.extend(guessed.into_iter().flatten());
        open.sort_unstable();
        Ok(open)
    }
}

/// The columns of `beta` that some `functions` use, and those functions on those columns alone.
fn select(beta: &Matrix, functions: impl Iterator<Item = usize>) -> (Vec<u32>, Matrix) {
    let rows: Vec<_> = functions.map(|function| beta.row(function).non_zeros()).collect();
    let mut basis: Vec<u32> = rows.iter().flatten().map(|term| term.0).collect();
    basis.sort_unstable();
    basis.dedup();
    let place = |(column, c): (u32, f64)| (basis.partition_point(|&own| own < column) as u32, c);
    let beta =
        Matrix::from_entries(basis.len(), rows.into_iter().map(|row| row.into_iter().map(place)));
    (basis, beta)
}

/// Functions of a few of the support vectors that equal the `whole` ones there, unless the kernel
/// is not valid.
fn interpolate(gram: &dyn Gram, beta: &Matrix, whole: &Sums) -> Result<Option<Sums>> {
    let (functions, count) =
        (beta.rows(), MOST_LANDMARKS.min(beta.columns() / VECTORS_PER_LANDMARK));
    let landmarks: Vec<u32> = (0..count).map(|at| (at * beta.columns() / count) as u32).collect();
    let (mut matrix, mut values) = (vec![0.0; count * count], vec![0.0; count * functions]);
    gram.columns(&landmarks, Precision::Double)?.fill(Rows::Own(&landmarks), &mut matrix)?;
    matrix.iter_mut().step_by(count + 1).for_each(|own| *own *= 1.0 + RIDGE);
    let Ok(factor) = Cholesky::new(matrix, count, &mut |_| false) else { return Ok(None) };
    whole.evaluate(Rows::Own(&landmarks), &mut values)?;
    let of_function = |function| values.iter().skip(function).step_by(functions).copied();
    let mut gamma: Vec<f64> = (0..functions).flat_map(of_function).collect();
    factor.solve(&mut gamma);
    let Ok(gamma) = Matrix::dense(functions, count, gamma) else { return Ok(None) };
    Sums::new(gram, &landmarks, &gamma, Precision::Single).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::all_rows;
    use crate::random::Random;
    use crate::{Kernel, Samples, Svc, gram, with_threads};

    #[test]
    fn the_winners_are_those_of_the_decision_values() {
        // Twelve classes on a ring, where each overlaps its neighbours.
        let mut random = Random::new(0);
        let mut draw = |rows: usize, columns: usize| {
            let value = |at: usize| {
                let angle = (at / columns % 12) as f64 * std::f64::consts::TAU / 12.0;
                random.normal() + 3.0 * [angle.cos(), angle.sin()].get(at % columns).unwrap_or(&0.0)
            };
            Matrix::dense(rows, columns, (0..rows * columns).map(value).collect()).unwrap()
        };
        for columns in [3, 16] {
            let y: Vec<u32> = (0..1500).map(|row| row % 12).collect();
            let model = Svc::new(Kernel::rbf(0.03)).c(5.0).fit(draw(1500, columns), &y).unwrap();
            let (x, vote) = (Samples::from(draw(2400, columns)), model.head().as_vote().unwrap());
            let values = model.decision_values(&x).unwrap().to_vec();
            let wanted: Vec<u32> = values.chunks(66).map(|row| vote.decide(row)).collect();
            assert_eq!(model.predict_indices(&x).unwrap(), wanted);

            let (expansion, all) = (&model.parts.expansion, all_rows(2400));
            let (beta, intercepts) = (&expansion.coefficients, &expansion.intercepts[..]);
            let gram = gram::build(&expansion.kernel, &expansion.basis).unwrap();
            let open = with_threads(2, || {
                let whole = Sums::new(&*gram, &all_rows(beta.columns()), beta, Precision::Single)?;
                let with_room = |room| Contests::new(&*gram, (beta, &whole), vote, 1e-3, room);
                assert!(with_room(beta.columns())?.is_none());
                let contests = with_room(usize::MAX)?.unwrap();
                let rows = (Rows::New(&x, &all), &[1.0; 2400][..]);
                contests.settle(rows, Ballot { vote, intercepts }, &mut vec![0.0; values.len()])
            });
            let open = open.unwrap().len();
            assert!(beta.columns() >= 1000 && (1..240).contains(&open), "{open}");
        }
    }
}
