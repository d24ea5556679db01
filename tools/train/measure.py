"""Turns held-out logits into picks, and picks into figures."""

from dataclasses import dataclass, field
from itertools import product

import torch
from data import FLAGS, LEVELS, Turn
from torch import Tensor

LIMITS = {"too_low": 18.0, "by_two": 2.0, "rash": 8.0}
LEAST_LOWS_FOUND = 45.0
# A point over a limit costs this many points of agreement.
OVER_LIMIT = 3
LOW, HARD = torch.tensor([1.0, 0.0, 0.0, 0.0]), torch.tensor([0.0, 0.0, 1.0, 1.0])


@dataclass
class Calibration:
    """How much each part's logits count, an offset for each level, and the cumulative probability of a pick."""

    weights: Tensor
    offsets: Tensor
    threshold: float = 0.5
    # Chores and hard turns are missed more often outside English, so there each level has a further offset.
    foreign: Tensor = field(default_factory=lambda: torch.zeros(len(LEVELS)))

    def logits(self, parts: list[Tensor], turns: list[Turn]) -> Tensor:
        foreign = torch.tensor([turn.foreign for turn in turns])[:, None]
        return torch.stack(parts, -1) @ self.weights + self.offsets + foreign * self.foreign

    def picks(self, parts: list[Tensor], turns: list[Turn]) -> Tensor:
        return (self.logits(parts, turns).softmax(1).cumsum(1)[:, :-1] < self.threshold).sum(1)


def labels(turns: list[Turn]) -> Tensor:
    return torch.tensor([turn.level for turn in turns])


def percent(truths: Tensor) -> float:
    return round(100 * truths.float().mean().nan_to_num().item(), 1)


def figures(picks: Tensor, wanted: Tensor) -> dict[str, float]:
    shares = torch.bincount(picks, minlength=len(LEVELS)) / len(picks)
    return {
        "turns": len(wanted),
        "exact": percent(picks == wanted),
        "too_low": percent(picks < wanted),
        "by_two": percent(picks < wanted - 1),
        "lows_found": percent(picks[wanted == 0] == 0),
        "rash": percent(wanted[picks == 0] >= 2),
        "best_constant": max(percent(wanted == level) for level in range(len(LEVELS))),
        # The same levels, given to turns at random, cost the same.
        "random_mix": percent(shares[wanted]),
        "random_mix_too_low": percent((shares.cumsum(0) - shares)[wanted]),
    }


def by_language(picks: Tensor, turns: list[Turn], each: bool = False) -> dict[str, dict[str, float]]:
    names = [t.language if each or t.language in ("en", "subagent") else "other" for t in turns]
    masks = {name: torch.tensor([other == name for other in names]) for name in sorted(set(names))}
    return {name: figures(picks[mask], labels(turns)[mask]) for name, mask in masks.items()}


def remarks(c: Calibration, parts: list[Tensor], outputs: Tensor, turns: list[Turn]) -> dict[str, float]:
    """How often each flag is raised, and whether a pick that is called unsure is right less often."""
    picks = c.picks(parts, turns)
    sure, right = c.logits(parts, turns).softmax(1).gather(1, picks[:, None])[:, 0] >= 0.5, picks == labels(turns)
    raised = {flag: percent(logits > 0) for flag, logits in zip(FLAGS, outputs[:, -len(FLAGS) :].T, strict=True)}
    return raised | {"sure": percent(sure), "sure_exact": percent(right[sure]), "unsure_exact": percent(right[~sure])}


def calibrate(parts: list[Tensor], turns: list[Turn]) -> Calibration:
    """Fits the weights and offsets by likelihood. Then the threshold and further offsets, for low and for other
    languages, are chosen to match the most labels while keeping near the limits."""
    typed = torch.tensor([turn.language != "subagent" for turn in turns])
    english, wanted = torch.tensor([turn.language == "en" for turn in turns]), labels(turns)
    c = Calibration(torch.ones(len(parts), requires_grad=True), torch.zeros(len(LEVELS), requires_grad=True))
    optimiser = torch.optim.Adam([c.weights, c.offsets], 0.05)
    for _ in range(200):
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(c.logits(parts, turns)[typed], wanted[typed]))
        optimiser.step()

    def merit(c: Calibration) -> float:
        picks, total = c.picks(parts, turns), 0.0
        for group in (english, typed & ~english):
            row = figures(picks[group], wanted[group])
            over = sum(max(0, row[name] - limit) for name, limit in LIMITS.items())
            total += row["exact"] - OVER_LIMIT * over - max(0, LEAST_LOWS_FOUND - row["lows_found"]) / 5
        return total

    weights, offsets = c.weights.detach(), c.offsets.detach()
    foreign = [(LOW * low + HARD * hard) / 10 for low, hard in product(range(0, 9, 2), range(0, 13, 2))]
    grid = product(range(9), range(50, 70, 2), foreign)
    return max((Calibration(weights, offsets + LOW * n / 10, t / 100, f) for n, t, f in grid), key=merit)
