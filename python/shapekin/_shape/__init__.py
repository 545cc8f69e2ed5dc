"""The `Shape` type, the bounds on its pose, and generated shapes."""
