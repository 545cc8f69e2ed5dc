"""`ShapeDatabase`, which puts the layers below it behind one set of methods."""
