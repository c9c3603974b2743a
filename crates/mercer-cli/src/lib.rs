//! The mercer command.
