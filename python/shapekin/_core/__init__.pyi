from shapekin._core import correspond, graph, measure, search, shape, syntactic, tracing

__all__ = [
    "__version__",
    "correspond",
    "graph",
    "measure",
    "search",
    "shape",
    "syntactic",
    "tracing",
]

__version__: str
