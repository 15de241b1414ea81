"""Parquet files. They need the `parquet` extra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tdtlab.corpus.files import check_expansion
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.records import Located, with_positions
from tdtlab.errors import InputError


class Parquet(Format):
    suffixes = (".parquet",)
    order = 1

    def records(self, file: InputFile) -> Iterator[Located]:
        return with_positions(file.path, "row", _rows(file.path))


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    if path.suffix.lower() != ".parquet":
        raise InputError(f"{path} is Parquet inside an archive, which cannot be read in place. Unpack it")
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f'reading {path} needs pyarrow. In a clone of tdtlab, run: pip install ".[parquet]"') from None
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_expansion(
                path,
                sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)),
                path.stat().st_size,
            )
            yield from enumerate((row for batch in file.iter_batches(1024) for row in batch.to_pylist()), 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from None
