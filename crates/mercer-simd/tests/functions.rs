//! The vector form of each function of a distance against its plain one, from 0 to overflow.

use mercer_simd::{Function, Isa, PADDING, Real, apply_into};

fn check<T: Real>(function: Function, measures: &[f64], tolerance: f64) {
    for isa in Isa::available() {
        let mut given: Vec<T> = measures.iter().map(|&m| T::of(m)).collect();
        given.resize(measures.len().next_multiple_of(PADDING), T::of(0.0));
        let mut values = given.clone();
        T::apply(isa, function, &mut values);
        for (m, value) in given.into_iter().zip(values) {
            let (found, wanted): (f64, f64) = (value.into(), function.value(m.into()));
            let what = format!("{function:?} of {m:?} with {}", isa.name());
            assert!((found - wanted).abs() <= tolerance, "{what}: {found} is not {wanted}");
        }
    }
}

/// 0, and many numbers from 1 / 10^`digits` to 10^`digits`.
fn spread(digits: f64) -> Vec<f64> {
    (-700..=700).map(|step| 10f64.powf(digits * f64::from(step) / 700.0)).chain([0.0]).collect()
}

#[test]
fn the_rational_quadratic_is_accurate_at_any_alpha() {
    for alpha in [1e-3, 0.3, 1.0, 40.0, 1e9] {
        let function = Function::RationalQuadratic { gamma: 0.5 / alpha, alpha };
        check::<f64>(function, &[spread(3.0), spread(300.0), vec![f64::INFINITY]].concat(), 2e-15);
        check::<f32>(function, &[spread(3.0), spread(30.0)].concat(), 5e-7);
    }
}

#[test]
fn the_periodic_function_is_accurate_at_any_distance() {
    for (period, gamma) in [(1.0, 2.0), (0.37, 200.0), (365.25, 0.01)] {
        let measures = [spread(6.0), spread(300.0), vec![f64::INFINITY]].concat();
        check::<f64>(Function::Periodic { period, gamma }, &measures, 2e-15);
    }
}

#[test]
fn values_are_the_same_in_place_and_elsewhere() {
    let functions = [
        Function::Decay { gamma: 0.3 },
        Function::Polynomial { gamma: 0.5, coef0: -1.0, degree: 3 },
        Function::Tanh { gamma: 0.1, coef0: -1.0 },
    ];
    let measures: Vec<f32> = (0..160u8).map(|at| f32::from(at) / 7.0).collect();
    for (isa, function) in Isa::available().into_iter().flat_map(|isa| functions.map(|f| (isa, f)))
    {
        let mut wanted = measures.clone();
        f32::apply(isa, function, &mut wanted);
        for length in [0, 5, 64, 150, 160] {
            let mut out = vec![f32::NAN; length];
            apply_into(isa, function, &mut measures.clone(), &mut out);
            assert_eq!(out, wanted[..length], "{function:?} with {}", isa.name());
        }
    }
}
