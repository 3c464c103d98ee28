"""A file's blocks of bytes become valid UTF-8."""

import codecs
from collections.abc import Callable, Iterable, Iterator

from ngramkit.errors import InputError, warn

# Unrestricted detectors take ordinary Western files for MacRoman, cp1250 or Big5.
_DETECTED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_REMEDY = "convert the file to UTF-8, or name its encoding with --encoding (in Python, encoding=)"

Place = Callable[[str], str]  # from the current block's text before a fault, to "file, line 7"
Guessed = Callable[[str, str], None]  # is told an encoding that is not UTF-8, and where that showed


def check_encoding(encoding: str | None) -> None:
    try:
        " ".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None


def remark_on_guess(encoding: str, where: str) -> None:
    warn(f"{where} is not UTF-8; reading the file as {encoding}")


def as_utf8(
    blocks: Iterable[bytes], encoding: str | None, place: Place, tell: Guessed
) -> Iterator[bytes]:
    """Valid UTF-8, once joined. If no encoding is given, the first block beyond ASCII tells it."""
    decoder, guessed = None, encoding is None
    try:
        for block in blocks:
            if guessed and decoder is None and _is_plain(block):
                yield block
                continue
            if decoder is None:
                encoding = codecs.lookup(encoding or _detect(block, place, tell)).name
                decoder = codecs.getincrementaldecoder(encoding)()
            elif guessed and encoding == "cp1252" and _holds_utf8(block):
                raise InputError(f"{place('')} on: UTF-8 follows text that was not; {_REMEDY}")
            text = decoder.decode(block)
            yield block if encoding == "utf-8" else text.encode()
        if decoder:
            yield decoder.decode(b"", final=True).encode()
    except UnicodeDecodeError as error:
        name = str(encoding)
        where = place(error.object[: error.start].decode(name, "replace"))
        fault = f"byte 0x{error.object[error.start]:02X} is not valid {name.upper()}"
        raise InputError(f"{where}: {fault}; {_REMEDY}") from None
    except UnicodeError as error:
        raise InputError(f"{place('')}: {error}; try {encoding}-le as the encoding") from None


def _is_plain(block: bytes) -> bool:
    return block.isascii() and not _is_binary(block)


def _is_binary(block: bytes) -> bool:
    start = block[:4096]
    return start.count(0) > max(8, len(start) // 3)


def _holds_utf8(block: bytes) -> bool:
    """Whether sound UTF-8 letters are too many beside the other high bytes to be chance."""
    sound = block.decode(errors="ignore")
    letters = len(sound) - len(sound.encode("ascii", "ignore"))
    return 4 * letters > len(block) - len(sound.encode())


def _detect(block: bytes, place: Place, tell: Guessed) -> str:
    """UTF-8, unless the block is plainly something else."""
    try:
        codecs.utf_8_decode(block)
    except UnicodeDecodeError as error:
        from charset_normalizer import from_bytes

        guess = from_bytes(block, cp_isolation=_DETECTED_ENCODINGS).best()
        if guess and (guess.bom or not _holds_utf8(block)):
            tell(guess.encoding, place(block[: error.start].decode()))
            return guess.encoding
    if _is_binary(block):
        raise InputError(f"{place('')} is full of NUL bytes, as in an archive or UTF-16; {_REMEDY}")
    return "utf-8"
