"""Logistic regressions on word features: the one that joins the encoder, and the simpler designs that the two must beat."""

import math
import zlib

import torch
from data import HERE, Turn, content
from torch import Tensor

# The ranges of internal/classify/embedded/feature, and the spread of each one's prior. The last is for letter pairs.
WORDS, LETTERS, CONTEXT, PIECES, ENCODER, SIZE, PAIRS = 1024, 66_560, 99_328, 132_096, 164_864, 164_896, 16_384
SPREADS = [(0, 0.32), (WORDS, 0.7), (LETTERS, 0.5), (CONTEXT, 0.6), (PIECES, 0.7), (SIZE, 0.8)]
# Four logits can differ by a trend, a bend and a zigzag. The levels are ordered, so the trend may be largest.
CONTRASTS = torch.tensor([[-3, -1, 1, 3], [1, -1, -1, 1], [-1, 3, -3, 1]]) * torch.tensor([[0.67], [0.8], [0.13]])


def translated(turns: list[Turn]) -> list[dict[int, float]]:
    """In place of the pieces: the word lists in nine more languages, and letter pairs for scripts with no spaces."""
    lists = [
        [stem.replace("_", " ") for stem in line.split()[1:]] for line in content(HERE / "translated-concepts.txt")
    ]
    rows = []
    for turn in turns:
        row, prompt = (
            {index: value for index, value in turn.features.items() if index < PIECES},
            turn.prompt[:1000].lower(),
        )
        if turn.language != "en":
            for offset, text in enumerate((prompt, turn.previous_answer[-200:].lower())):
                for concept, stems in enumerate(lists):
                    if count := sum(stem in text for stem in stems):
                        row[WORDS - 1 - concept - offset * len(lists)] = math.log1p(count) / (1 + offset)
            row[WORDS - 1 - 2 * len(lists)] = math.log1p(len(prompt.encode())) / 2
            row[WORDS - 2 - 2 * len(lists)] = 1
            pairs = {zlib.crc32(prompt[at : at + 2].encode()) % PAIRS for at in range(len(prompt))}
            row |= {SIZE + pair: 1 / math.sqrt(len(pairs) + 2) for pair in pairs}
        rows.append(row)
    return rows


def static_vectors(table: Tensor, turns: list[Turn]) -> Tensor:
    """The mean embedding of the prompt's pieces, and that of the exchange before it."""

    def mean(ids: list[int]) -> Tensor:
        return table[ids].mean(0)

    means = torch.stack([torch.cat([mean(t.ids[: t.prompt_tokens]), mean(t.ids[t.prompt_tokens :])]) for t in turns])
    return 0.02 * (means - means.mean(0)) / means.std(0)


def matrix(rows: list[dict[int, float]]) -> Tensor:
    places = torch.tensor([[at, index] for at, row in enumerate(rows) for index in row]).T
    values = torch.tensor([value for row in rows for value in row.values()])
    return torch.sparse_coo_tensor(places, values, (len(rows), SIZE + PAIRS), check_invariants=True).coalesce()


def fit(rows: list[dict[int, float]], dense: Tensor, levels: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the weights of the sparse features and of the dense ones."""
    sparse = matrix(rows)
    texts = torch.bincount(sparse.indices()[1], minlength=SIZE + PAIRS)
    # A rarer feature may weigh more. One that a single text holds, such as a name, is left out.
    rarity = (1 - (texts.clamp(min=1) / len(rows)).log()) / 5 * (texts > 1)
    spread = rarity.clone()
    spread[:WORDS] **= 2
    for (start, prior), (end, _) in zip(SPREADS, [*SPREADS[1:], (SIZE + PAIRS, 0)], strict=True):
        spread[start:end] *= prior
    forward, backward = sparse.to_sparse_csr(), sparse.t().to_sparse_csr()
    words, vectors = torch.zeros(SIZE + PAIRS, 3), torch.zeros(dense.shape[1], 3)
    optimiser = torch.optim.LBFGS([words, vectors], max_iter=60, history_size=8, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        logs = ((forward @ (words * spread[:, None]) + dense @ vectors) @ CONTRASTS).log_softmax(1)
        slope = (logs.exp() - torch.eye(4)[levels]) @ CONTRASTS.T
        words.grad, vectors.grad = words + (backward @ slope) * spread[:, None], vectors + dense.T @ slope
        return (words.square().sum() + vectors.square().sum()) / 2 - logs.gather(1, levels[:, None]).sum()

    optimiser.step(objective)  # type: ignore[no-untyped-call]
    return words * spread[:, None] @ CONTRASTS, vectors @ CONTRASTS
