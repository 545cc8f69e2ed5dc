"""A user's options for clustering, checked once."""

import operator
from typing import Literal, NamedTuple, TypeAlias

from shapekin._base.errors import check_choice, option_error

Algorithm: TypeAlias = Literal["linkage", "temperature"]


class ClusterOptions(NamedTuple):
    n_clusters: int | None
    algorithm: Algorithm
    seed: int

    @classmethod
    def checked(cls, n_clusters: int | None, algorithm: Algorithm, seed: int) -> "ClusterOptions":
        check_choice("algorithm", algorithm, "linkage", "temperature")
        if n_clusters is not None and (n_clusters := operator.index(n_clusters)) < 1:
            raise option_error(
                "n_clusters", f"is at least 1, or None to choose it, not {n_clusters}"
            )
        return cls(n_clusters, algorithm, operator.index(seed) % 2**64)

    def check_size(self, size: int) -> None:
        if self.n_clusters is not None and self.n_clusters > size:
            raise option_error("n_clusters", f"is {self.n_clusters}, with only {size} to cluster")
