//! Internal to mercer: pictures of models.
