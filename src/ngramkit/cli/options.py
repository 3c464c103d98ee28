"""The options that commands share, each defined once."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.output import FORMATS
from ngramkit.errors import InputError

if TYPE_CHECKING:
    from ngramkit.reading.files import TextFiles
    from ngramkit.text.tokenizer import Tokenizer

_Command = Callable[..., None]

# Tokenizer setting: its flags and help
_SWITCHES = {
    "lowercase": ("--lowercase/--keep-case", "Fold upper case (the default), or not."),
    "punctuation": (
        "--punctuation/--no-punctuation",
        "Keep punctuation as tokens. By default language models do, and counts do not.",
    ),
    "split_sentences": (
        "--sentences/--no-sentences",
        "Split lines into sentences (the default), or take each line as one.",
    ),
}

_READING = [
    click.argument("files", nargs=-1, required=True, metavar="FILE..."),
    click.option(
        "--encoding", metavar="NAME", help="Needed unless it is UTF-8, UTF-16 or Windows-1252."
    ),
    click.option(
        "--pretokenized",
        is_flag=True,
        help="Split at white space only, a sentence a line, and change nothing.",
    ),
    *(
        click.option(flags, name, default=None, help=use)
        for name, (flags, use) in _SWITCHES.items()
    ),
    click.option(
        "--threads", type=click.IntRange(min=1), metavar="N", help="Default: all usable cores."
    ),
]


@dataclass(frozen=True)
class Source:
    """The texts that a command was given, and how to split them."""

    texts: "TextFiles"
    pretokenized: bool
    switches: dict[str, Any]

    def tokenizer(self, default: "Tokenizer") -> "Tokenizer":
        if self.pretokenized:
            default = default.pretokenized()
        elif "punctuation" in self.switches:
            default = replace(default, split="words")
        return replace(default, **self.switches)


def reads_text(command: _Command) -> _Command:
    """Add FILE... and the reading options, which the command gets as `source` and `threads`."""

    @wraps(command)
    def with_source(
        files: tuple[str, ...], encoding: str | None, pretokenized: bool, **options: Any
    ) -> None:
        from ngramkit.reading.files import read

        given = {name: on for name in _SWITCHES if (on := options.pop(name)) is not None}
        if pretokenized and given.get("punctuation") is False:
            raise InputError("--pretokenized keeps every token; leave out --no-punctuation")
        check_output(options["output"], *files)
        if "-" in files and os.isatty(0):
            options["threads"] = 1  # Threads would wait for more lines before they answer one.
        command(source=Source(read(*files, encoding=encoding), pretokenized, given), **options)

    decorated: _Command = with_source
    for option in reversed(_READING):
        decorated = option(decorated)
    return decorated


def writes_file(description: str, *, required: bool = False) -> Callable[[_Command], _Command]:
    path = click.Path(dir_okay=False, readable=False)
    return click.option("-o", "--output", type=path, required=required, help=description)


def writes_table(command: _Command) -> _Command:
    formats = click.Choice(FORMATS, case_sensitive=False)
    command = writes_file("Write to this file, in the format of its extension.")(command)
    return click.option("--format", "format_", type=formats, help="Default: a table.")(command)


def check_output(output: str | None, *inputs: str) -> None:
    """Fail before the work, and never write over what is being read."""
    if output is None or output == "-":
        return
    if not Path(output).parent.is_dir():
        raise InputError(f"cannot write {output}: its folder does not exist; create it first")
    existing = [path for path in map(Path, inputs) if path.is_file()]
    if Path(output).is_file() and any(path.samefile(output) for path in existing):
        raise InputError(f"{output} is also an input; choose another name for the output")


def numbers(pattern: str, example: str) -> Callable[[Any, Any, str], tuple[int, ...]]:
    """An option's callback, for whole numbers with something between them."""

    def parse(_context: Any, _option: Any, value: str) -> tuple[int, ...]:
        if not re.fullmatch(pattern, value.strip()):
            raise click.BadParameter(f"{value!r} is not of the form {example}.")
        return tuple(map(int, re.findall(r"\d+", value)))

    return parse
