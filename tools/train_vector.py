"""Remake rust/matcher/tables/vector.bin, the weights of the vector, from generated shapes alone.

It needs `pip install --group train`. The network learns to bring the instances of a generated class
together, and to rank the other shapes as the pairing distance does. That distance, the *teacher*,
does not use the vector, so the present weights have no part in the new ones.

Afterwards raise DESCRIPTOR_VERSION in rust/index/src/segment/reader.rs, build again, and run
make_chances.py. A seed gives the same weights again on one kind of processor and PyTorch.
"""

import argparse
import math
import os
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from shapekin import Shape
from shapekin._core.vector import generate, training_data
from shapekin._shape.generated import Recipe
from vector_network import Network

TABLE = Path(__file__).parents[1] / "rust/matcher/tables/vector.bin"
# Fewer steps leave limbed shapes less well told apart. More begin to fit the quirks of generated
# leaves, and do worse on real ones.
STEPS = 10_000


class Group(NamedTuple):
    """A part of each batch. It holds pairs of classes, and each pair is of one family."""

    closed: bool
    pairs: int
    instances: int


GROUPS = [Group(closed=True, pairs=8, instances=4), Group(closed=False, pairs=3, instances=2)]
# The share of pairs whose two classes are of one genus. Fewer never teach fine differences; more
# teach that any difference makes another class.
SIBLING_SHARE = 0.3
# The share of shapes that are shaky or coarse. Fewer let noise fool the vector; more blind it to
# fine teeth.
BADLY_TRACED_SHARE = 0.25
# The batches from which the features' scales are estimated.
SCALING_BATCHES = 12

# The teacher's odds for a neighbour fall as this power of its distance plus the floor. A higher
# power teaches only which shape is nearest; a lower one spends the vector on distant shapes.
TEACHER_POWER = 15.0
TEACHER_FLOOR = 0.01
# The network's odds fall likewise, by a power that it learns, with this floor under the square.
FIRST_POWER = 7.4
SQUARED_FLOOR = 0.002
# The weight of the teacher beside the classes. Lower fits the generator's quirks; higher only
# copies the teacher, and then adds nothing to it.
TEACHER_WEIGHT = 1.0
# The logarithm of the odds of a pair that is to be ignored.
IGNORED = -1e4

LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.05
MAX_GRADIENT = 2.0
WARM_UP_STEPS = 30
# The rate falls linearly to 0 over this last share of the steps.
COOLING_SHARE = 0.7
REPORTS = 20


class Batch(NamedTuple):
    features: Tensor
    teacher_distances: Tensor
    are_classmates: Tensor


def make_batch(seed: int, number: int) -> Batch:
    random = np.random.default_rng([seed, number])

    def new_seed() -> int:
        return int(random.integers(1 << 60))

    recipes = []
    for group in GROUPS:
        for _ in range(group.pairs):
            family, genus = new_seed(), new_seed()
            second_genus = genus if random.random() < SIBLING_SHARE else new_seed()
            for lineage in [(family, genus, new_seed()), (family, second_genus, new_seed())]:
                for is_bad in (random.random(group.instances) < BADLY_TRACED_SHARE).tolist():
                    recipes.append(Recipe(*lineage, new_seed(), group.closed, is_bad))
    shapes = [
        Shape(points, closed=recipe.closed)._packed
        for recipe, points in zip(recipes, generate(recipes), strict=True)
    ]
    # Noise fools the teacher, so it is not asked about the shapes that are badly traced.
    features, distances = training_data(shapes, [not recipe.badly_traced for recipe in recipes])
    classes = torch.tensor([recipe.class_seed for recipe in recipes])
    return Batch(
        torch.from_numpy(features), torch.from_numpy(distances), classes[:, None] == classes
    )


def batches(seed: int, count: int) -> Iterator[Batch]:
    """Each batch in turn. The next few are made meanwhile, on a second core."""
    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(make_batch, seed, number) for number in range(4))
        for number in range(count):
            pending.append(pool.submit(make_batch, seed, number + len(pending)))
            yield pending.popleft().result()


def class_loss(log_odds: Tensor, are_classmates: Tensor) -> Tensor:
    """How poorly each classmate of a shape stands out from all the shapes of other classes."""
    others = log_odds.masked_fill(are_classmates, IGNORED).logsumexp(1, keepdim=True)
    are_distinct = ~torch.eye(len(log_odds), dtype=torch.bool)
    return functional.softplus(others - log_odds)[are_classmates & are_distinct].mean()


def teacher_loss(log_odds: Tensor, distances: Tensor) -> Tensor:
    """How far the network's choice of each shape's neighbour diverges from the teacher's."""
    is_known = distances.isfinite()
    rows = is_known.any(1)
    wanted = (-TEACHER_POWER * (distances[rows] + TEACHER_FLOOR).log()).softmax(1)
    found = log_odds.masked_fill(~is_known, IGNORED)[rows].log_softmax(1)
    return functional.kl_div(found, wanted, reduction="batchmean")


def make_optimisers(parameters: list[nn.Parameter]) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, which it trains in fewer steps, and AdamW for the rest."""
    matrices = [parameter for parameter in parameters if parameter.dim() == 2]
    stacks = {"params": [parameter for parameter in parameters if parameter.dim() > 2]}
    biases = {
        "params": [parameter for parameter in parameters if parameter.dim() < 2],
        "weight_decay": 0,
    }
    return [
        torch.optim.Muon(
            matrices, LEARNING_RATE, WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(
            [stacks, biases], LEARNING_RATE, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
        ),
    ]


def train(steps: int, seed: int, precision: torch.dtype) -> Network:
    torch.manual_seed(seed)
    network = Network(torch.cat([batch.features for batch in batches(seed, SCALING_BATCHES)]))
    log_power = nn.Parameter(torch.tensor(math.log(FIRST_POWER)))
    parameters = [*network.parameters(), log_power]
    optimisers = make_optimisers(parameters)
    start, recent = time.monotonic(), []
    for step, batch in enumerate(batches(seed, steps)):
        vectors = network(network.standardise(batch.features, precision))
        squared_distances = 2 - 2 * vectors @ vectors.T
        log_odds = -log_power.exp() * (squared_distances + SQUARED_FLOOR).log() / 2
        by_class = class_loss(log_odds, batch.are_classmates)
        by_teacher = teacher_loss(log_odds, batch.teacher_distances)
        (by_class + TEACHER_WEIGHT * by_teacher).backward()
        nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT)
        pace = min((step + 1) / WARM_UP_STEPS, 1, (1 - step / steps) / COOLING_SHARE)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = LEARNING_RATE * pace
            optimiser.step()
            optimiser.zero_grad()

        recent.append([by_class.item(), by_teacher.item()])
        if len(recent) >= steps // REPORTS:
            losses = np.mean(recent, axis=0).round(3)
            print(f"step {step + 1}, {time.monotonic() - start:.0f} s, losses {losses}", flush=True)
            recent.clear()
    return network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=TABLE)
    parser.add_argument(
        "--precision",
        choices=["bfloat16", "float32"],
        default="bfloat16",
        help="float32 is the faster on a processor without instructions for bfloat16",
    )
    options = parser.parse_args()
    # One core makes batches and the other learns from them. More threads only get in their way.
    os.environ["SHAPEKIN_THREADS"] = "1"
    torch.set_num_threads(1)
    network = train(options.steps, options.seed, getattr(torch, options.precision))
    options.output.write_bytes(network.table())


if __name__ == "__main__":
    main()
