"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator

from lsi.readers.records.rows import checked, documents
from lsi.readers.source import Item, Source, Unavailable

BATCH_ROWS = 1024


def read(source: Source) -> Iterator[Item]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise Unavailable("Parquet needs an extra: pip install 'lsi-search[parquet]'") from None

    with ParquetFile(source.stream) as file:
        batches = file.iter_batches(BATCH_ROWS, use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        yield from documents((checked(*row) for row in enumerate(records, 1)), source)
