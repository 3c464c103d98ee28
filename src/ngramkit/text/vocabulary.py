"""Words and their ids, in order of first appearance."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngramkit.reading.batch import LENIENT, PADDING, PADDING_BYTES, Batch, copy_bytes
from ngramkit.runtime.arrays import I64, U8, U32, U64, Bits, Out, Table, signed, unsigned
from ngramkit.runtime.intrinsics import (
    STACK_ARRAY_SIZE,
    as_array,
    load_8_bytes,
    prefetch,
    stack_array,
)
from ngramkit.runtime.jit import inlined, kernel
from ngramkit.runtime.paging import mapping_of
from ngramkit.storage.archive import Archive, Arrays, require

# Every vocabulary starts with these. STOP is the empty word: no n-gram holds it.
RESERVED = ("", "<unk>", "<s>", "</s>")
STOP, UNK, BOS, EOS = range(4)

_KEY_BYTES = 15  # A word of up to this size is its own key, so one comparison finds it.
_SLOTS_PER_WORD = 4
_QUICK_GROWTH = 1 << 19  # Up to this many words the table grows eightfold, and then twofold.
_NEWLINE = ord("\n")
_ALL = unsigned((1 << 64) - 1)
_ODD_A, _ODD_B = unsigned(0x9E3779B97F4A7C15), unsigned(0xD6E8FEB86659FD93)
_HALF, _TOP_BYTE, _LONG = unsigned(32), unsigned(56), unsigned(0xFF << 56)


class WordTable(NamedTuple):
    slots: Out[U32]  # open addressing: a word's id, or 0 where empty
    keys: Out[U64]  # two numbers a word
    data: Out[U8]  # data and offsets are laid out as in a Batch
    offsets: Out[I64]


class Words(NamedTuple):
    """Word i is `text[starts[i] : ends[i]]`. The text is padded."""

    text: U8
    starts: U32
    ends: U32

    @classmethod
    def of(cls, batch: Batch) -> "Words":
        offsets = batch.offsets.astype(np.uint32)
        return cls(batch.data, offsets[:-1], offsets[1:] - np.uint32(1))

    def strings(self) -> list[str]:
        text, spans = self.text.data, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(text[start:end], "utf-8") for start, end in spans]


class Vocabulary:
    """While one thread adds words, others may call `find_words` with a size from before.

    It takes later ids for empty slots. That is sound: a word's search passes only older words.
    """

    def __init__(self, words: Sequence[str] = ()) -> None:
        self.size, self._saved = 1, dict[str, NDArray[Any]]()
        self.table = WordTable(
            np.zeros(_SLOTS_PER_WORD, np.uint32),
            np.zeros(2, np.uint64),
            np.frombuffer(b"\n" + PADDING, np.uint8).copy(),
            np.array([0, 1]),
        )
        self.add(Words.of(Batch.of_strings([*RESERVED, *words])))

    def __len__(self) -> int:
        return self.size

    @property
    def nbytes(self) -> int:
        """Without the room that is reserved, which costs nothing until it is used."""
        return self.table.slots.nbytes + 24 * self.size + int(self.table.offsets[self.size])

    def batch(self, start: int = 0) -> Batch:
        """The words with ids from `start` on, without a copy."""
        offsets = self.table.offsets[start : self.size + 1]
        return Batch(self.table.data[offsets[0] :], offsets - offsets[0] if start else offsets)

    def words(self) -> Words:
        return Words.of(self.batch())

    def strings(self, ids: I64 | U32 | None = None) -> list[str]:
        """The words with these ids, or all."""
        batch = self.batch()
        if ids is not None and len(ids) < self.size // 16:
            return [batch.string(token) for token in ids.tolist()]
        words = batch.strings()
        return words if ids is None else [words[token] for token in ids.tolist()]

    def joined(self, table: Table, joiner: str) -> Batch:
        """Each row of ids, which may be filled up with STOP, as one string."""
        words, between = self.batch(), np.frombuffer(joiner.encode(), np.uint8)
        size = (words.offsets[table + 1] - words.offsets[table]).sum() + table.size * len(between)
        out = Batch(np.zeros(size + PADDING_BYTES, np.uint8), np.zeros(len(table) + 1, np.int64))
        _spell(
            np.ascontiguousarray(table), words.data, words.offsets, between, out.data, out.offsets
        )
        return out

    def add(self, words: Words, out: U32 | None = None) -> U32:
        """The words' ids. New words get the next ones."""
        ids = np.empty(len(words.starts), np.uint32) if out is None else out[: len(words.starts)]
        done = 0
        while True:
            done, self.size = _add(self.table, self.size, *words, ids, done)
            if done == len(ids):
                return ids
            self.reserve(1, int(words.ends[done] - words.starts[done]) + 1)

    def find(self, words: Words, missing: int = UNK, out: U32 | None = None) -> U32:
        """The words' ids, or `missing`."""
        ids = np.empty(len(words.starts), np.uint32) if out is None else out[: len(words.starts)]
        find_words(self.table, self.size, *words, missing, ids, ids[:0])
        return ids

    def id(self, word: str, missing: int = UNK) -> int:
        return _find_one(word.encode() + PADDING, *self.table) or missing

    def subset(self, keep: U32) -> tuple["Vocabulary", U32]:
        """A vocabulary of the given ids, and each old id's new one (UNK for those left out)."""
        text, starts, ends = self.words()
        smaller, new_ids = Vocabulary(), np.full(self.size, UNK, np.uint32)
        new_ids[: len(RESERVED)] = range(len(RESERVED))
        new_ids[keep] = smaller.add(Words(text, starts[keep], ends[keep]))
        return smaller, new_ids

    def reserve(self, words: int, size: int) -> None:
        """Make room for more words, of `size` bytes in all."""
        slots, keys, data, offsets = self.table
        used = int(offsets[self.size])
        if used + size + PADDING_BYTES > len(data):
            data = enlarged(data, used, 4 * (used + size) + 4096)
        if self.size + words >= len(offsets):
            capacity = 1 << (self.size + words - 1).bit_length()
            capacity = max(capacity, 128, min(8 * len(offsets) - 8, _QUICK_GROWTH))
            keys = enlarged(keys, 2 * self.size, 2 * capacity)
            offsets = enlarged(offsets, self.size + 1, capacity + 1)
            # Not np.zeros: a page that is read before it is written faults twice.
            slots = np.full(_SLOTS_PER_WORD * capacity, STOP, np.uint32)
            _refill_slots(slots, keys, self.size)
        self.table = WordTable(slots, keys, data, offsets)

    def to_arrays(self) -> Arrays:
        if len(self._saved.get("word_offsets", ())) == self.size + 1:
            return self._saved.copy()  # Those of a file, which other processes can map too.
        batch = self.batch()
        return {"words": batch.data[: batch.size], "word_offsets": batch.offsets}

    @classmethod
    def from_archive(cls, archive: Archive, errors: str = "strict") -> "Vocabulary":
        data, offsets = archive.array("words", np.uint8), archive.array("word_offsets", np.int64)
        require(offsets[0] == 0 and offsets[-1] == len(data) < 1 << 32, "words are missing")
        require((offsets[1:] > offsets[:-1]).all(), "the words are out of order")
        require((data[offsets[1:] - 1] == ord("\n")).all(), "the words overlap")
        text = data.tobytes()
        text.decode(errors=errors)
        vocabulary = cls()
        vocabulary.reserve(len(offsets), len(data))
        ids = vocabulary.add(Words.of(Batch(np.frombuffer(text + PADDING, np.uint8), offsets)))
        require(np.array_equal(ids, np.arange(len(vocabulary))), "a word stands twice")
        if mapping_of(data) is not None:
            vocabulary._saved = {"words": data, "word_offsets": offsets}
        return vocabulary

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_archive, (Archive("words", {}, self.to_arrays()), LENIENT)


def enlarged(array: NDArray[Any], used: int, size: int) -> NDArray[Any]:
    larger = np.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger


@inlined
def _mix(a: Bits, b: Bits) -> Bits:
    mixed = a * _ODD_A + b * _ODD_B
    return (mixed ^ (mixed >> _HALF)) * _ODD_A


@inlined
def _first_bytes(eight: Bits, count: int) -> Bits:
    """Keep `count` of eight bytes: none below 0, and all above 8."""
    half = unsigned(4 * min(max(count, 0), 8))  # A single shift by 64 bits would be undefined.
    return eight & ~(_ALL << half << half)


@inlined
def _part(text: U8, at: int, end: int) -> Bits:
    return _first_bytes(load_8_bytes(text, at), end - at)


@inlined
def _raw_tail(text: U8, start: int, end: int) -> Bits:
    """What follows a short word's first 8 bytes, or a hash of the rest of a long word."""
    tail, at = load_8_bytes(text, start + 8), start + _KEY_BYTES
    while at < end:
        tail, at = _mix(tail, _part(text, at, end)), at + 8
    return tail


@inlined
def _trimmed(head: Bits, tail: Bits, size: int) -> tuple[Bits, Bits]:
    """The key: no bytes from beyond the word, and in the top byte its size or the mark _LONG."""
    mark = _LONG if size > _KEY_BYTES else unsigned(size) << _TOP_BYTE
    return _first_bytes(head, size), _first_bytes(tail, size - 8) | mark


@inlined
def _key(text: U8, start: int, end: int) -> tuple[Bits, Bits]:
    return _trimmed(load_8_bytes(text, start), _raw_tail(text, start, end), end - start)


@inlined
def _home(head: Bits, tail: Bits, slots: int) -> int:
    return signed(_mix(head, tail) >> _HALF) & (slots - 1)


@inlined
def _spelled_so(table: WordTable, token: int, text: U8, start: int, end: int) -> bool:
    shift = table.offsets[token] - start
    if table.offsets[token + 1] - 1 != end + shift:
        return False
    at = start + 8
    while at < end and _part(text, at, end) == _part(table.data, at + shift, end + shift):
        at += 8
    return at >= end


@inlined
def _search(table: WordTable, size: int, text: U8, start: int, end: int) -> tuple[int, int]:
    """The word's slot and id, or the empty slot where it belongs and STOP."""
    head, tail = _key(text, start, end)
    slot = _home(head, tail, len(table.slots))
    while True:
        token = signed(table.slots[slot])
        if token == STOP or token >= size:
            return slot, STOP
        same_key = (table.keys[2 * token] == head) & (table.keys[2 * token + 1] == tail)
        if same_key and (end - start <= _KEY_BYTES or _spelled_so(table, token, text, start, end)):
            return slot, token
        slot = (slot + 1) & (len(table.slots) - 1)


@inlined
def find_word(table: WordTable, text: U8, start: int, end: int) -> int:
    """The word's id, or STOP."""
    return _search(table, len(table.offsets), text, start, end)[1]


@kernel
def _find_one(
    padded: bytes, slots: Out[U32], keys: Out[U64], data: Out[U8], offsets: Out[I64]
) -> int:
    table = WordTable(slots, keys, data, offsets)
    return find_word(table, as_array(padded), 0, len(padded) - PADDING_BYTES)


@inlined
def _find_most(
    table: WordTable,
    size: int,
    text: U8,
    starts: U32,
    ends: U32,
    ids: Out[U32],
    first: int,
    rest: Out[U64],
) -> int:
    """Of a block of words, find the short ones in their home slots. List the `rest`; count them.

    The loops are apart so that hashing is vectorised, and no branch waits for a read of memory.
    """
    heads, tails = stack_array(), stack_array()
    base, count = unsigned(first), unsigned(min(len(starts) - first, STACK_ARRAY_SIZE))
    for i in range(count):
        heads[i] = load_8_bytes(text, starts[base + i])
        tails[i] = _raw_tail(text, starts[base + i], ends[base + i])
    for i in range(count):
        heads[i], tails[i] = _trimmed(heads[i], tails[i], ends[base + i] - starts[base + i])
        ids[base + i] = _home(heads[i], tails[i], len(table.slots))
    for i in range(count):
        prefetch(table.slots, ids[base + i])
    for i in range(count):
        token = signed(table.slots[ids[base + i]])
        ids[base + i] = token if token < size else STOP
        prefetch(table.keys, 2 * token)
    listed = unsigned(0)
    for i in range(count):
        at = unsigned(2 * ids[base + i])
        differs = (table.keys[at] ^ heads[i]) | (table.keys[at + unsigned(1)] ^ tails[i])
        rest[listed] = base + i
        listed += unsigned((differs != 0) | (tails[i] >= _LONG) | (at == STOP))
    return signed(listed)


@kernel
def find_words(
    table: WordTable,
    size: int,
    text: U8,
    starts: U32,
    ends: U32,
    missing: int,
    ids: Out[U32],
    gaps: Out[U32],
) -> int:
    """List the places of missing words in `gaps`, as far as there is room. Return how many."""
    rest, listed = stack_array(), 0
    for first in range(0, len(starts), STACK_ARRAY_SIZE):
        for number in range(_find_most(table, size, text, starts, ends, ids, first, rest)):
            i = rest[number]
            _, token = _search(table, size, text, starts[i], ends[i])
            ids[i] = token if token != STOP else missing
            if listed < len(gaps):
                gaps[listed] = i
                listed += token == STOP
    return listed


@kernel
def _add(
    table: WordTable, size: int, text: U8, starts: U32, ends: U32, ids: Out[U32], done: int
) -> tuple[int, int]:
    """Return how many words are done, which is fewer than all if room ran out, and the new size."""
    rest = stack_array()
    for first in range(done, len(starts), STACK_ARRAY_SIZE):
        for number in range(_find_most(table, size, text, starts, ends, ids, first, rest)):
            i = signed(rest[number])
            start, end = signed(starts[i]), signed(ends[i])
            slot, token = _search(table, size, text, start, end)
            if token == STOP and end > start:
                at = table.offsets[size]
                if size + 1 == len(table.offsets) or at + end - start + PADDING_BYTES >= len(
                    table.data
                ):
                    return i, size
                at = copy_bytes(text, start, end, table.data, at)
                table.data[at] = _NEWLINE
                table.offsets[size + 1] = at + 1
                table.keys[2 * size], table.keys[2 * size + 1] = _key(text, start, end)
                table.slots[slot] = size
                size += 1
            ids[i] = table.slots[slot]
    return len(starts), size


@kernel
def _refill_slots(slots: Out[U32], keys: U64, size: int) -> None:
    for token in range(1, size):
        ahead = min(token + 32, size - 1)
        prefetch(slots, _home(keys[2 * ahead], keys[2 * ahead + 1], len(slots)))
        slot = _home(keys[2 * token], keys[2 * token + 1], len(slots))
        while slots[slot] != STOP:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = token


@kernel
def _spell(
    table: Table, words: U8, offsets: I64, joiner: U8, out: Out[U8], out_offsets: Out[I64]
) -> None:
    at = signed(0)
    for row in range(len(table)):
        for place in range(table.shape[1]):
            token = table[row, place]
            if token == STOP:
                break
            for i in range(len(joiner) if place else 0):
                out[at] = joiner[i]
                at += 1
            at = copy_bytes(words, offsets[token], offsets[token + 1] - 1, out, at)
        out[at] = 0x0A
        at += 1
        out_offsets[row + 1] = at
