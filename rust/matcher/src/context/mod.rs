//! The context distance between whole shapes.
