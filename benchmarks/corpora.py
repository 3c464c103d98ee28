"""The benchmark corpora, made from two Debian packages and kept in the build folder."""

import gzip
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "build" / "corpora"

# name: (Debian package, folder, pattern of its gzipped text files)
SOURCES = {
    "dictionary": ("dict-gcide", Path("/usr/share/dictd"), "gcide.dict.dz"),
    "linux-doc": ("linux-doc", Path("/usr/share/doc/linux-doc/Documentation"), "**/*.gz"),
}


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
    package, folder, pattern = SOURCES[name]
    files = [file for file in sorted(folder.glob(pattern)) if not file.name.endswith(".gif.gz")]
    if not files:
        raise FileNotFoundError(f"the {name} corpus needs Debian's {package} package")

    texts = (gzip.decompress(file.read_bytes()).decode(errors="replace") for file in files)
    paragraphs = (" ".join(part.split()) for text in texts for part in re.split(r"\n\s*\n", text))
    raw = [paragraph for paragraph in paragraphs if paragraph]
    tokenized = [" ".join(re.findall(r"\w+|[^\w\s]", line.lower())) for line in raw]
    random.Random(0).shuffle(tokenized)
    held_out = len(tokenized) // 10

    FOLDER.mkdir(parents=True, exist_ok=True)
    _write(corpus.raw, raw)
    _write(corpus.train, tokenized[held_out:])
    _write(corpus.test, tokenized[:held_out])
    return corpus


def _write(path: Path, lines: Iterable[str]) -> None:
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
