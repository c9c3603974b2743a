//! Internal to mercer: the Python border.
