//! String kernels as a user meets them. Their unit tests compare them with enumeration.

mod models;
mod traps;
mod worked;

use mercer::{Kernel, Strings};

fn kernel(expression: &str) -> Kernel {
    expression.parse().unwrap()
}

fn value(expression: &str, x: &str, z: &str) -> f64 {
    kernel(expression).gram_between(Strings::new([x]), Strings::new([z])).unwrap().row(0).get(0)
}

fn normalized(expression: &str, x: &str, z: &str) -> f64 {
    value(&format!("normalized({expression})"), x, z)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
