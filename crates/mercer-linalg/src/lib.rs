//! Internal to mercer: dense factorisations.
