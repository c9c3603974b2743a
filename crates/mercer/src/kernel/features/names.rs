//! The names of features.

use super::for_each_tuple;
use super::plan::Plan;

impl Plan {
    /// The name of each feature, given that of each column of the numbers.
    pub(super) fn names(&self, columns: &[String]) -> Vec<String> {
        match self {
            Self::Closed(..) => unreachable!("a plan is found buildable before it is named"),
            Self::Columns(_) => columns.to_vec(),
            Self::Given(_, names) => names.clone(),
            Self::Constant(_) => vec!["1".into()],
            Self::Fourier(fourier) => (1..=fourier.count).map(|j| format!("cos{j}")).collect(),
            Self::Joined(_, parts) => {
                let named: Vec<_> = parts.iter().map(|part| part.names(columns)).collect();
                let mut seen = std::collections::HashSet::new();
                if named.iter().flatten().all(|name| seen.insert(name)) {
                    return named.concat();
                }
                let terms = (1..).zip(&named);
                terms
                    .flat_map(|(k, names)| names.iter().map(move |n| format!("k{k}.{n}")))
                    .collect()
            }
            Self::Outer(parts) => parts[1..].iter().fold(parts[0].names(columns), |left, part| {
                let right = part.names(columns);
                left.iter().flat_map(|a| right.iter().map(move |b| format!("{a}*{b}"))).collect()
            }),
            Self::Monomials { inner, series, ordered } => {
                let (inner, mut names) = (inner.names(columns), Vec::new());
                for (power, _) in series.terms() {
                    for_each_tuple(inner.len(), power, *ordered, |tuple| {
                        names.push(monomial_name(tuple, &inner, *ordered));
                    });
                }
                names
            }
            Self::Damped(_, inner) | Self::Normalized(inner) => inner.names(columns),
            Self::Transformed(rows, inner) => inner
                .names(&Vec::from_iter((1..=rows.numbers().columns()).map(|at| format!("t{at}")))),
            Self::On(projection, inner) => {
                let chosen = projection.numbers.iter().map(|&j| columns[j as usize].clone());
                inner.names(&chosen.collect::<Vec<_>>())
            }
        }
    }
}

/// Such as `a^2*b`, or `a*a*b` if `ordered`.
pub(crate) fn monomial_name(tuple: &[usize], names: &[String], ordered: bool) -> String {
    let factor = |run: &[usize]| match (&names[run[0]], run.len()) {
        (name, 1) => name.clone(),
        (name, power) if name.contains(['*', '^']) => format!("({name})^{power}"),
        (name, power) => format!("{name}^{power}"),
    };
    let factors: Vec<_> = tuple.chunk_by(|a, b| a == b && !ordered).map(factor).collect();
    if factors.is_empty() { "1".into() } else { factors.join("*") }
}
