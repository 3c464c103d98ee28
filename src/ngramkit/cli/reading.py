"""The options that say what to read. Every command that reads text has them."""

import os
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import Command, check_output, choice, switch, uses_threads, valued
from ngramkit.cli.tokenizing import TOKENIZING, splitter, tokenizer_with

if TYPE_CHECKING:
    from ngramkit.reading.documents import Documents
    from ngramkit.text.tokenizer import Tokenizer

_INPUT_FORMATS = (
    "csv",
    "tsv",
    "excel",
    "json",
    "jsonl",
    "parquet",
    "fasttext",
    "html",
    "lines",
    "document",
)


# The argument of `read`, and its option
_READING = {
    "text": valued(
        "--text", "COLUMN", "The column of the text: a name or a number. Repeat to join several.",
        multiple=True,
    ),
    "label": valued("--label", "COLUMN", "The column of the labels; or file, or folder."),
    "header": switch("--header/--no-header", "Whether a table has a row of column names."),
    "sheet": valued("--sheet", "NAME", "Of a workbook. Default: the largest."),
    "separator": valued("--separator", "MARK", "Between the cells of a CSV file."),
    "encoding": valued("--encoding", "NAME", "Needed unless it is UTF-8, UTF-16 or Windows-1252."),
    "format": valued(
        "--input-format", "FORMAT", f"Default: as the file shows. {', '.join(_INPUT_FORMATS)}.",
        **choice(*_INPUT_FORMATS),
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Source:
    """The files that a command was given, and its options for reading and splitting them."""

    files: tuple[str, ...]
    outputs: list[str]
    reading: dict[str, Any]
    tokenizing: dict[str, Any]

    def read(self, **more: Any) -> "Documents":
        from ngramkit.reading.documents import read

        documents = read(*self.files, **self.reading | more)
        for output in self.outputs:
            check_output(output, *documents.paths)
        return documents

    def read_also(self, *paths: str, **more: Any) -> "Documents":
        """Other files of the same kind."""
        return replace(self, files=paths).read(**more)

    def tokenizer(self, default: "Tokenizer", **more: Any) -> "Tokenizer":
        return tokenizer_with(default, self.tokenizing | more)

    def load(self, path: str) -> Any:
        """A saved object, with its splitter if that was named."""
        import ngramkit as nk

        own = self.tokenizing.get("split")
        return nk.load(path, tokenizer=own and nk.Tokenizer(split=splitter(own)))


class TextCommand(click.Command):
    """Shows its many options in sections, and reads `--sum A B` or `--ray FILE` as meant."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for argument in arguments:
            if not argument.startswith("-") and not os.path.lexists(argument):
                if spelled_out[-2:-1] == ["--sum"]:
                    spelled_out.append("--sum")
                elif spelled_out[-1:] == ["--stem"] and argument in ("porter", "snowball"):
                    spelled_out.append("--stemmer")
            elif spelled_out[-1:] == ["--ray"] and (argument == "-" or os.path.lexists(argument)):
                spelled_out.append("local")
            spelled_out.append(argument)
        return super().parse_args(context, spelled_out)

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        titles = dict.fromkeys(_READING, "Reading") | dict.fromkeys(TOKENIZING, "Tokens")
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Reading": [], "Tokens": []}
        for option in self.get_params(context):
            if isinstance(option, click.Option) and (record := option.get_help_record(context)):
                sections[titles.get(str(option.name), "Options")].append(record)
        for title, records in filter(lambda section: section[1], sections.items()):
            with formatter.section(title):
                formatter.write_dl(records)


def reads_text(command: Command) -> Command:
    """Add FILE... and these options, which the command gets as `source` and `threads`."""
    return _with_options(command, _READING | TOKENIZING)


def reads_files(command: Command) -> Command:
    """`reads_text` without the tokenizer's options."""
    return _with_options(command, _READING)


def _with_options(command: Command, table: dict[str, tuple[str, dict[str, Any]]]) -> Command:
    @wraps(command)
    def with_source(files: tuple[str, ...], **options: Any) -> None:
        reading, tokenizing = (
            {name: value for name in own if (value := options.pop(name, None)) not in (None, ())}
            for own in (_READING, TOKENIZING)
        )
        outputs = [options[name] for name in ("output", "plot") if options.get(name)]
        others = [
            options[name]
            for name in ("held_out", "vocabulary", "topics_file", "model")
            if options.get(name)
        ]
        others += [*tokenizing.get("stop_words", ()), tokenizing.get("split", "")]
        for output in outputs:
            check_output(output, *files, *others)
        if "-" in files and os.isatty(0):
            options["threads"] = 1  # Threads would wait for more lines before they answer one.
        if options["threads"]:
            os.environ.setdefault("POLARS_MAX_THREADS", str(options["threads"]))
        command(source=Source(files, outputs, reading, tokenizing), **options)

    decorated = uses_threads(with_source)
    for name, (flags, settings) in reversed(table.items()):
        decorated = click.option(flags, name, **settings)(decorated)
    return click.argument("files", nargs=-1, required=True, metavar="FILE...")(decorated)
