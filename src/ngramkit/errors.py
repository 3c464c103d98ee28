"""What ngramkit raises and warns of. Each message is one line, with the cause and the remedy."""

import sys
import warnings
from numbers import Integral


class InputError(ValueError):
    """The texts or the settings cannot be used as they are."""


class FormatError(InputError):
    """A model or counts file is cut off, damaged, foreign or too new."""


class DataWarning(UserWarning):
    """The result is sound, but something about the data deserves a look."""


def warn(message: str) -> None:
    """Issue a `DataWarning` that points at the user's own line."""
    frame, depth = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("ngramkit."):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, DataWarning, stacklevel=depth)


def whole_number(name: str, value: object, least: int) -> int:
    """Check an argument."""
    if not isinstance(value, int | Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
