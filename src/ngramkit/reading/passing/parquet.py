"""Parquet, read and written by Arrow, which keeps every type and the file's metadata."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.columns import column_batches
from ngramkit.reading.passing.files import CorpusFiles
from ngramkit.reading.tables.frames import Frame, text_cells
from ngramkit.reading.tables.rows import joined_text
from ngramkit.runtime.arrays import F64, Flags

_BLOCK_BYTES, _ROW_GROUP_BYTES = 1 << 21, 1 << 25
_FEW_ROWS, _MOST_ROWS = 16, 1 << 13
_CODECS = ("SNAPPY", "GZIP", "BROTLI", "ZSTD", "LZ4")


class _Rows(NamedTuple):
    batch: Any
    text_names: list[str]


class PassingParquet(CorpusFiles):
    binary = True
    _schema: Any = None  # the first file's, and so are the options for writing
    _options: dict[str, Any]

    def blocks(self) -> Iterator[_Rows]:
        for source in self.sources:
            table = Frame.of_parquet(source)
            names = [table.names[at] for at in self._choose(table)]
            try:
                with _opened(source.as_file()) as file:
                    schema, index = _with_index_as_column(file.schema_arrow)
                    if self._schema is None:
                        self._schema, self._options = schema, _options_like(file)
                    if not schema.equals(self._schema):
                        raise InputError(f"{source.name} has other columns; filter it apart")
                    for batch in file.iter_batches(_rows_per_block(file), use_threads=False):
                        if index is not None:
                            own, index = index[: len(batch)], index[len(batch) :]
                            batch = batch.append_column(schema[-1], pa.array(own, pa.int64()))
                        yield _Rows(batch, names)
            except (pa.ArrowException, OSError) as error:
                raise source.damaged(error) from error

    def texts(self, block: _Rows) -> Iterable[Batch]:
        batch, names = block
        outer = [
            own
            for own in batch.schema.names
            if any(f"{one}.".startswith(f"{own}.") for one in names)
        ]
        frame = pl.DataFrame(batch.select(outer))
        by_name = dict(text_cells(frame.schema))
        cells = frame.select(by_name[name].alias(str(at)) for at, name in enumerate(names))
        return column_batches(cells.select(joined_text(range(len(names)))).to_series())

    def written(self, block: _Rows, kept: Flags, values: F64) -> list[Any]:
        batch = block.batch
        if self.field:
            batch = batch.append_column(self.field.name, pa.array(values, from_pandas=True))
        try:
            return [batch.filter(pa.array(kept))] if kept.any() else []
        except pa.ArrowNotImplementedError:  # for views of strings, say
            edges = np.flatnonzero(np.diff(kept, prepend=False, append=False)).tolist()
            return [batch[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]

    @contextmanager
    def writer(self, stream: BinaryIO) -> Iterator[Callable[[Any], object]]:
        """It opens late, since the schema is known only once a file has been opened."""
        waiting: list[Any] = []
        file, size = None, 0

        def write(batches: list[Any], least: int = _ROW_GROUP_BYTES) -> None:
            nonlocal file, size
            waiting.extend(batches)
            size += sum(batch.get_total_buffer_size() for batch in batches[:1])
            if size >= least:
                added = [pa.field(self.field.name, pa.float64())] if self.field else []
                schema = pa.schema([*self._schema, *added], self._schema.metadata)
                file = file or stack.enter_context(
                    pq.ParquetWriter(stream, schema, **self._options)
                )
                file.write_table(pa.Table.from_batches(waiting, schema))
                waiting.clear()
                size = 0

        with ExitStack() as stack:
            yield write
            if waiting or file is None:
                write([], 0)


def _opened(content: Any) -> Any:
    """Arrow reads Spark's INT96 times as nanoseconds, in which the year 9999 would wrap around."""

    def file_with(unit: str) -> Any:
        data = pa.BufferReader(content) if isinstance(content, bytes) else content
        streaming = {"buffer_size": _BLOCK_BYTES, "pre_buffer": False}
        return pq.ParquetFile(data, coerce_int96_timestamp_unit=unit, **streaming)

    coarse = file_with("us")
    times = [column.path for column in coarse.schema if column.physical_type == "INT96"]
    with file_with("ns") as fine:
        wanted = fine.schema_arrow
    try:
        for batch in coarse.iter_batches(columns=times) if times else ():
            batch.cast(pa.schema(map(wanted.field, batch.schema.names)))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return coarse
    coarse.close()
    return file_with("ns")


def _options_like(file: Any) -> dict[str, Any]:
    codec = file.metadata.row_group(0).column(0).compression if file.num_row_groups else ""
    return {
        "compression": codec if codec in _CODECS else "NONE",
        "use_deprecated_int96_timestamps": any(one.physical_type == "INT96" for one in file.schema),
    }


def _rows_per_block(file: Any) -> int:
    """The metadata counts a value that repeats only once, so some rows are measured too."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    row_size = sum(group.total_byte_size for group in groups) / max(file.metadata.num_rows, 1)
    if (first := next(file.iter_batches(_FEW_ROWS), None)) is not None:
        row_size = max(row_size, first.get_total_buffer_size() / len(first))
    return min(int(_BLOCK_BYTES / max(row_size, 1)), _MOST_ROWS) + 1


def _with_index_as_column(schema: Any) -> tuple[Any, range | None]:
    """pandas saves an index such as range(10, 20) as a note, which fewer rows would make void."""
    notes = schema.pandas_metadata or {}
    index = next((one for one in notes.get("index_columns", ()) if isinstance(one, dict)), None)
    if index is None or (index["name"], index["start"], index["step"]) == (None, 0, 1):
        return schema, None
    field = "__index_level_0__"
    types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
    notes["columns"].append({"name": index["name"], "field_name": field, **types})
    metadata = schema.metadata | {b"pandas": json.dumps(notes | {"index_columns": [field]})}
    numbers = range(index["start"], index["stop"], index["step"])
    return schema.append(pa.field(field, pa.int64())).with_metadata(metadata), numbers
