//! What the solver's short cuts have to leave intact, against sums over the whole kernel matrix.

use super::working_set::WorkingSet;
use super::*;
use crate::data::all_rows;
use crate::gram::{self, Precision};
use crate::random::Random;
use crate::solver::vectors::dot;
use crate::{Kernel, Matrix, Options, with_threads};

struct Case {
    gram: Arc<dyn Gram>,
    matrix: Vec<f64>,
    problem: Problem,
    context: Context,
}

impl Case {
    /// A regression on a noisy wave, in which row 0 is `far` times as far out as the others.
    fn new(kernel: Kernel, rows: usize, far: f64, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let value = |at| random.normal() * if at < 3 { far } else { 1.0 };
        let x = Matrix::dense(rows, 3, (0..3 * rows).map(value).collect()).unwrap();
        let variable = |row| {
            let target = x.row(row).get(0).sin() + 0.3 * random.normal();
            Variable { target, lower: -10.0, upper: 10.0, value: 0.0 }
        };
        let problem = Problem {
            rows: all_rows(rows),
            variables: (0..rows).map(variable).collect(),
            tube: 0.1,
            sums: Sums::Total,
            tolerance: 1e-3,
            unit: 1.0,
            max_iterations: None,
            precision: Precision::Double,
        };
        let (matrix, context) =
            (kernel.gram(&x).unwrap().to_vec(), Context::start(&Options::new()));
        Self { gram: gram::build(&kernel, &x.into()).unwrap(), matrix, problem, context }
    }

    fn state(&self) -> State<'_> {
        let mut state = State::new(&self.gram, &self.problem, &self.context).unwrap();
        state.begin().unwrap();
        state
    }

    fn fitted(&self, beta: &[f64], row: usize) -> f64 {
        dot(&self.matrix[row * beta.len()..][..beta.len()], beta)
    }

    /// Solves the problem, and checks the active rows after each round. Before each, `visit` sees
    /// the state and the size of the working set.
    fn solve(&self, mut visit: impl FnMut(&State, usize)) {
        let (mut state, mut tiles) = (self.state(), Tiles::default());
        while state.should_stop().unwrap().is_none() {
            state.shrink();
            let parts = state.select();
            visit(&state, parts[0].len());
            let round = tiles.optimise(&mut state, &parts).unwrap();
            state.apply(round).unwrap();
            self.check_active(&state);
        }
        assert!(state.active.is_everything() && state.scan.violation() <= 1e-3);
        self.check_active(&state);
    }

    fn check_active(&self, state: &State) {
        let beta = state.coefficients();
        for row in state.active.positions().iter().map(|&at| at as usize) {
            let error = (state.fitted[row] - self.fitted(&beta, row)).abs();
            assert!(state.precision == Precision::Single || error < 1e-6, "{error} in row {row}");
        }
    }
}

#[test]
fn momentum_saves_steps_and_keeps_the_bounds_the_sums_and_the_residuals() {
    let (mut with, mut without) = (0, 0);
    for (seed, sums) in (0..6).zip([Sums::Total, Sums::EachSign].into_iter().cycle()) {
        let mut case = Case::new(Kernel::rbf(0.3), 320, 1.0, seed);
        let mut groups = Vec::from_iter(std::iter::once(0..320));
        if sums == Sums::EachSign {
            (case.problem.sums, groups) = (sums, vec![0..160, 160..320]);
            for (at, variable) in case.problem.variables.iter_mut().enumerate() {
                let limit = if at < 160 { 10.0 } else { -10.0 };
                *variable =
                    Variable { value: limit / 4.0, ..Variable::up_to(limit, variable.target) };
            }
        }
        with_threads(1, || {
            let (state, members) = (case.state(), Vec::from_iter((0..320).map(Some)));
            let start = || WorkingSet::new(&state, &members, groups.clone(), &case.matrix);
            let (mut set, mut steps) = (start(), 0);
            start().take_steps(1e-3, None, u64::MAX, &mut steps);
            (with, without) = (with + set.descend([1e-3, 0.1, 1e-3], u64::MAX), without + steps);

            assert!(set.advance(0.0, 0, 0, None).1.gap() <= 1e-3);
            assert!(set.variables.iter().all(|v| (v.lower..=v.upper).contains(&v.value)));
            let moved = |at: usize| set.variables[at].value - state.variables[at].value;
            let (moves, before) = (Vec::from_iter((0..320).map(moved)), start().residual);
            assert!(groups.iter().all(|span| moves[span.clone()].iter().sum::<f64>().abs() < 1e-9));
            let error = |at: usize| before[at] - case.fitted(&moves, at) - set.residual[at];
            assert!((0..320).all(|at| error(at).abs() < 1e-9));
        });
    }
    assert!(3 * with < 2 * without, "{with} steps against {without}");
}

#[test]
fn near_rows_come_back_before_far_ones_and_all_catch_up() {
    for seed in 0..3 {
        let (case, mut rounds) = (Case::new(Kernel::rbf(0.5), 1200, 1.0, seed), Vec::new());
        with_threads(2, || {
            case.solve(|state, _| {
                let far = state.active.departures.iter().map(|departure| departure.far.len());
                rounds.push((state.active.departures.len(), far.sum::<usize>()));
            });
        });
        // A return of the near rows alone is recorded as one more departure.
        assert!(
            rounds.windows(2).any(|two| two[0].1 > 0 && two[1].0 == two[0].0 + 2),
            "{rounds:?}"
        );
    }
}

#[test]
fn steps_that_are_chosen_in_single_precision_leave_no_error_in_double() {
    let (mut case, mut rough) = (Case::new(Kernel::polynomial(3, 0.3, 1.0), 1500, 30.0, 1), 0);
    case.problem.precision = Precision::Single;
    with_threads(2, || case.solve(|state, size| rough += u32::from(state.allows_rough_tile(size))));
    assert!(rough > 0);
}

#[test]
fn residuals_whose_squares_underflow_in_single_precision_never_get_it() {
    let (mut case, tiny) = (Case::new(Kernel::rbf(0.5), 1200, 1.0, 2), 1e-25);
    for Variable { target, lower, upper, .. } in &mut case.problem.variables {
        [target, lower, upper].into_iter().for_each(|value| *value *= tiny);
    }
    case.problem =
        Problem { tube: 0.1 * tiny, unit: tiny, precision: Precision::Single, ..case.problem };
    with_threads(2, || {
        case.solve(|state, size| {
            assert!(state.precision == Precision::Double && !state.allows_rough_tile(size));
        });
    });
}
