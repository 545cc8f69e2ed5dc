from shapekin._core import correspond, graph, search, shape, svg, syntactic, tracing

__all__ = ["__version__", "correspond", "graph", "search", "shape", "svg", "syntactic", "tracing"]

__version__: str
