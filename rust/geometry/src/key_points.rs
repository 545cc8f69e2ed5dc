//! The key points between which parts run.
