"""The options that say what to read and how to split it. Every command that reads text has them."""

import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ngramkit.cli.options import Command, check_output, uses_threads
from ngramkit.errors import InputError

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


def _choice(*choices: str) -> dict[str, Any]:
    return {"type": click.Choice(choices, case_sensitive=False)}


def _switch(flags: str, use: str) -> tuple[str, dict[str, Any]]:
    return flags, {"help": use, "default": None, "is_flag": True}


def _value(flag: str, metavar: str | None, use: str, **more: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"metavar": metavar, "help": use, **more}


# The argument of `read`, and its option
_READING = {
    "text": _value(
        "--text", "COLUMN", "The column of the text: a name or a number. Repeat to join several.",
        multiple=True,
    ),
    "label": _value("--label", "COLUMN", "The column of the labels; or file, or folder."),
    "header": _switch("--header/--no-header", "Whether a table has a row of column names."),
    "sheet": _value("--sheet", "NAME", "Of a workbook. Default: the largest."),
    "separator": _value("--separator", "MARK", "Between the cells of a CSV file."),
    "encoding": _value("--encoding", "NAME", "Needed unless it is UTF-8, UTF-16 or Windows-1252."),
    "format": _value(
        "--input-format", "FORMAT", f"Default: as the file shows. {', '.join(_INPUT_FORMATS)}.",
        **_choice(*_INPUT_FORMATS),
    ),
}  # fmt: skip

# The setting of `Tokenizer`, and its option
_TOKENIZING = {
    "lowercase": _switch("--lowercase/--keep-case", "Fold upper case (the default), or not."),
    "punctuation": _switch(
        "--punctuation/--no-punctuation",
        "Keep punctuation as tokens. By default language models do, and counts do not.",
    ),
    "symbols": _switch(
        "--symbols/--no-symbols",
        "Keep special characters such as $, % and emoji. Default: as punctuation.",
    ),
    "accents": _switch("--accents/--no-accents", "Keep accents (the default), or strip them."),
    "numbers": _value(
        "--numbers", None, "Default: keep. With words, 3 is three.",
        **_choice("keep", "drop", "words"),
    ),
    "stop_words": _value(
        "--stop-words", "LIST",
        "Remove these: a language such as en, a file, or words with commas. Can be repeated.",
        multiple=True,
    ),
    "stem": _switch("--stem/--no-stem", "Reduce words to their Snowball stems."),
    "stemmer": _value("--stemmer", None, "Stem with this.", **_choice("snowball", "porter")),
    "lemmas": _switch("--lemmas/--no-lemmas", "Reduce words to their dictionary forms."),
    "language": _value(
        "--language", "NAME", "Of stems, lemmas and numbers. Default: the stop words', or English."
    ),
    "unit": _value(
        "--unit", "UNIT",
        "words (the default), characters, letters (within words) or sentences.",
        **_choice("words", "characters", "letters", "sentences"),
    ),
    "split_sentences": _switch(
        "--sentences/--no-sentences",
        "Split texts into sentences (the default), or take each as one.",
    ),
    "split": _value(
        "--splitter", "NAME",
        "Split with a Python function such as jieba:lcut, or with a SentencePiece .model file.",
    ),
    "pretokenized": _switch(
        "--pretokenized", "Split at white space only, a sentence a line, and change nothing."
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
        settings = self.tokenizing | more
        if settings.pop("pretokenized", False):
            if settings.get("punctuation") is False:
                raise InputError("--pretokenized keeps every token; leave out --no-punctuation")
            default = default.pretokenized()
        elif "punctuation" in settings and default.split == "spaces":
            default = replace(default, split="words")
        if "stemmer" in settings:
            algorithm = settings.pop("stemmer")
            settings["stem"] = settings.get("stem", True) and algorithm
        if "split" in settings:
            settings["split"] = splitter(settings["split"])
            if default.split == "spaces":
                settings.setdefault("split_sentences", "lines")
        if "stop_words" in settings:
            lists = list(_stop_lists(settings["stop_words"], settings.get("split", default.split)))
            settings["stop_words"] = frozenset().union(*(one.stop_list for one in lists))
            if languages := [one.language for one in lists if one.language]:
                settings.setdefault("language", languages[0])
        return replace(default, **settings)


def _stop_lists(given: tuple[str, ...], split: Any) -> Iterator["Tokenizer"]:
    from ngramkit.text.tokenizer import Tokenizer

    for name in given:
        if Path(name).is_file() or ("," not in name and re.search(r"[./\\]", name)):
            yield Tokenizer(stop_words=Path(name), split=split)
        elif "," in name:
            yield Tokenizer(stop_words=name.split(","), split=split)
        else:
            try:
                yield Tokenizer(stop_words=name)
            except InputError:
                raise InputError(
                    f"--stop-words {name} is no file, nor a language with a stop list; "
                    f"for that one word, write '{name},'"
                ) from None


def splitter(name: str) -> Callable[[str], list[str]]:
    named = _sentencepiece(name) if name.lower().endswith(".model") else None
    if ":" in name and not named:
        sys.path.append("")  # for the user's own module
        try:
            named = pkgutil.resolve_name(name)
        except (AttributeError, ImportError, ValueError) as error:
            raise InputError(f"cannot load {name}: {error}; check that it is installed") from None
    if not callable(named):
        raise InputError(f"{name} is no function such as jieba:lcut, nor a SentencePiece model")

    @wraps(named)
    def split(sentence: str) -> list[str]:
        try:
            return named(sentence)
        except Exception as error:
            raise InputError(f"{name} failed on {sentence[:40]!r}: {error!r}") from error

    return split


def _sentencepiece(path: str) -> Callable[[str], list[str]] | None:
    try:
        from sentencepiece import SentencePieceProcessor
    except ImportError:
        raise InputError(f"{path} needs SentencePiece; run: pip install sentencepiece") from None
    with suppress(RuntimeError):
        processor = SentencePieceProcessor(model_proto=Path(path).read_bytes())
        pieces: Callable[[str], list[str]] = processor.encode_as_pieces
        return pieces
    return None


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
        titles = dict.fromkeys(_READING, "Reading") | dict.fromkeys(_TOKENIZING, "Tokens")
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Reading": [], "Tokens": []}
        for option in self.get_params(context):
            if isinstance(option, click.Option) and (record := option.get_help_record(context)):
                sections[titles.get(str(option.name), "Options")].append(record)
        for title, records in filter(lambda section: section[1], sections.items()):
            with formatter.section(title):
                formatter.write_dl(records)


def reads_text(command: Command) -> Command:
    """Add FILE... and these options, which the command gets as `source` and `threads`."""
    return _with_options(command, _READING | _TOKENIZING)


def reads_files(command: Command) -> Command:
    """`reads_text` without the tokenizer's options."""
    return _with_options(command, _READING)


def _with_options(command: Command, table: dict[str, tuple[str, dict[str, Any]]]) -> Command:
    @wraps(command)
    def with_source(files: tuple[str, ...], **options: Any) -> None:
        reading, tokenizing = (
            {name: value for name in own if (value := options.pop(name, None)) not in (None, ())}
            for own in (_READING, _TOKENIZING)
        )
        outputs = [options[name] for name in ("output", "plot") if options.get(name)]
        others = [
            options[name]
            for name in ("held_out", "vocabulary", "topics_file", "model")
            if options.get(name)
        ]
        for output in outputs:
            check_output(output, *files, *others, *tokenizing.get("stop_words", ()))
        if "-" in files and os.isatty(0):
            options["threads"] = 1  # Threads would wait for more lines before they answer one.
        if options["threads"]:
            os.environ.setdefault("POLARS_MAX_THREADS", str(options["threads"]))
        command(source=Source(files, outputs, reading, tokenizing), **options)

    decorated = uses_threads(with_source)
    for name, (flags, settings) in reversed(table.items()):
        decorated = click.option(flags, name, **settings)(decorated)
    return click.argument("files", nargs=-1, required=True, metavar="FILE...")(decorated)
