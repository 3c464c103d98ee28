"""The benchmark corpora, made from Debian packages and kept in the build folder."""

import csv
import gzip
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "build" / "corpora"

# name: (Debian package, folder, pattern of its text files)
SOURCES = {
    "dictionary": ("dict-gcide", Path("/usr/share/dictd"), "gcide.dict.dz"),
    "linux-doc": ("linux-doc", Path("/usr/share/doc/linux-doc/Documentation"), "**/*.gz"),
}
# The same, for vectorizers alone
OTHER_LANGUAGES = {
    "russian": ("fortunes-ru", Path("/usr/share/games/fortunes/ru"), "*.u8"),
    "chinese": ("manpages-zh", Path("/usr/share/man/zh_CN"), "**/*.gz"),
}

_LABELS = "neutral", "positive", "negative"


@dataclass(frozen=True)
class Corpus:
    name: str
    raw: Path  # a paragraph a line
    train: Path  # lowercased, tokenized and shuffled: nine tenths
    test: Path  # the other tenth


def prepare(name: str) -> Corpus:
    """Return the corpus's files, writing them if they are not there yet."""
    corpus = Corpus(name, *(FOLDER / f"{name}.{part}.txt" for part in ("raw", "train", "test")))
    if corpus.test.exists():
        return corpus
    package, folder, pattern = (SOURCES | OTHER_LANGUAGES)[name]
    files = [file for file in sorted(folder.glob(pattern)) if not file.name.endswith(".gif.gz")]
    if not files:
        raise FileNotFoundError(f"the {name} corpus needs Debian's {package} package")

    unpack = bytes if pattern.endswith(".u8") else gzip.decompress
    texts = (unpack(file.read_bytes()).decode(errors="replace") for file in files)
    gap = r"\n\s*\n" if name in SOURCES else r"\n(?:%|\.[PT]P|\s*)\n"
    paragraphs = (" ".join(part.split()) for text in texts for part in re.split(gap, text))
    raw = [paragraph for paragraph in paragraphs if paragraph]
    tokenized = [" ".join(re.findall(r"\w+|[^\w\s]", line.lower())) for line in raw]
    random.Random(0).shuffle(tokenized)
    held_out = len(tokenized) // 10

    FOLDER.mkdir(parents=True, exist_ok=True)
    _write(corpus.raw, raw)
    _write(corpus.train, tokenized[held_out:])
    _write(corpus.test, tokenized[:held_out])
    return corpus


def million_rows(corpus: Corpus) -> Path:
    """A CSV of labels and texts. Each text is 8 to 32 words from a random place in the corpus."""
    path = FOLDER / f"{corpus.name}.rows.csv"
    if not path.exists():
        words, chance = corpus.raw.read_text("utf-8").split(), random.Random(0)
        with path.with_suffix(".partial").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["label", "text"])
            for _ in range(1_000_000):
                start = chance.randrange(len(words) - 32)
                text = " ".join(words[start : start + chance.randint(8, 32)])
                table.writerow([chance.choices(_LABELS, (6, 3, 1))[0], text])
        path.with_suffix(".partial").rename(path)
    return path


def _write(path: Path, lines: Iterable[str]) -> None:
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
