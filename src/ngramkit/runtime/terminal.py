"""Users' text on a terminal stays text."""

import re

# Control codes, line separators, and the overrides that reverse what follows them
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with each control code written out, as in `\\x1b`."""
    return _CONTROLS.sub(lambda code: ascii(code[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """A long one loses its middle, since names often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
