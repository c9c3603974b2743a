//! A group of parameters that Adam moves (Kingma and Ba, 2015), under a normal prior.

/// Short memories suit a descent of only some hundred steps.
const MOMENTUM: f64 = 0.8;
const MEMORY_OF_SIZES: f64 = 0.99;

#[derive(Clone)]
pub(super) struct Adam {
    pub(super) values: Vec<f64>,
    /// About how far a value moves in a step.
    rate: f64,
    /// The precision of the prior, against the mean loss of one row.
    prior: f64,
    /// The mean of the prior.
    centre: Vec<f64>,
    means: Vec<f64>,
    /// One for each value, or one for all so that small gradients stay small steps.
    squares: Vec<f64>,
    steps: i32,
}

impl Adam {
    pub(super) fn new(values: Vec<f64>, rate: f64, prior: f64) -> Self {
        let zeros = vec![0.0; values.len()];
        Self {
            values,
            rate,
            prior,
            centre: zeros.clone(),
            means: zeros.clone(),
            squares: zeros,
            steps: 0,
        }
    }

    /// Centres the prior on the present values, and not on 0.
    pub(super) fn about_these_values(self) -> Self {
        Self { centre: self.values.clone(), ..self }
    }

    /// Makes all the values share one step size.
    pub(super) fn in_proportion(self) -> Self {
        Self { squares: vec![0.0], ..self }
    }

    /// Takes a step of `pace` times the rate, against the first of `gradient`, which it consumes.
    pub(super) fn step(&mut self, gradient: &mut &[f64], pace: f64) {
        let own = gradient.split_off(..self.values.len()).expect("each value has a gradient");
        let offsets = self.values.iter().zip(&self.centre).map(|(value, centre)| value - centre);
        let slopes: Vec<f64> = own.iter().zip(offsets).map(|(g, by)| g + self.prior * by).collect();
        let sharing = (slopes.len() / self.squares.len().max(1)).max(1);
        self.steps += 1;
        for (square, slopes) in self.squares.iter_mut().zip(slopes.chunks(sharing)) {
            let now = slopes.iter().map(|slope| slope * slope).sum::<f64>() / sharing as f64;
            *square += (1.0 - MEMORY_OF_SIZES) * (now - *square);
        }
        let (mean_bias, square_bias) =
            (1.0 - MOMENTUM.powi(self.steps), 1.0 - MEMORY_OF_SIZES.powi(self.steps));
        for (at, (value, slope)) in self.values.iter_mut().zip(slopes).enumerate() {
            self.means[at] += (1.0 - MOMENTUM) * (slope - self.means[at]);
            let size = (self.squares[at / sharing] / square_bias).sqrt() + 1e-8;
            *value -= pace * self.rate * self.means[at] / mean_bias / size;
        }
    }
}
