"""KenLM's probing binaries, scored where they lie. They hold hashes of n-grams, not n-grams.

A word's id here is KenLM's plus 4, except for the markers, so that the usual ids stay free.
"""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramkit.counting.index import MAX_ORDER
from ngramkit.errors import FormatError
from ngramkit.reading.batch import PADDING, PADDING_BYTES
from ngramkit.runtime.addresses import Addresses, array_at
from ngramkit.runtime.arrays import F32, I64, U8, U32, U64, Bits, I64x2, Out, signed, unsigned
from ngramkit.runtime.intrinsics import as_array, as_float, load_8_bytes, prefetch
from ngramkit.runtime.jit import entry_point, inlined, kernel
from ngramkit.storage.atomic import StrPath
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, UNK, Words

_VERSION_5 = b"mmap lm http://kheafield.com/code format version 5\n"
_SETTINGS, _COUNTS = struct.Struct("<B3xfI"), 108  # at byte 88: order, multiplier, type
_FIRST_ID, _LOOKAHEAD = len(RESERVED), 24
_MURMUR, _SHIFT = unsigned(0xC6A4A7935BD1E995), unsigned(47)
_KEY_FACTOR, _WORD_FACTOR = unsigned(8978948897894561157), unsigned(17894857484156487943)
_ONE, _HALF, _LOW = unsigned(1), unsigned(32), unsigned(0xFFFFFFFF)


class _File(NamedTuple):
    content: Out[U8]  # never written
    starts: Out[I64]  # in bytes: the words' table, the unigrams, then a table for each higher order
    sizes: Out[I64]  # in buckets
    markers: Out[U32]  # KenLM's id for each of the reserved ones


class ProbingTables:
    """Serves as a model's vocabulary and as its scorer."""

    def __init__(self, path: StrPath) -> None:
        with Path(path).open("rb") as stream:
            content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self.counts, starts, sizes = _layout(content, path)
        self.order, markers = len(self.counts), np.zeros(_FIRST_ID, np.uint32)
        self.ids = self.counts[0] + _FIRST_ID
        self._file = Addresses([np.frombuffer(content, np.uint8), starts, sizes, markers])
        markers[[BOS, EOS]] = [max(self.id(word, STOP) - _FIRST_ID, 0) for word in ("<s>", "</s>")]

    def __len__(self) -> int:
        return self.counts[0] + 1

    def find(self, words: Words, missing: int = UNK, out: U32 | None = None) -> U32:
        ids = np.empty(len(words.starts), np.uint32) if out is None else out[: len(words.starts)]
        _find_words(self._file.table, *words, missing, np.empty(len(ids), np.uint64), ids)
        return ids

    def id(self, word: str, missing: int = UNK) -> int:
        found = entry_point(_find_word)(self._file.table, word.encode() + PADDING, missing)
        return UNK if word == "<unk>" else found

    def score_tokens(self, tokens: U32) -> tuple[F32, U8]:
        log_probs, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
        _score(self._file.table, tokens, log_probs, matched, np.empty(4 * len(tokens), np.uint64))
        return log_probs, matched


def _layout(content: mmap.mmap, path: StrPath) -> tuple[list[int], I64, I64]:
    rebuild = "load its ARPA file, or rebuild it with: build_binary probing MODEL.arpa MODEL.bin"
    damaged = FormatError(f"the KenLM binary {path} is cut off or damaged; copy it again")
    if len(content) < _COUNTS + 8:
        raise damaged
    if content[: len(_VERSION_5)] != _VERSION_5:
        raise FormatError(f"{path} is an unfinished KenLM binary, or of another version; {rebuild}")
    order, multiplier, kind = _SETTINGS.unpack_from(content, 88)
    if kind:
        name = "has rest costs" if kind == 1 else "is a trie"
        raise FormatError(f"the KenLM binary {path} {name}, which cannot be read; {rebuild}")
    if not (
        2 <= order <= MAX_ORDER and 1 < multiplier < 1e6 and len(content) > _COUNTS + 8 * order
    ):
        raise damaged
    counts = list(struct.unpack_from(f"<{order}Q", content, _COUNTS))
    buckets = [max(n + 1, int(np.float32(multiplier) * np.float32(n))) for n in counts]
    sizes, widths = [buckets[0], counts[0] + 1, *buckets[1:]], [12, 8, *[16] * (order - 2), 12]
    starts = [-(-(_COUNTS + 8 * order) // 8) * 8 + 8]
    for size, width in zip(sizes, widths, strict=True):
        starts.append(starts[-1] + size * width)
    if starts[-1] > len(content) or counts[0] >= (1 << 32) - 2 * _FIRST_ID:
        raise damaged
    return counts, np.array(starts), np.array(sizes)


@inlined
def _file_at(arrays: I64x2) -> _File:
    starts, sizes = array_at(arrays, 1, np.int64), array_at(arrays, 2, np.int64)
    return _File(array_at(arrays, 0, np.uint8), starts, sizes, array_at(arrays, 3, np.uint32))


@inlined
def _murmur(text: U8, start: int, end: int) -> Bits:
    """MurmurHash64A with the seed 0."""
    hashed = unsigned(end - start) * _MURMUR
    while end - start >= 8:
        block = load_8_bytes(text, start) * _MURMUR
        hashed = (hashed ^ ((block ^ (block >> _SHIFT)) * _MURMUR)) * _MURMUR
        start += 8
    if end > start:
        tail = load_8_bytes(text, start) & ((_ONE << unsigned(8 * (end - start))) - _ONE)
        hashed = (hashed ^ tail) * _MURMUR
    hashed = (hashed ^ (hashed >> _SHIFT)) * _MURMUR
    return hashed ^ (hashed >> _SHIFT)


@inlined
def _probe(content: U8, start: int, buckets: int, width: int, bucket: int, key: Bits) -> Bits:
    """The 8 bytes that end the key's bucket, or all ones if it has none."""
    for _ in range(buckets):
        held = load_8_bytes(content, start + bucket * width)
        if held == key:
            return load_8_bytes(content, start + bucket * width + width - 8)
        if held == 0:
            break
        bucket = bucket + 1 if bucket + 1 < buckets else 0
    return ~unsigned(0)


@inlined
def _word_id(file: _File, bucket: int, key: Bits, missing: int) -> int:
    word = signed(_probe(file.content, file.starts[0], file.sizes[0], 12, bucket, key) >> _HALF)
    if not 0 < word < file.sizes[1] - 1:
        return missing
    return (
        BOS if word == file.markers[BOS] else EOS if word == file.markers[EOS] else word + _FIRST_ID
    )


@kernel
def _find_word(arrays: I64x2, padded: bytes, missing: int) -> int:
    file, key = _file_at(arrays), _murmur(as_array(padded), 0, len(padded) - PADDING_BYTES)
    return _word_id(file, signed(key % unsigned(file.sizes[0])), key, missing)


@kernel
def _find_words(
    arrays: I64x2, text: U8, starts: U32, ends: U32, missing: int, keys: Out[U64], ids: Out[U32]
) -> None:
    file = _file_at(arrays)
    for i in range(len(ids)):
        keys[i] = _murmur(text, starts[i], ends[i])
        ids[i] = keys[i] % unsigned(file.sizes[0])
    for i in range(len(ids)):
        prefetch(file.content, file.starts[0] + 12 * ids[min(i + _LOOKAHEAD, len(ids) - 1)])
        ids[i] = _word_id(file, ids[i], keys[i], missing)


@inlined
def _own_id(file: _File, token: int) -> Bits:
    return unsigned(token - _FIRST_ID if token >= _FIRST_ID else signed(file.markers[token]))


@kernel
def _score(
    arrays: I64x2, tokens: U32, log_probs: Out[F32], matched: Out[U8], room: Out[U64]
) -> None:
    """As the usual scorer does, it takes all tokens through one order at a time."""
    file, count = _file_at(arrays), len(tokens)
    content, order, waiting = file.content, len(file.sizes) - 1, 0
    keys, buckets, pending = room[:count], room[count:], room[2 * count :]
    weights = room[3 * count :]  # the bits of the back-off weight of the n-gram that matched
    for at in range(len(tokens)):
        keys[at] = _own_id(file, tokens[at])
        numbers = load_8_bytes(content, file.starts[1] + 8 * signed(keys[at]))
        log_probs[at] = -abs(as_float(numbers & _LOW))  # The sign bit is a flag.
        weights[at], matched[at] = numbers >> _HALF, tokens[at] != STOP
        pending[waiting] = at
        waiting += tokens[at] != STOP
    for n in range(2, order + 1):
        start, size, width = file.starts[n], file.sizes[n], 16 if n < order else 12
        lookups = 0
        for i in range(waiting):  # Each of these ends an (n - 1)-gram, the next token's context.
            at = signed(pending[i]) + 1
            log_probs[at] += as_float(weights[at - 1])
            word = (_own_id(file, tokens[at - n + 1]) + _ONE) * _WORD_FACTOR
            key = (keys[at] * _KEY_FACTOR) ^ word
            keys[at], buckets[lookups], pending[lookups] = key, key % unsigned(size), at
            lookups += matched[at] == n - 1
        waiting = 0
        for i in range(lookups):
            ahead = start + width * signed(buckets[min(i + _LOOKAHEAD, lookups - 1)])
            prefetch(content, ahead)
            prefetch(content, ahead + 40)
            at = signed(pending[i])
            numbers = _probe(content, start, size, width, buckets[i], keys[at])
            if numbers != ~unsigned(0):
                log_probs[at] = -abs(as_float(numbers & _LOW if n < order else numbers >> _HALF))
                weights[at], matched[at], pending[waiting] = numbers >> _HALF, n, at
                waiting += 1
