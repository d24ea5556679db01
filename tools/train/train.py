"""Trains the embedded classifier, compares it with the simpler designs, and writes the product's files.

Each stage's result is kept in the work folder, so an interrupted run goes on where it stopped.
"""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path

import data
import encoder
import export
import linear
import measure
import torch
import vocabulary
from data import GROUPS, Turn
from encoder import Encoder
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

BASE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PRODUCT = data.HERE.parents[1] / "internal" / "classify" / "embedded"
LAST = GROUPS - 1
# One owner wrote a quarter of all real turns, so an epoch takes no more than this from any.
MOST_PER_OWNER = 450
GIBBERISH, REHEARSED = 600, 800
# A short turn costs little and has few words to learn from, so the short examples are shown more often.
SHORT_TOKENS, SHORT_REHEARSED = 32, 2000
SHIPPED = "encoder and words"


class Trainer:
    def __init__(self, source: Path, work: Path) -> None:
        self.work = work
        turns = data.real(source / "turns.jsonl.xz") + data.examples() + data.subagent_tasks(source / "transcripts")
        newer = data.deal(data.real(source / "more-turns.jsonl.xz"))
        # The vocabulary is chosen without the newer owners, so that they stand for people whom it has never seen.
        chosen = vocabulary.choose(Path(hf_hub_download(BASE_MODEL, "tokenizer.json")), [t.prompt for t in turns])
        self.vocabulary = work / "vocabulary.txt"
        self.vocabulary.write_text("".join(f"{piece}\t{score:.2f}\n" for _, piece, score in chosen), encoding="utf-8")
        self.turns = data.read(turns + data.gibberish(turns, GIBBERISH) + newer, self.vocabulary)
        self.base = load_file(hf_hub_download(BASE_MODEL, "model.safetensors"))
        self.pieces = encoder.Pieces.of(self.base["embeddings.word_embeddings.weight"][[row for row, *_ in chosen]])

    def kept(self, name: str, make: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
        path = self.work / f"{name}.pt"
        if not path.exists():
            print(f"working on {name}", flush=True)
            torch.save(make(), path)
        tensors: dict[str, Tensor] = torch.load(path)
        return tensors

    def within(self, *groups: int | None) -> list[int]:
        return [index for index, turn in enumerate(self.turns) if turn.group in groups]

    def encoder(self, weights: dict[str, Tensor] | None = None, layers: int = encoder.LAYERS) -> Encoder:
        torch.manual_seed(0)
        model = Encoder(self.base, self.pieces.table(), layers)
        if weights:
            model.load_state_dict(weights)
        return model

    def meanings(self) -> Tensor:
        teacher = self.encoder(layers=encoder.BASE_LAYERS)
        return self.kept("meanings", lambda: {"": encoder.meanings(teacher, self.turns)})[""]

    def epoch(self, draw: random.Random) -> list[int]:
        owners: dict[str, list[int]] = {}
        for index in self.within(None):
            owners.setdefault(self.turns[index].owner, []).append(index)
        written = owners.pop("")
        return written + [i for own in owners.values() for i in draw.sample(own, min(len(own), MOST_PER_OWNER))]

    def fit(self, weights: dict[str, Tensor] | None, epochs: list[list[int]], rate: float) -> dict[str, Tensor]:
        return encoder.fit(self.encoder(weights), self.turns, self.meanings(), epochs, rate).state_dict()

    def common(self) -> dict[str, Tensor]:
        """The first stage: the examples and the older owners."""
        draw = random.Random(0)
        epochs = [self.epoch(draw) for _ in range(2)]
        return self.kept("common", lambda: self.fit(None, epochs, 1.5e-4))

    def short(self) -> list[int]:
        return [i for i, turn in enumerate(self.turns) if not turn.owner and len(turn.ids) <= SHORT_TOKENS]

    def drilled(self) -> dict[str, Tensor]:
        """The second stage, which every fold starts from: the short examples, among some of the rest."""
        draw = random.Random(0)
        epochs = [self.short() + draw.sample(self.epoch(draw), REHEARSED // 4) for _ in range(3)]
        return self.kept("drilled", lambda: self.fit(self.common(), epochs, 2e-4))

    def finished(self, groups: list[int]) -> Encoder:
        """The last stage: some groups of newer owners, among enough of the rest that it is not forgotten."""
        draw = random.Random(0)
        epochs = [
            self.within(*groups) + draw.sample(self.epoch(draw), REHEARSED) + draw.sample(self.short(), SHORT_REHEARSED)
            for _ in range(2)
        ]
        weights = self.kept("finished-" + "".join(map(str, groups)), lambda: self.fit(self.drilled(), epochs, 1e-4))
        return encoder.quantise(self.encoder(weights))

    def regression(self, groups: list[int], rows: list[dict[int, float]], dense: Tensor) -> tuple[Tensor, Tensor]:
        known = [index for index in self.within(None, *groups) if self.turns[index].level is not None]
        return linear.fit([rows[i] for i in known], dense[known], measure.labels([self.turns[i] for i in known]))

    def left_out(self, group: int) -> dict[str, Tensor]:
        """Each part's logits for a group, after training on the others. The last group is never among those."""

        def predict() -> dict[str, Tensor]:
            others, unseen = [other for other in range(LAST) if other != group], self.within(group)
            outputs = encoder.predict(self.finished(others), [self.turns[index] for index in unseen])
            logits = {"encoder": outputs[:, : len(data.LEVELS)], "outputs": outputs}
            translated, nothing = linear.translated(self.turns), torch.zeros(len(self.turns), 0)
            for name, rows, dense in [
                ("words", [turn.features for turn in self.turns], nothing),
                ("translated", translated, nothing),
                ("static", translated, linear.static_vectors(self.pieces.table(), self.turns)),
            ]:
                sparse, vectors = self.regression(others, rows, dense)
                logits[name] = linear.matrix([rows[index] for index in unseen]) @ sparse + dense[unseen] @ vectors
            return logits

        return self.kept(f"left-out-{group}", predict)

    def gathered(self, groups: range, parts: list[str]) -> tuple[list[Tensor], list[Turn]]:
        logits = [torch.cat([self.left_out(group)[part] for group in groups]) for part in parts]
        return logits, [self.turns[index] for group in groups for index in self.within(group)]

    def compare(self) -> measure.Calibration:
        """Prints every design's figures, and returns the calibration of the one that is shipped."""
        designs = {
            "translated word lists": ["translated"],
            "with static embeddings": ["static"],
            "encoder": ["encoder"],
        }
        for design, parts in (designs | {SHIPPED: ["encoder", "words"]}).items():
            calibration = measure.calibrate(*self.gathered(range(LAST), parts))
            for name, groups in {"folds": range(LAST), "unread": range(LAST, GROUPS), "all": range(GROUPS)}.items():
                logits, turns = self.gathered(groups, parts)
                rows = measure.by_language(calibration.picks(logits, turns), turns)
                if design == SHIPPED and name == "all":
                    rows |= measure.by_language(calibration.picks(logits, turns), turns, each=True)
                for language, figures in rows.items():
                    print(json.dumps({"design": design, "owners": name, "language": language, **figures}))
        (*logits, outputs), turns = self.gathered(range(GROUPS), ["encoder", "words", "outputs"])
        print(json.dumps(measure.remarks(calibration, logits, outputs, turns)))
        return calibration

    def write(self, model: Encoder, groups: list[int], calibration: measure.Calibration) -> None:
        words, _ = self.regression(groups, [turn.features for turn in self.turns], torch.zeros(len(self.turns), 0))
        (PRODUCT / "vocabulary.txt").write_bytes(self.vocabulary.read_bytes())
        export.write_encoder(PRODUCT / "encoder.bin", model, self.pieces)
        export.write_levels(PRODUCT / "weights.bin", words, calibration, PRODUCT / "encoder.bin")
        # The product's tests hold it to the trainer's probabilities on these.
        turns = random.Random(0).sample([turn for turn in self.turns if not turn.owner and turn.level is not None], 40)
        parts = [
            encoder.predict(model, turns)[:, : len(data.LEVELS)],
            linear.matrix([t.features for t in turns]) @ words,
        ]
        with (PRODUCT / "testdata" / "trainer.jsonl").open("w", encoding="utf-8") as lines:
            for turn, shares in zip(turns, calibration.logits(parts, turns).softmax(1).tolist(), strict=True):
                probabilities = {level: round(share, 4) for level, share in zip(data.LEVELS, shares, strict=True)}
                print(json.dumps({**turn.input(), "probabilities": probabilities}, ensure_ascii=False), file=lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with turns.jsonl.xz, more-turns.jsonl.xz and transcripts")
    parser.add_argument("work", type=Path, help="a folder for each stage's result, to be emptied after any change")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    trainer, everyone = Trainer(arguments.data, arguments.work), list(range(GROUPS))
    calibration = trainer.compare()
    trainer.write(trainer.finished(everyone), everyone, calibration)


if __name__ == "__main__":
    main()
