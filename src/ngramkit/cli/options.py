"""The options that commands share, each defined once."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ngramkit.cli.output import FORMATS
from ngramkit.errors import InputError

if TYPE_CHECKING:
    from ngramkit.text.tokenizer import Tokenizer

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Decorator = Callable[[Any], Any]


def _together(*decorators: _Decorator) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _switch(flags: str, name: str, description: str) -> _Decorator:
    return click.option(flags, name, default=None, help=description)


reads_text = _together(
    click.argument("files", nargs=-1, required=True, metavar="FILE..."),
    click.option(
        "--encoding", metavar="NAME", help="Needed unless it is UTF-8, UTF-16 or Windows-1252."
    ),
    click.option(
        "--pretokenized",
        is_flag=True,
        help="Split at white space only, a sentence a line, and change nothing.",
    ),
    _switch("--lowercase/--keep-case", "lowercase", "Fold upper case (the default), or not."),
    _switch(
        "--punctuation/--no-punctuation",
        "punctuation",
        "Keep punctuation as tokens. By default language models do, and counts do not.",
    ),
    _switch(
        "--sentences/--no-sentences",
        "split_sentences",
        "Split lines into sentences (the default), or take each line as one.",
    ),
    click.option(
        "--threads", type=click.IntRange(min=1), metavar="N", help="Default: all usable cores."
    ),
)


def chosen_tokenizer(
    default: "Tokenizer", pretokenized: bool, **switches: bool | None
) -> "Tokenizer":
    """The tokenizer that the options of `reads_text` describe."""
    given = {name: value for name, value in switches.items() if value is not None}
    if pretokenized and given.get("punctuation") is False:
        raise InputError("--pretokenized keeps every token; leave out --no-punctuation")
    if not pretokenized and "punctuation" in given:
        default = replace(default, split="words")
    return replace(default.pretokenized() if pretokenized else default, **given)  # type: ignore[arg-type]


def output_option(description: str, *, required: bool = False) -> _Decorator:
    path = click.Path(dir_okay=False, readable=False)
    return click.option("-o", "--output", type=path, required=required, help=description)


writes_table = _together(
    click.option(
        "--format", "format_", type=click.Choice(FORMATS, False), help="Default: a readable table."
    ),
    output_option("Write to this file, in the format of its extension."),
)


def check_output(output: str | None, *inputs: str) -> None:
    """Fail before the work, and never write over what is being read."""
    if output is None or output == "-":
        return
    if not Path(output).parent.is_dir():
        raise InputError(f"cannot write {output}: its folder does not exist; create it first")
    if Path(output).is_file() and any(
        Path(i).exists() and Path(i).samefile(output) for i in inputs
    ):
        raise InputError(f"{output} is also an input; choose another name for the output")


class Numbers(click.ParamType[tuple[int, ...]]):
    """Whole numbers with something between them, as in `1-3` or `0,0,1`."""

    name = "numbers"

    def __init__(self, pattern: str, example: str) -> None:
        self._pattern, self._example = pattern, example

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[int, ...]:
        if not re.fullmatch(self._pattern, value.strip()):
            self.fail(f"{value!r} is not of the form {self._example}.", param, ctx)
        return tuple(map(int, re.findall(r"\d+", value)))
