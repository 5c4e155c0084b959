"""Reading .parquet. A row is read as a JSON object is."""

from collections.abc import Iterator
from typing import BinaryIO

from zhailu.extras import require_extra
from zhailu.files.columns import Columns
from zhailu.files.json_records import item_record
from zhailu.results import Record

_ROWS_AT_ONCE = 1000
_LIKE_JSON = (str, int, float, dict, list, type(None))


def read_parquet(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    require_extra("cluster")
    from pyarrow.parquet import ParquetFile

    rows = (row for batch in ParquetFile(stream).iter_batches(_ROWS_AT_ONCE) for row in batch.to_pylist())
    for number, row in enumerate(rows, 1):
        item = {key: v if isinstance(v, _LIKE_JSON) else str(v) for key, v in row.items() if not isinstance(v, bytes)}
        yield item_record(item, f"{name}#{number}", f"{name}, row {number}", columns)
