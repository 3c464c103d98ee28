"""A corpus that is too large for memory, as chunks of token ids in a job's temporary folder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ngramkit.reading.batch import Batch
from ngramkit.reading.datasets import is_ray_dataset
from ngramkit.reading.findings import Findings
from ngramkit.reading.portions import Portion, Portions
from ngramkit.reading.texts import Texts, batches
from ngramkit.resources.job import Engine, Job
from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.arrays import I64, U32
from ngramkit.text.corpus import Corpus, encode_batches
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or
from ngramkit.text.vocabulary import Vocabulary, Words

_LEAST_CHUNK = 1 << 12  # tokens


@dataclass(frozen=True)
class Chunk:
    """Some whole texts, laid out as in a `Corpus`."""

    name: str
    size: int
    texts: range

    def load(self, scratch: Scratch) -> tuple[U32, I64]:
        return scratch.load(self.name), scratch.load(f"{self.name}.ends")

    def save(self, scratch: Scratch, tokens: U32, text_ends: I64) -> "Chunk":
        scratch.save(self.name, tokens)
        scratch.save(f"{self.name}.ends", text_ends)
        return self

    def rewritten(self, scratch: Scratch, tokens: U32, text_ends: I64) -> "Chunk":
        """Under another name, so that a task that runs again finds the same input."""
        return Chunk(f"{self.name}+", len(tokens), self.texts).save(scratch, tokens, text_ends)

    @property
    def files(self) -> list[str]:
        return [self.name, f"{self.name}.ends"]


@dataclass(frozen=True)
class SpilledCorpus:
    chunks: list[Chunk]
    vocabulary: Vocabulary
    tokenizer: Tokenizer

    @property
    def size(self) -> int:
        return sum(chunk.size for chunk in self.chunks)

    @property
    def texts(self) -> int:
        return self.chunks[-1].texts.stop if self.chunks else 0

    def rewritten(
        self, job: Job, rewrite: Callable[[Any], Chunk], tasks: Any, vocabulary: Vocabulary
    ) -> "SpilledCorpus":
        chunks = list(job.map("renumbering", rewrite, tasks))
        job.remove(name for chunk in self.chunks for name in chunk.files)
        return SpilledCorpus(chunks, vocabulary, self.tokenizer)


def engine_for(texts: object, engine: Engine | None) -> Engine | None:
    return engine or ("ray" if is_ray_dataset(texts) else None)


def encode_within(
    job: Job, texts: Texts, tokenizer: Tokenizer | None, markers: bool, token_size: int
) -> Corpus | SpilledCorpus:
    """`encode`, to disk if the job's budget does not allow `token_size` bytes for each token."""
    if job.on_ray:
        return _encode_on_ray(job, texts, tokenizer, markers, token_size)
    chunks: list[Chunk] = []

    def spill(tokens: int, held: int, so_far: Callable[[], Corpus]) -> bool:
        if not chunks and job.fits(tokens, held + tokens * token_size):
            return False
        if tokens < (capacity := job.capacity(token_size)) and chunks:
            return False
        _save(job.scratch, "text", so_far(), capacity, chunks)
        return True

    rest = encode_batches(batches(texts), tokenizer, markers, job.threads, spill)
    if not chunks:
        return rest
    _save(job.scratch, "text", rest, job.capacity(token_size), chunks)
    return SpilledCorpus(chunks, rest.vocabulary, rest.tokenizer)


def _save(scratch: Scratch, name: str, corpus: Corpus, capacity: int, chunks: list[Chunk]) -> None:
    capacity = max(capacity, _LEAST_CHUNK)
    # Parts of equal size leave no small last one.
    size = len(corpus.tokens) // max(round(len(corpus.tokens) / capacity), 1) + 1
    for tokens, text_ends in corpus.parts(size):
        first = chunks[-1].texts.stop if chunks else 0
        chunk = Chunk(f"{name}{len(chunks)}", len(tokens), range(first, first + len(text_ends)))
        chunks.append(chunk.save(scratch, tokens, text_ends))


class _Encoded(NamedTuple):
    """A portion of the texts, with ids of its own."""

    chunks: list[Chunk]
    words: Batch
    tokenizer: Tokenizer
    findings: Findings


def _encode_on_ray(
    job: Job, texts: Texts, tokenizer: Tokenizer | None, markers: bool, token_size: int
) -> SpilledCorpus:
    """Adding the portions' words in order gives the ids that one pass over all texts would."""
    used, vocabulary = tokenizer_or(Tokenizer(punctuation=markers), tokenizer), Vocabulary()
    portions, scratch = Portions(texts, job.workers), job.scratch
    work = partial(_encode_portion, scratch, tokenizer, markers, job.capacity(token_size))
    tasks: list[tuple[Chunk, str]] = []
    for number, encoded in enumerate(job.map("reading", work, enumerate(portions))):
        scratch.save(f"ids{number}", vocabulary.add(Words.of(encoded.words)))
        first = tasks[-1][0].texts.stop if tasks else 0
        for chunk in encoded.chunks:
            moved = range(first + chunk.texts.start, first + chunk.texts.stop)
            tasks.append((replace(chunk, texts=moved), f"ids{number}"))
        if tokenizer is None and encoded.tokenizer == Tokenizer.pretokenized():
            used = encoded.tokenizer
        portions.note(encoded.findings)
    portions.finish()
    corpus = SpilledCorpus([chunk for chunk, _ in tasks], vocabulary, used)
    return corpus.rewritten(job, partial(_renumbered, scratch), tasks, vocabulary)


def _encode_portion(
    scratch: Scratch,
    tokenizer: Tokenizer | None,
    markers: bool,
    capacity: int,
    task: tuple[int, Portion],
) -> _Encoded:
    (number, portion), chunks, findings = task, list[Chunk](), Findings()

    def spill(tokens: int, _held: int, so_far: Callable[[], Corpus]) -> bool:
        if tokens >= capacity:
            _save(scratch, f"text{number}.", so_far(), capacity, chunks)
        return tokens >= capacity

    rest = encode_batches(portion(findings), tokenizer, markers, 1, spill)
    _save(scratch, f"text{number}.", rest, capacity, chunks)
    words = rest.vocabulary.batch()
    return _Encoded(chunks, words.part(0, len(words)), rest.tokenizer, findings)


def _renumbered(scratch: Scratch, task: tuple[Chunk, str]) -> Chunk:
    chunk, ids = task
    tokens, text_ends = chunk.load(scratch)
    return chunk.rewritten(scratch, scratch.load(ids)[tokens], text_ends)
