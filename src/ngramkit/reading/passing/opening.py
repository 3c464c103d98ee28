"""Which format some files have."""

from collections.abc import Iterable
from pathlib import Path

from ngramkit.errors import InputError
from ngramkit.reading.folders import NOTES, folder_entries
from ngramkit.reading.formats import format_of, is_unnamed_table, named_format, no_columns
from ngramkit.reading.parts import Request
from ngramkit.reading.passing.files import CorpusFiles, Field
from ngramkit.reading.passing.lines import LinesAsRecords, PassingLines, PassingRecords
from ngramkit.reading.sources import Pipe, Source, source_at
from ngramkit.resources.job import Job

_ENDINGS = {
    "lines": "a .txt or .jsonl file",
    "jsonl": "a .jsonl file",
    "parquet": "a .parquet file",
}


def open_corpus(
    names: Iterable[str],
    request: Request,
    field: Field | None,
    to: str | None,
    twice: bool,
    job: Job,
) -> CorpusFiles:
    """To be written in the format `to`, or their own; `twice` if they are read a second time."""
    sources = [source for name in names for source in _sources(name)]
    formats = {_format(source, request): source.name for source in sources if source.head()}
    if len(formats) > 1:
        first, second, *_ = formats.values()
        raise InputError(f"{first} and {second} differ in format; filter them apart")
    own = next(iter(formats), "jsonl" if to == "jsonl" or request.text else "lines")
    if to not in (None, own) and (own, to) != ("lines", "jsonl"):
        raise InputError(
            f"documents keep their format, so that no field changes; write {_ENDINGS[own]}"
        )
    if own == "lines" and request.names_columns:
        raise no_columns(sources[0].name)
    if twice or own == "parquet":
        sources = [
            one.repeatable(job.scratch.folder.parent) if isinstance(one, Pipe) else one
            for one in sources
        ]
    sources = [one for one in sources if one.head()]
    if own == "parquet":
        from ngramkit.reading.passing.parquet import PassingParquet

        return PassingParquet(sources, request, field)
    kind = PassingRecords if own == "jsonl" else LinesAsRecords if to == "jsonl" else PassingLines
    return kind(sources, request, field)


def _sources(name: str) -> list[Source]:
    if not Path(name).is_dir():
        return [source_at(name)]
    files = [(path.name, file) for path, file in folder_entries(name)]
    # Beside data there may be a README, or Spark's _SUCCESS.
    return [
        file
        for name, file in files
        if named_format(name) in _ENDINGS or not (NOTES.fullmatch(name) or name.startswith("_"))
    ]


def _format(source: Source, request: Request) -> str:
    found = request.format or format_of(source, request)
    if found == "fasttext":
        return "lines"
    if found is None and is_unnamed_table(source, request):
        found = "csv"
    if found in ("json", "jsonl"):  # Each is often given the other's name.
        found = "json" if source.head().lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"[" else "jsonl"
    if (found or "lines") not in _ENDINGS:
        raise InputError(
            f"{source.name} is {found}, not JSON Lines, Parquet or lines of text; "
            "convert it, or pass --input-format lines"
        )
    return found or "lines"
