//! A quadratic of two variables, and three features of which it is a linear function.

use std::f64::consts::SQRT_2;

use crate::draw::{Axis, Point, words};
use crate::plane::dot;

/// Keeps the normal equations solvable where the points lie on a line or a conic.
const RIDGE: f64 = 1e-11;

/// c₀x² + c₁xy + c₂y² + c₃x + c₄y + c₅, where x and y run from −1 to 1 across the picture.
pub(super) struct Quadratic {
    coefficients: [f64; 6],
    middle: Point,
    reach: Point,
}

/// A map into three dimensions, where the quadratic is ⟨`normal`, image⟩ + `offset`.
pub(super) struct Lift {
    pub(super) titles: [String; 3],
    pub(super) normal: [f64; 3],
    pub(super) offset: f64,
    /// The end of the sentence that says what x₁ and x₂ are.
    pub(super) remark: String,
    map: Map,
}

enum Map {
    /// The three monomials of degree 2, about this centre.
    Monomials(Point),
    /// x₁, x₂, and the combination of monomials with these weights.
    Height([f64; 3]),
}

impl Quadratic {
    /// The least-squares fit to `values` at `points`.
    pub(super) fn fit([x, y]: [&Axis; 2], points: &[Point], values: &[f64]) -> Self {
        let (middle, reach) =
            ((x.value(0.5), y.value(0.5)), ((x.high - x.low) / 2.0, (y.high - y.low) / 2.0));
        let mut quadratic = Self { coefficients: [0.0; 6], middle, reach };
        let mut system = [[0.0; 7]; 6];
        for (&point, &value) in points.iter().zip(values) {
            let terms = quadratic.terms(point);
            for (equation, term) in system.iter_mut().zip(terms) {
                equation
                    .iter_mut()
                    .zip(terms.iter().chain([&value]))
                    .for_each(|(sum, other)| *sum += term * other);
            }
        }
        // Gauss–Jordan. The matrix is positive definite, so it needs no pivoting.
        for pivot in 0..6 {
            system[pivot][pivot] += RIDGE * points.len() as f64;
            let unit = system[pivot].map(|entry| entry / system[pivot][pivot]);
            for equation in &mut system {
                let factor = equation[pivot];
                equation.iter_mut().zip(unit).for_each(|(entry, unit)| *entry -= factor * unit);
            }
            system[pivot] = unit;
        }
        quadratic.coefficients = system.map(|equation| equation[6]);
        quadratic
    }

    fn terms(&self, (x, y): Point) -> [f64; 6] {
        let (x, y) = ((x - self.middle.0) / self.reach.0, (y - self.middle.1) / self.reach.1);
        [x * x, x * y, y * y, x, y, 1.0]
    }

    pub(super) fn at(&self, point: Point) -> f64 {
        dot(&self.coefficients, &self.terms(point))
    }

    /// The classic map (x₁², √2 x₁x₂, x₂²) about the quadratic's centre, where it has no linear
    /// terms. Without a centre nearby, x₁ and x₂ stay and the quadratic terms are the height.
    pub(super) fn lift(&self, [x, y]: [&Axis; 2], dimensions: usize) -> Lift {
        let ([a, b, c, d, e, _], (width, height)) = (self.coefficients, self.reach);
        let weights = [a / (width * width), b / (width * height), c / (height * height)];
        let size = self.coefficients.iter().fold(0.0, |most, c| c.abs().max(most));
        let determinant = 4.0 * a * c - b * b;
        let (u, v) = ((b * e - 2.0 * c * d) / determinant, (b * d - 2.0 * a * e) / determinant);
        let centre = (self.middle.0 + u * width, self.middle.1 + v * height);
        let is_origin = centre.0.abs() < 1e-3 * width && centre.1.abs() < 1e-3 * height;
        if dimensions == 2
            && determinant.abs() > 1e-8 * size * size
            && (is_origin || u.abs().max(v.abs()) <= 1.0)
        {
            let [across, up] = [(x, centre.0), (y, centre.1)]
                .map(|(axis, at)| words::number(axis.units.undo(at), 3));
            let centre = if is_origin { (0.0, 0.0) } else { centre };
            return Lift {
                titles: ["x₁²", "√2 x₁x₂", "x₂²"].map(String::from),
                normal: [weights[0], weights[1] / SQRT_2, weights[2]],
                offset: self.at(centre),
                remark: if is_origin {
                    String::new()
                } else {
                    format!(", measured from the boundary's centre at ({across}, {up})")
                },
                map: Map::Monomials(centre),
            };
        }
        let is_linear = a.abs().max(b.abs()).max(c.abs()) <= 1e-6 * size;
        let largest = weights
            .into_iter()
            .fold(0.0, |most: f64, w| if w.abs() > most.abs() { w } else { most });
        let (shape, steepness) = if is_linear {
            ([1.0, 0.0, 1.0], 0.0)
        } else {
            (weights.map(|w| w / largest), largest)
        };
        let (mx, my) = self.middle;
        let slopes = [
            d / width - 2.0 * weights[0] * mx - weights[1] * my,
            e / height - 2.0 * weights[2] * my - weights[1] * mx,
        ];
        Lift {
            titles: [
                "x₁".into(),
                if dimensions == 2 { "x₂".into() } else { String::new() },
                formula(&shape[..2 * dimensions - 1]),
            ],
            normal: [slopes[0], slopes[1], steepness],
            offset: self.at((0.0, 0.0)),
            remark: String::new(),
            map: Map::Height(shape),
        }
    }
}

impl Lift {
    pub(super) fn image(&self, (x, y): Point) -> [f64; 3] {
        match self.map {
            Map::Monomials((cx, cy)) => {
                [(x - cx).powi(2), SQRT_2 * (x - cx) * (y - cy), (y - cy).powi(2)]
            }
            Map::Height(weights) => [x, y, dot(&weights, &[x * x, x * y, y * y])],
        }
    }
}

fn formula(weights: &[f64]) -> String {
    let terms = weights.iter().zip(["x₁²", "x₁x₂", "x₂²"]).filter(|term| term.0.abs() >= 0.005);
    let term = |(weight, monomial): (&f64, &str)| {
        let (sign, size) = (if *weight < 0.0 { '−' } else { '+' }, words::number(weight.abs(), 2));
        if size == "1" {
            format!(" {sign} {monomial}")
        } else {
            format!(" {sign} {size} {monomial}")
        }
    };
    terms.map(term).collect::<String>().trim_start_matches([' ', '+']).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quadratic_is_linear_in_its_lift() {
        let functions: [fn(f64, f64) -> f64; 4] = [
            |x, y| 2.0 * x * x + x * y + y * y - 1.0,
            |x, y| (x - 1.0).powi(2) + 3.0 * (y - 0.5).powi(2) - 1.0,
            |x, y| x * x - y + 0.3,
            |x, y| x - 2.0 * y + 1.0,
        ];
        let (x, y) = (Axis::new("", -1.0, 3.0), Axis::new("", -2.0, 1.0));
        let points: Vec<Point> =
            (0..25).map(|at| (f64::from(at % 5) - 1.0, f64::from(at / 5) * 0.7 - 2.0)).collect();
        for function in functions {
            let values: Vec<f64> = points.iter().map(|&(x, y)| function(x, y)).collect();
            let lift = Quadratic::fit([&x, &y], &points, &values).lift([&x, &y], 2);
            for (&point, value) in points.iter().zip(values) {
                assert!((dot(&lift.normal, &lift.image(point)) + lift.offset - value).abs() < 1e-6);
            }
        }
    }
}
