"""Cuts the base model's 250,000 pieces down to those that fit in the binary."""

import json
import unicodedata
from collections import Counter
from pathlib import Path

from tokenizers import Tokenizer

MARKS = ["<s>", "</s>", "<unk>"]
SIZE = 35_000
# Beside the pieces that the training text uses, each script gets its likeliest, in these shares.
SHARES = {"LATIN": 46, "CJK": 25, "HANGUL": 9, "CYRILLIC": 10, "KANA": 6, "ARABIC": 2, "DEVANAGARI": 1, "SIGN": 1}


def script(piece: str) -> str:
    names = {unicodedata.name(letter, "?").split()[0].split("-")[0] for letter in piece if letter.isalpha()}
    return "KANA" if names & {"HIRAGANA", "KATAKANA"} else min(names, default="SIGN")


def choose(tokenizer_file: Path, texts: list[str]) -> list[tuple[int, str, float]]:
    """Returns each piece with its row in the base model and its log probability. Only lower case is kept."""
    pieces = json.loads(tokenizer_file.read_text(encoding="utf-8"))["model"]["vocab"]
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.no_truncation()
    used = {row for text in texts for row in tokenizer.encode(text.lower(), add_special_tokens=False).ids}
    seen: Counter[str] = Counter()
    ranked = []
    for row, (piece, _) in sorted(enumerate(pieces), key=lambda entry: -entry[1][1]):
        name = script(piece)
        if piece != piece.lower() or piece in MARKS or name not in SHARES or any(map(str.isspace, piece)):
            continue
        # Without its letters a script could not spell its rarer words.
        if (
            row in used
            or len(piece) == 1
            and name not in ("CJK", "HANGUL", "SIGN")
            or len(piece) == 1
            and piece.isascii()
        ):
            ranked.append((0.0, row))
        else:
            seen[name] += 1
            ranked.append((seen[name] / SHARES[name], row))
    rows = [tokenizer.token_to_id(mark) for mark in MARKS] + sorted(row for _, row in sorted(ranked)[:SIZE])
    return [(row, pieces[row][0], pieces[row][1]) for row in rows]
