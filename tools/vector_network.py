"""The vector's network in PyTorch, for training.

rust/matcher/src/context/vector/network.rs explains the network and runs it for users. The sizes and
floors here must be the same as there.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

SAMPLES = 64
LEARNED = 120
PADDED_LEARNED = 128
WIDTH = 64
NEIGHBOUR_OFFSET = 2
POOLED = 128
HARMONICS = 8
MIXTURES = 16
POOLED_FLOOR = 0.01
HARMONIC_FLOOR = 1e-3
SUMMARY = POOLED + HARMONICS * MIXTURES

# The sizes of the groups of `Features` in features.rs.
SIDE_FEATURES = 25
ODD_FEATURES = 10
EVEN_FEATURES = 41
GROUP_SIZES = [SIDE_FEATURES, SIDE_FEATURES, ODD_FEATURES, EVEN_FEATURES]
FEATURES = sum(GROUP_SIZES)


def swapped_halves(count: int) -> Tensor:
    return torch.arange(count).roll(count // 2)


# In a mirror, feature i becomes feature MIRROR_ORDER[i] times MIRROR_SIGNS[i].
MIRROR_ORDER = torch.cat(
    [swapped_halves(2 * SIDE_FEATURES), torch.arange(2 * SIDE_FEATURES, FEATURES)]
)
MIRROR_SIGNS = torch.tensor(
    [1.0] * 2 * SIDE_FEATURES + [-1.0] * ODD_FEATURES + [1.0] * EVEN_FEATURES
)

PHASES = torch.outer(torch.arange(SAMPLES), torch.arange(1, HARMONICS + 1)) * math.tau / SAMPLES
WAVES = torch.cat([PHASES.cos(), PHASES.sin()], dim=1) * 2 / SAMPLES


def even_and_odd(first: Tensor, second: Tensor) -> list[Tensor]:
    """From the weights of two inputs to the weights of their sum and of their difference."""
    return [(first + second) / 2, (first - second) / 2]


class MirroredLinear(nn.Module):
    """A linear layer whose second half gives what its first half would give for a mirror image."""

    def __init__(
        self, order: Tensor, outputs: int, gain: float, signs: Tensor | float = 1.0
    ) -> None:
        super().__init__()
        self.order = order
        self.signs = signs
        self.half_weight = nn.Parameter(
            torch.randn(outputs // 2, len(order)) * gain / len(order) ** 0.5
        )
        self.half_bias = nn.Parameter(torch.zeros(outputs // 2))

    def weight(self) -> Tensor:
        return torch.cat([self.half_weight, self.half_weight[:, self.order] * self.signs])

    def bias(self) -> Tensor:
        return self.half_bias.repeat(2)

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(
            inputs, self.weight().to(inputs.dtype), self.bias().to(inputs.dtype)
        )


class ViewNetwork(nn.Module):
    """From one view's features, by shape, point and feature, to a summary of each shape."""

    def __init__(self) -> None:
        super().__init__()
        swap = swapped_halves(WIDTH)
        self.first = MirroredLinear(MIRROR_ORDER, WIDTH, 1.0, MIRROR_SIGNS)
        self.nearby = MirroredLinear(torch.cat([swap + 2 * WIDTH, swap + WIDTH, swap]), WIDTH, 0.7)
        self.overall = MirroredLinear(swap, WIDTH, 0.5)
        self.pooled = MirroredLinear(swap, POOLED, 1.0)
        self.half_mixtures = nn.Parameter(
            torch.randn(2, HARMONICS, WIDTH // 2, MIXTURES) / WIDTH**0.5
        )

    def mixtures(self) -> Tensor:
        """Each half's weights are the other's conjugates, so a mirror leaves the sizes alone."""
        real, imaginary = self.half_mixtures
        return torch.cat([torch.cat([real, imaginary], 2), torch.cat([real, -imaginary], 2)], 1)

    def forward(self, features: Tensor) -> Tensor:
        first = self.first(features).relu_()
        taps = [first.roll(NEIGHBOUR_OFFSET, 1), first, first.roll(-NEIGHBOUR_OFFSET, 1)]
        overall = self.overall(first.sum(1, keepdim=True) / SAMPLES)
        activations = first + (self.nearby(torch.cat(taps, 2)) + overall).relu_()

        means = self.pooled(activations).relu_().sum(1).float() / SAMPLES
        direct, mirrored = (means + POOLED_FLOOR).sqrt().chunk(2, 1)

        spectra = (WAVES.T.to(activations.dtype) @ activations).float().transpose(0, 1)
        of_cosine, of_sine = (part @ self.mixtures() for part in spectra.chunk(2))
        real = of_cosine[..., :MIXTURES] - of_sine[..., MIXTURES:]
        imaginary = of_sine[..., :MIXTURES] + of_cosine[..., MIXTURES:]
        sizes = (real**2 + imaginary**2 + HARMONIC_FLOOR).sqrt().transpose(0, 1).flatten(1)
        return torch.cat([direct + mirrored, (direct - mirrored).abs(), sizes], 1)


class Network(nn.Module):
    """From the features of shapes to their learned entries. `examples` set each feature's scale."""

    def __init__(self, examples: Tensor) -> None:
        super().__init__()
        both_hands = torch.cat([examples, examples[:, :, MIRROR_ORDER] * MIRROR_SIGNS[:, None]])
        self.register_buffer("means", both_hands.mean((0, 3)))
        self.register_buffer("deviations", both_hands.std((0, 3)) + 1e-3)
        self.views = nn.ModuleList([ViewNetwork(), ViewNetwork()])
        self.norm = nn.BatchNorm1d(2 * SUMMARY, momentum=0.01)
        self.last = nn.Linear(2 * SUMMARY, LEARNED)

    def standardise(self, features: Tensor, precision: torch.dtype) -> Tensor:
        """From the output of `training_data` to the input of `forward`."""
        standard = (features - self.means[..., None]).div_(self.deviations[..., None])
        return standard.to(precision).permute(1, 0, 3, 2).contiguous()

    def forward(self, standard: Tensor) -> Tensor:
        summaries = [view(features) for view, features in zip(self.views, standard, strict=True)]
        return functional.normalize(self.last(self.norm(torch.cat(summaries, 1))))

    @torch.no_grad()
    def table(self) -> bytes:
        """The `Weights` of network.rs, with both standardisations folded into their next layers."""
        parts = [WAVES]
        for view, means, deviations in zip(self.views, self.means, self.deviations, strict=True):
            first = view.first.half_weight / deviations
            ahead, behind, odd, even = first.split(GROUP_SIZES, 1)
            of_sums, of_differences = even_and_odd(ahead, behind)
            parts += [torch.cat([of_sums, even], 1), torch.cat([of_differences, odd], 1)]
            parts += [view.first.half_bias - first @ means]
            direct, mirrored = view.nearby.half_weight.unflatten(1, (3, 2, -1)).unbind(2)
            parts += even_and_odd(direct, mirrored.flip(1))
            parts += [view.nearby.half_bias + view.overall.half_bias, view.overall.weight().T]
            parts += even_and_odd(*view.pooled.half_weight.chunk(2, 1))
            parts += [view.pooled.half_bias, view.half_mixtures]
        last = self.last.weight * self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        bias = self.last(self.norm.bias) - last @ self.norm.running_mean
        parts += [functional.pad(part, (0, PADDED_LEARNED - LEARNED)) for part in (last.T, bias)]
        return torch.cat([part.flatten() for part in parts]).numpy().astype("<f4").tobytes()
