//! The text form of a kernel. Printing one gives text that parses back to the same tree.
//!
//! ```text
//! sum     = product {"+" product}
//! product = power {"*" power}
//! power   = atom ["^" whole number]
//! atom    = number | "(" sum ")" | "exp(" sum ")" | "normalized(" sum ")"
//!         | "on(" sum "," column {"," column} ")" | name ["(" [name "=" value {"," ...}] ")"]
//! ```

mod call;
mod parse;
mod print;
mod scanner;

use std::str::FromStr;

use crate::{Error, Kernel, Result};

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_with(text, &[])
    }
}

impl Kernel {
    /// Parses the printed form of a kernel, given its [`Kernel::user_functions`].
    #[doc(hidden)]
    pub fn parse_with(text: &str, user_functions: &[Self]) -> Result<Self> {
        parse::parse(text, user_functions).map_err(|fault| fault.shown_in(text))
    }
}
