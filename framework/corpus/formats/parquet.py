"""Parquet files. They need the `parquet` extra."""

from collections.abc import Iterator

from tdtlab.corpus.files import check_expansion
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.records import Located, with_positions
from tdtlab.errors import InputError, how_to_install


class Parquet(Format):
    suffixes = (".parquet",)
    order = 1
    description = "Parquet"

    def records(self, file: InputFile) -> Iterator[Located]:
        path = file.path
        if path.suffix.lower() != ".parquet":
            raise InputError(f"{path} is Parquet inside an archive, which cannot be read in place. Unpack it")
        try:
            import pyarrow.parquet
        except ImportError:
            raise InputError(f"reading {path} needs pyarrow. {how_to_install('parquet')}") from None
        try:
            with pyarrow.parquet.ParquetFile(path) as table:
                groups = map(table.metadata.row_group, range(table.num_row_groups))
                check_expansion(path, sum(group.total_byte_size for group in groups), path.stat().st_size)
                rows = (row for batch in table.iter_batches(1024) for row in batch.to_pylist())
                yield from with_positions(path, "row", enumerate(rows, 1))
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"cannot read {path} as Parquet: {error}") from None
