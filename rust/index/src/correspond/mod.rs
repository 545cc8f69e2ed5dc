//! Super's part correspondence.
