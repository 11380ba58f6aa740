"""Parquet: the columns of a CSV file, with the numbers as they are stored."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from acquisition.formats.description import KEY
from acquisition.formats.export import columns
from acquisition.formats.export.excerpt import Excerpt
from resources.progress import Progress

_GROUP_CELLS = 1 << 22


def write_parquet(excerpt: Excerpt, path: Path, progress: Progress) -> None:
    about, parts = excerpt.description, excerpt.parts
    types = []
    for part in parts:
        types += [pa.float64(), *[pa.type_for_alias(part.stream.dtype)] * len(part.stream.channels)]
        types += [pa.string()] * bool(about.labels)
    fields = list(zip(columns.headings(parts, about.labels), types, strict=True))
    schema = pa.schema(fields, metadata={KEY: about.model_dump_json()})
    texts = [name for name, kind in fields if kind == pa.string()]
    with path.open("wb") as file, pq.ParquetWriter(file, schema, use_dictionary=texts) as writer:
        for batch in columns.batches(excerpt, parts, str, progress, _GROUP_CELLS):
            writer.write_batch(pa.record_batch(batch, schema))
