"""Where shapes are kept: a catalog that is the truth, and an index that is a cache of it."""
