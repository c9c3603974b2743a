//! Macros for the methods that builders have in common.

/// Setters, each written `method(argument: type) => "parameter": value;`. Without a value, the
/// argument is the value.
macro_rules! setters {
    ($($(#[$doc:meta])* $method:ident($argument:ident: $type:ty) => $name:literal $(: $value:expr)?;)*) => {$(
        $(#[$doc])*
        pub fn $method(self, $argument: $type) -> Self {
            $(let $argument = $value;)?
            Self(self.0.with($name, $argument.into()))
        }
    )*};
}

/// `class_weights`, `fit` and `fit_weighted` for a classifier. It takes the documentation of the
/// first and the last, since what a weight does differs.
macro_rules! fits_classes {
    (class_weights: $by_class:literal, fit_weighted: $weighted:literal) => {
        #[doc = $by_class]
        pub fn class_weights(mut self, class_weights: crate::ClassWeights) -> Self {
            self.0.class_weights = class_weights;
            self
        }

        /// Learns the classes `y` of the rows `x`.
        pub fn fit(
            &self,
            x: impl Into<crate::Samples>,
            y: impl Into<crate::Labels>,
        ) -> crate::Result<crate::Model> {
            crate::Learner::from(self.clone()).fit(x, &crate::Target::Classes(y.into()), None)
        }

        #[doc = $weighted]
        pub fn fit_weighted(
            &self,
            x: impl Into<crate::Samples>,
            y: impl Into<crate::Labels>,
            weights: &[f64],
        ) -> crate::Result<crate::Model> {
            let y = crate::Target::Classes(y.into());
            crate::Learner::from(self.clone()).fit(x, &y, Some(weights))
        }
    };
}

/// `fit` and `fit_weighted` for a regressor. It takes the documentation of the second.
macro_rules! fits_numbers {
    (fit_weighted: $weighted:literal) => {
        /// Learns the target `y` of the rows `x`.
        pub fn fit(&self, x: impl Into<crate::Samples>, y: &[f64]) -> crate::Result<crate::Model> {
            crate::Learner::from(self.clone()).fit(x, &crate::Target::numbers(y)?, None)
        }

        #[doc = $weighted]
        pub fn fit_weighted(
            &self,
            x: impl Into<crate::Samples>,
            y: &[f64],
            weights: &[f64],
        ) -> crate::Result<crate::Model> {
            crate::Learner::from(self.clone()).fit(x, &crate::Target::numbers(y)?, Some(weights))
        }
    };
}

pub(super) use {fits_classes, fits_numbers, setters};
