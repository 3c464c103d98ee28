"""Parquet."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.columns import column_batches
from ngramkit.reading.passing.files import BLOCK_BYTES, CorpusFiles
from ngramkit.reading.tables.frames import Frame, text_cells
from ngramkit.reading.tables.rows import joined_text
from ngramkit.runtime.arrays import F64, Flags

_ROW_GROUP_BYTES = 1 << 25


class PassingParquet(CorpusFiles):
    """Read and written by Arrow, which keeps every type and the file's metadata."""

    binary = True
    _schema: Any = None

    def blocks(self) -> Iterator[tuple[Any, list[str]]]:
        for source in self.sources:
            table = Frame.of_parquet(source)
            names, content = [table.names[at] for at in self._choose(table)], source.as_file()
            try:
                opened = pa.BufferReader(content) if isinstance(content, bytes) else content
                with pq.ParquetFile(opened, buffer_size=BLOCK_BYTES, pre_buffer=False) as file:
                    self._schema = self._schema or file.schema_arrow
                    if not file.schema_arrow.equals(self._schema):
                        raise InputError(
                            f"{source.name} differs in its columns; filter the files apart"
                        )
                    groups = map(file.metadata.row_group, range(file.num_row_groups))
                    size = sum(group.total_byte_size for group in groups)
                    rows = min(BLOCK_BYTES * file.metadata.num_rows // max(size, 1), 1 << 13) + 1
                    yield from (
                        (batch, names) for batch in file.iter_batches(rows, use_threads=False)
                    )
            except (pa.ArrowException, OSError) as error:
                raise source.damaged(error) from error

    def texts(self, block: tuple[Any, list[str]]) -> Iterable[Batch]:
        batch, names = block
        outer = [
            own
            for own in batch.schema.names
            if any(f"{name}.".startswith(f"{own}.") for name in names)
        ]
        frame = pl.DataFrame(batch.select(outer))
        by_name = dict(text_cells(frame.schema))
        cells = frame.select(by_name[name].alias(str(at)) for at, name in enumerate(names))
        return column_batches(cells.select(joined_text(range(len(names)))).to_series())

    def written(self, block: tuple[Any, list[str]], kept: Flags, values: F64) -> Any:
        batch = block[0]
        if self.field:
            batch = batch.append_column(self.field.name, pa.array(values, from_pandas=True))
        return batch if kept.all() else batch.filter(pa.array(kept))

    @contextmanager
    def writer(self, stream: BinaryIO) -> Iterator[Callable[[Any], object]]:
        waiting: list[Any] = []
        writers: list[Any] = []

        def flush() -> None:
            added = [pa.field(self.field.name, pa.float64())] if self.field else []
            schema = pa.schema([*self._schema, *added], self._schema.metadata)
            if not writers:
                writers.append(stack.enter_context(pq.ParquetWriter(stream, schema)))
            writers[0].write_table(pa.Table.from_batches(waiting, schema))
            waiting.clear()

        def write(batch: Any) -> None:
            waiting.extend([batch] * bool(len(batch)))
            if sum(one.get_total_buffer_size() for one in waiting) >= _ROW_GROUP_BYTES:
                flush()

        with ExitStack() as stack:
            yield write
            flush()
