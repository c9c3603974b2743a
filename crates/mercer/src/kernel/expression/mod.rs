//! The text form of a kernel. Printing one gives text that parses back to the same tree.
//!
//! ```text
//! sum     = product {"+" product}
//! product = power {"*" power}
//! power   = atom ["^" whole number]
//! atom    = number | "(" sum ")" | "exp(" sum ")" | "normalized(" sum ")"
//!         | "on(" sum "," column {"," column} ")" | name ["(" [name "=" value {"," ...}] ")"]
//!         | "projected(" sum "," lists ")" | "warped(" sum "," list "," lists "," lists ")"
//! lists   = "[" list {"," list} "]"
//! list    = "[" number {"," number} "]"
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
    /// The expression for a person, with the long lists of a learned metric left out.
    #[doc(hidden)]
    pub fn outline(&self) -> String {
        const LONGEST_LISTS: usize = 200;
        let text = self.to_string();
        if text.len() <= LONGEST_LISTS || !self.any(&super::Node::is_transformed) {
            return text;
        }
        let mut depth = 0usize;
        let outside = text.chars().filter_map(|c| {
            let before = depth;
            depth = (depth + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
            (before == 0).then_some(if c == '[' { '…' } else { c })
        });
        outside.collect::<String>().replace("…, …, …", "…")
    }

    /// Parses the printed form of a kernel, given its [`Kernel::user_functions`].
    #[doc(hidden)]
    pub fn parse_with(text: &str, user_functions: &[Self]) -> Result<Self> {
        parse::parse(text, user_functions).map_err(|fault| fault.shown_in(text))
    }
}
