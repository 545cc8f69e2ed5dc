from shapekin._core import correspond, graph, measure, search, shape, svg, syntactic, tracing

__all__ = [
    "__version__",
    "correspond",
    "graph",
    "measure",
    "search",
    "shape",
    "svg",
    "syntactic",
    "tracing",
]

__version__: str
