//! Carrying points from one outline to another.
