//! `fit` and `fit_weighted`, for a learner that has a `train` method. Each macro takes the
//! documentation of `fit_weighted`, since what a weight does differs.

macro_rules! fits_classes {
    ($weighted:literal) => {
        /// Learns the classes `y` of the rows `x`.
        pub fn fit(
            &self,
            x: impl Into<crate::Samples>,
            y: impl Into<crate::Labels>,
        ) -> crate::Result<crate::Model> {
            self.train(x.into(), &crate::Target::Classes(y.into()), None)
        }

        #[doc = $weighted]
        pub fn fit_weighted(
            &self,
            x: impl Into<crate::Samples>,
            y: impl Into<crate::Labels>,
            weights: &[f64],
        ) -> crate::Result<crate::Model> {
            self.train(x.into(), &crate::Target::Classes(y.into()), Some(weights))
        }
    };
}

macro_rules! fits_numbers {
    ($weighted:literal) => {
        /// Learns the target `y` of the rows `x`.
        pub fn fit(&self, x: impl Into<crate::Samples>, y: &[f64]) -> crate::Result<crate::Model> {
            self.train(x.into(), &crate::Target::numbers(y)?, None)
        }

        #[doc = $weighted]
        pub fn fit_weighted(
            &self,
            x: impl Into<crate::Samples>,
            y: &[f64],
            weights: &[f64],
        ) -> crate::Result<crate::Model> {
            self.train(x.into(), &crate::Target::numbers(y)?, Some(weights))
        }
    };
}

pub(super) use {fits_classes, fits_numbers};
