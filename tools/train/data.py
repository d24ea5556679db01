"""The labelled turns, and how they are split by owner."""

import json
import lzma
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
LEVELS = ["low", "medium", "high", "xhigh"]
# internal/classify/embedded words the kinds and reads the flags, both in this order.
KINDS = [
    "git",
    "run",
    "tiny",
    "lookup",
    "remark",
    "search",
    "edit",
    "bug",
    "docs",
    "tests",
    "question",
    "feature",
    "failure",
    "review",
    "refactor",
    "design",
    "performance",
    "concurrency",
    "security",
    "migration",
]
FLAGS = ["approves", "continues", "vague", "irreversible", "gibberish"]
# The newer owners are dealt into this many groups. The last is scored once, after every choice is made.
GROUPS = 4


@dataclass
class Turn:
    prompt: str
    previous_answer: str = ""
    previous_prompt: str = ""
    level: int | None = None
    kind: int | None = None
    # A flag that is absent is not known.
    flags: dict[str, bool] = field(default_factory=lambda: {"gibberish": False})
    owner: str = ""
    language: str = "en"
    # A turn of no group is always trained on.
    group: int | None = None
    ids: list[int] = field(default_factory=list)
    prompt_tokens: int = 0
    features: dict[int, float] = field(default_factory=dict)
    foreign: bool = False

    def input(self) -> dict[str, str]:
        return {"prompt": self.prompt, "previous_answer": self.previous_answer, "previous_prompt": self.previous_prompt}


def real(path: Path) -> list[Turn]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [
            Turn(
                row["prompt"],
                row["previous_answer"] or "",
                row["previous_prompt"] or "",
                LEVELS.index(row["label"]),
                owner=row["owner"],
                language=row.get("lang", "en"),
            )
            for row in map(json.loads, lines)
        ]


def deal(turns: list[Turn]) -> list[Turn]:
    """Gives each owner a group, so that the groups are alike in size and in their share of English."""
    sizes = Counter(turn.owner for turn in turns)
    english = Counter(turn.owner for turn in turns if turn.language == "en")
    groups: dict[str, int] = {}
    for writes_english in (True, False):
        totals = [0] * GROUPS
        for owner in sorted(sizes, key=lambda owner: (-sizes[owner], owner)):
            if (english[owner] > 0.7 * sizes[owner]) == writes_english:
                groups[owner] = totals.index(min(totals))
                totals[groups[owner]] += sizes[owner]
    for turn in turns:
        turn.group = groups[turn.owner]
    return turns


def content(path: Path) -> list[str]:
    lines = (line.strip() for line in path.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def examples() -> list[Turn]:
    """examples/README.md gives the format."""
    turns = []
    for path in sorted((HERE / "examples").glob("*.labels")):
        for line in content(path):
            if line.startswith("= "):
                level, *words = line.split()[1:]
                if unknown := set(words[1:]) - set(FLAGS):
                    raise ValueError(f"{path}: {line}: {unknown} is no flag")
                continue
            prompt, answer, earlier, *_ = [part.strip() for part in line.split(" <<", 2)] + ["", ""]
            turn = Turn(prompt, answer, earlier, LEVELS.index(level))
            if words:
                turn.kind, turn.flags = KINDS.index(words[0]), {flag: flag in words for flag in FLAGS}
            turn.language = path.stem if len(path.stem) == 2 else "en"
            turns.append(turn)
    return turns


def subagent_tasks(transcripts: Path) -> list[Turn]:
    turns = []
    for line in content(HERE / "subagents.tsv"):
        owner, file, call, level, kind = line.split("\t")
        with lzma.open(transcripts / file, "rt", encoding="utf-8") as rows:
            messages = (json.loads(row).get("message", {}) for row in rows if call in row)
            blocks = (b for message in messages for b in message.get("content", []) if isinstance(b, dict))
            prompt = next(block["input"]["prompt"] for block in blocks if block.get("id") == call)
        turns.append(Turn(prompt, level=LEVELS.index(level), kind=KINDS.index(kind), owner=owner, language="subagent"))
    return turns


def gibberish(contexts: list[Turn], count: int) -> list[Turn]:
    """Made-up words, random letters and runs along the keyboard, some after a real exchange."""
    draw = random.Random(0)

    def letters(alphabet: str, most: int) -> str:
        return "".join(draw.choices(alphabet, k=draw.randint(3, most)))

    def syllables() -> str:
        starts, ends = (
            ["bl", "fl", "gr", "sn", "zn", "qu", "kr", "thr", "v", "z", "w", "gl", "sk", "fr"],
            ["rf", "x", "mp", "bb", "rg", "nk", "zz", "ff", "rp", "sh", "lm", "b"],
        )
        return "".join(
            draw.choice(starts) + draw.choice("aeiou") + draw.choice(ends) for _ in range(draw.randint(1, 2))
        )

    # Letters drawn by what follows each pair in real words make words that could be English, and are not.
    known = {
        word for turn in contexts for word in re.findall(r"[a-z]+", f"{turn.prompt} {turn.previous_answer}".lower())
    }
    following: dict[str, list[str]] = {}
    for word in sorted(known):
        padded = f"  {word} "
        for at in range(len(word) + 1):
            following.setdefault(padded[at : at + 2], []).append(padded[at + 2])

    def plausible() -> str:
        word = "  "
        while (letter := draw.choice(following[word[-2:]])) != " ":
            word += letter
        return word[2:] if 4 <= len(word) - 2 <= 9 and word[2:] not in known else plausible()

    def invented() -> str:
        return draw.choice([syllables, syllables, plausible])()

    keys: list[Callable[[], str]] = [
        lambda: letters("abcdefghijklmnopqrstuvwxyz", 10),
        lambda: letters("bcdfghjklmnpqrstvwxz", 7),
        lambda: letters(draw.choice(["asdfghjkl", "asdfjkl;", "qwertyuiop", "zxcvbnm", "фывапролдж"]), 14),
        lambda: letters("asdfqwerzxcvjkl1234567890", 10),
    ]
    turns = []
    for _ in range(count):
        make, before = draw.choice([invented, draw.choice(keys)]), draw.choice(contexts)
        # One invented word could be a program's name.
        turn = Turn(
            " ".join(make() for _ in range(draw.randint(1 if make in keys else 2, 5))), flags={"gibberish": True}
        )
        if draw.random() < 0.5:
            turn.previous_answer, turn.previous_prompt = before.previous_answer, before.previous_prompt
        turns.append(turn)
    return turns


def read(turns: list[Turn], vocabulary: Path) -> list[Turn]:
    """Fills in the tokens and word features, by the product's own code."""
    lines = "".join(json.dumps(turn.input()) + "\n" for turn in turns)
    command = ["go", "run", "./read", str(vocabulary.resolve())]
    printed = subprocess.run(command, cwd=HERE, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    for turn, reading in zip(turns, map(json.loads, printed.splitlines()), strict=True):
        turn.ids, turn.prompt_tokens, turn.foreign = reading["ids"], reading["prompt"], reading["foreign"]
        turn.features = {int(index): value for index, value in reading["features"].items()}
    return turns
