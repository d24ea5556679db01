"""The transformer: the base model's lower layers, taught by the whole model and by the labels."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from data import FLAGS, KINDS, LEVELS, Turn
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, INNER, POSITIONS = 384, 12, 1536, 114
LAYERS, BASE_LAYERS = 6, 12
OUTPUTS = len(LEVELS) + len(KINDS) + len(FLAGS)
BATCH_TOKENS, BATCH_TURNS = 1000, 48
# Labels are one model's opinion, so a little of each goes to the levels beside it.
NEIGHBOUR_SHARE = 0.04
KIND_WEIGHT, FLAG_WEIGHT, TEACHER_WEIGHT = 0.5, 1.0, 1.0
LAYER_DECAY, HEAD_RATE, TOKEN_DROP = 0.85, 1e-3, 0.08
# Where the processor has it, the shorter format halves the time of training. Predictions never use it.
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Layer(nn.Module):
    def __init__(self, base: dict[str, Tensor], index: int) -> None:
        super().__init__()

        def take(*names: str) -> nn.ParameterList:
            parts = ([base[f"encoder.layer.{index}.{name}.{kind}"] for name in names] for kind in ("weight", "bias"))
            return nn.ParameterList(nn.Parameter(torch.cat(part)) for part in parts)

        self.attend = take("attention.self.query", "attention.self.key", "attention.self.value")
        self.mix, self.mixed = take("attention.output.dense"), take("attention.output.LayerNorm")
        self.up, self.down, self.done = take("intermediate.dense"), take("output.dense"), take("output.LayerNorm")

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        q, k, v = functional.linear(x, *self.attend).float().unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        # Attention's gradient is slower in the shorter format.
        with torch.autocast("cpu", enabled=False):
            seen = functional.scaled_dot_product_attention(q, k, v, present[:, None, None])
        x = normalise(x + functional.linear(seen.transpose(1, 2).flatten(2), *self.mix), self.mixed)
        return normalise(x + functional.linear(functional.gelu(functional.linear(x, *self.up)), *self.down), self.done)


def normalise(x: Tensor, weights: nn.ParameterList) -> Tensor:
    return functional.layer_norm(x, (WIDTH,), weights[0], weights[1], 1e-12)


@dataclass
class Pieces:
    """The embeddings at four bits. They are never trained, which keeps the languages aligned."""

    mean: Tensor
    scales: Tensor
    steps: Tensor

    @staticmethod
    def of(table: Tensor) -> "Pieces":
        mean = table.mean(0)
        # This step makes the error least for normally distributed values.
        scales = 0.335 * (table - mean).square().mean(1, keepdim=True).sqrt()
        return Pieces(mean, scales, ((table - mean) / scales + 7.5).round().clamp(0, 15))

    def table(self) -> Tensor:
        return (self.steps - 7.5) * self.scales + self.mean


class Encoder(nn.Module):
    def __init__(self, base: dict[str, Tensor], table: Tensor, layers: int) -> None:
        super().__init__()
        self.table = table
        self.positions = nn.Parameter(base["embeddings.position_embeddings.weight"][:POSITIONS].clone())
        # One row is for the prompt and one for the exchange before it.
        self.parts = nn.Parameter(base["embeddings.token_type_embeddings.weight"][[0, 0]].clone())
        self.embedded = nn.ParameterList(base[f"embeddings.LayerNorm.{kind}"].clone() for kind in ("weight", "bias"))
        self.layers = nn.ModuleList(Layer(base, index) for index in range(layers))
        self.head, self.imitate = nn.Linear(WIDTH, OUTPUTS), nn.Linear(WIDTH, WIDTH)

    def forward(self, inputs: list[tuple[list[int], int]]) -> Tensor:
        """Takes each turn's tokens and how many are the prompt's. Returns the mean over the prompt."""
        ids = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids, _ in inputs], batch_first=True, padding_value=-1)
        own = torch.arange(ids.shape[1]) < torch.tensor([prompt for _, prompt in inputs])[:, None]
        x = self.table[ids] + self.positions[: ids.shape[1]] + torch.where(own[..., None], *self.parts)
        x = normalise(x, self.embedded)
        with torch.autocast("cpu", enabled=self.training and HAS_BFLOAT16):
            for layer in self.layers:
                x = layer(x, ids >= 0)
        mean: Tensor = (x * own[..., None]).sum(1) / own.sum(1, keepdim=True)
        return mean


def batches(lengths: dict[int, int]) -> Iterator[list[int]]:
    """Groups indexes of like length, so that little is padding."""
    batch: list[int] = []
    for index in sorted(lengths, key=lengths.__getitem__):
        if len(batch) == BATCH_TURNS or batch and (len(batch) + 1) * lengths[index] > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    yield batch


@torch.no_grad()
def encode(model: Encoder, inputs: list[tuple[list[int], int]]) -> Tensor:
    vectors = torch.empty(len(inputs), WIDTH)
    for batch in batches({index: len(ids) for index, (ids, _) in enumerate(inputs)}):
        vectors[batch] = model([inputs[index] for index in batch])
    return vectors


@torch.no_grad()
def predict(model: Encoder, turns: list[Turn]) -> Tensor:
    outputs: Tensor = model.head(encode(model.eval(), [(turn.ids, turn.prompt_tokens) for turn in turns]))
    return outputs


def meanings(teacher: Encoder, turns: list[Turn]) -> Tensor:
    """The whole base model gives a prompt and its translation nearly the same vector, and the student learns that."""
    vectors = encode(teacher, [(turn.ids[: turn.prompt_tokens], turn.prompt_tokens) for turn in turns])
    return vectors - vectors.mean(0)


def thinned(turn: Turn, draw: random.Random) -> tuple[list[int], int]:
    """Drops some tokens, so that no one word is leant on. A short prompt keeps all of its own."""
    marks, short = 3, 10
    prompt, context = turn.ids[: turn.prompt_tokens], turn.ids[turn.prompt_tokens :]
    prompt = [token for token in prompt if token < marks or len(prompt) <= short or draw.random() > TOKEN_DROP]
    return prompt + [token for token in context if token < marks or draw.random() > TOKEN_DROP], len(prompt)


def level_target(level: int | None) -> list[float]:
    if level is None:
        return [0.0] * len(LEVELS)
    shares = [NEIGHBOUR_SHARE * (abs(other - level) == 1) for other in range(len(LEVELS))]
    shares[level] = 1 - sum(shares)
    return shares


def loss(model: Encoder, vectors: Tensor, turns: list[Turn], wanted: Tensor) -> Tensor:
    levels, kinds, flags = model.head(functional.dropout(vectors, 0.1)).split([len(LEVELS), len(KINDS), len(FLAGS)], 1)
    kind = torch.tensor([-100 if turn.kind is None else turn.kind for turn in turns])
    known = torch.tensor([[flag in turn.flags for flag in FLAGS] for turn in turns]).float()
    raised = torch.tensor([[turn.flags.get(flag, False) for flag in FLAGS] for turn in turns]).float()
    return (
        functional.cross_entropy(levels, torch.tensor([level_target(turn.level) for turn in turns]), reduction="sum")
        + KIND_WEIGHT * functional.cross_entropy(kinds, kind, reduction="sum")
        + FLAG_WEIGHT * functional.binary_cross_entropy_with_logits(flags, raised, known, reduction="sum")
        + TEACHER_WEIGHT * (1 - functional.cosine_similarity(model.imitate(vectors), wanted)).sum()
    )


def fit(model: Encoder, turns: list[Turn], wanted: Tensor, epochs: list[list[int]], rate: float) -> Encoder:
    """Each epoch lists the indexes of the turns that it uses."""
    draw = random.Random(0)
    torch.manual_seed(0)
    plan = []
    for epoch in epochs:
        # The noise mixes the batches anew in each epoch.
        groups = list(batches({index: len(turns[index].ids) + draw.randrange(8) for index in epoch}))
        plan += draw.sample(groups, len(groups))
    rates = [(layer.parameters(), rate * LAYER_DECAY**depth) for depth, layer in enumerate(reversed(model.layers))]
    rates += [([*model.head.parameters(), *model.imitate.parameters(), model.parts], HEAD_RATE)]
    optimiser = torch.optim.AdamW([{"params": params, "lr": lr} for params, lr in rates], betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / 30, 1) * (1 - n / len(plan)))
    for batch in plan:
        chosen = [turns[index] for index in batch]
        model.zero_grad()
        torch.autograd.backward(
            loss(model, model([thinned(turn, draw) for turn in chosen]), chosen, wanted[batch]) / 20
        )
        nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        schedule.step()
    return model


def bytewise(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Returns a matrix as signed bytes, and each output's scale."""
    scales = weight.abs().amax(1, keepdim=True) / 127
    return (weight / scales).round(), scales


@torch.no_grad()
def quantise(model: Encoder) -> Encoder:
    """Rounds the matrices as the shipped file does, so that every figure is the product's."""
    for weight in model.layers.parameters():
        if weight.dim() == 2:
            weight.copy_(torch.mul(*bytewise(weight)))
    return model
