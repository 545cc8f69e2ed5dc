from shapekin._core import correspond, graph, search, shape, syntactic, tracing, vector

__all__ = [
    "__version__",
    "correspond",
    "graph",
    "search",
    "shape",
    "syntactic",
    "tracing",
    "vector",
]

__version__: str
