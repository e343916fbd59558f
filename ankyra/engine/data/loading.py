"""Turns a caller's rows, or a file, into a batch. If any row is refused, there is no batch."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from ankyra.engine.data.batch import Batch
from ankyra.engine.data.columns import encode_items, is_bulk
from ankyra.engine.data.formats import PARQUET, format_of, positions_of, require_arity
from ankyra.engine.data.values import NoValueError
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.errors import InputError
from ankyra.logic.syntax import Syntax


def encode_rows(rows: Any, arities: Collection[int], symbols: Symbols) -> Batch:
    """`arities` are the numbers of columns that the theory allows."""
    if type(rows) is not list:
        if any(_is_frame(rows, library) for library in ("pandas", "polars")):
            return _from_frame(rows.to_frame() if hasattr(type(rows), "to_frame") else rows, arities, symbols)
        if hasattr(rows, "dtype") and hasattr(rows, "__array__"):
            return _from_array(rows, arities, symbols)
        if hasattr(rows, "__arrow_c_stream__") or hasattr(rows, "__arrow_c_array__"):
            return _from_arrow(rows, arities, symbols)
        if isinstance(rows, str | bytes | os.PathLike | Mapping) or not isinstance(rows, Iterable):
            hint = "; `load` reads a file" if isinstance(rows, str | os.PathLike) else ""
            raise InputError(f"rows are tuples, a 2-D array or a table, not {type(rows).__name__}{hint}")
    return _from_tuples(list(rows), arities, symbols)


def encode_file(
    path: str | os.PathLike[str],
    arities: Collection[int],
    symbols: Symbols,
    syntax: Syntax,
    columns: Sequence[str] | None = None,
) -> Batch:
    """`columns` picks some of the file's by name, in the relation's order."""
    form = format_of(path)
    try:
        if form is PARQUET:
            return _from_parquet(Path(path), arities, symbols, columns)
        from ankyra.engine.data.delimited import encode_text

        return encode_text(Path(path), form, arities, symbols, syntax, columns)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeError:
        raise InputError(f"{path} is not text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _by_columns(
    names: Sequence[object], size: int, arities: Collection[int], symbols: Symbols, encode: Callable[[int], Any]
) -> Batch:
    """A column's name is None if it has only a position."""
    require_arity("the rows have", len(names), arities)
    columns = []
    for position, name in enumerate(names):
        try:
            columns.append(encode(position))
        except NoValueError as error:
            named = f" ({name:.60})" if isinstance(name, str) else ""
            raise InputError(f"row {error.row + 1}, column {position + 1}{named}: {error}") from None
    return Batch(symbols, len(names), size, columns)


def _from_tuples(rows: list[Any], arities: Collection[int], symbols: Symbols) -> Batch:
    if not rows:
        return Batch.empty(symbols, arities)
    if getattr(rows[0], "ndim", None) == 1:
        rows = [tuple(row) if getattr(row, "ndim", None) == 1 else row for row in rows]
    names = [None] * (len(rows[0]) if isinstance(rows[0], tuple | list) else 0)
    encode: Callable[[list[Any], Symbols], Any] = encode_items
    if is_bulk(len(rows) * len(names)):
        from ankyra.engine.data.bulk import are_tuples, encode_objects

        if are_tuples(rows, len(names)):
            return _by_columns(names, len(rows), arities, symbols, lambda at: encode_objects(rows, symbols, at))
        encode = encode_objects
    _check_shape(rows)
    return _by_columns(names, len(rows), arities, symbols, lambda at: encode([*map(itemgetter(at), rows)], symbols))


def _check_shape(rows: list[Any]) -> None:
    if not all(issubclass(kind, tuple | list) for kind in set(map(type, rows))):
        number, row = next((n, row) for n, row in enumerate(rows, 1) if not isinstance(row, tuple | list))
        raise InputError(f"row {number} is {row!r:.60}, not a tuple; a row of one value is written (value,)")
    if len(set(map(len, rows))) > 1:
        number, row = next((n, row) for n, row in enumerate(rows, 1) if len(row) != len(rows[0]))
        raise InputError(f"row {number} has {len(row)} values, and row 1 has {len(rows[0])}")


def _from_array(array: Any, arities: Collection[int], symbols: Symbols) -> Batch:
    import numpy as np

    from ankyra.engine.data.arrays import encode_array

    array = array if hasattr(array, "mask") else np.asarray(array)
    if array.ndim in (1, 2) and not len(array):
        return Batch.empty(symbols, arities)
    if array.ndim == 1 and (fields := array.dtype.names):
        return _by_columns(fields, len(array), arities, symbols, lambda at: encode_array(array[fields[at]], symbols))
    if array.ndim != 2 and not (array.ndim == 1 and 1 in arities):
        raise InputError(f"an array of rows has 2 dimensions, and this one has {array.ndim}")
    array = array[:, None] if array.ndim == 1 else array
    return _by_columns(
        [None] * array.shape[1],
        len(array),
        arities,
        symbols,
        lambda at: encode_array(array[:, at], symbols),
    )


def _is_frame(rows: object, library: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(rows, module.DataFrame | module.Series)


def _from_frame(frame: Any, arities: Collection[int], symbols: Symbols) -> Batch:
    from ankyra.engine.data.arrays import encode_pandas, encode_polars

    def encode(at: int) -> Any:
        if _is_frame(frame, "pandas"):
            return encode_pandas(frame.iloc[:, at], symbols)
        return encode_polars(frame.to_series(at), symbols)

    if frame.shape == (0, 0):
        return Batch.empty(symbols, arities)
    return _by_columns(frame.columns, len(frame), arities, symbols, encode)


def _from_arrow(source: Any, arities: Collection[int], symbols: Symbols) -> Batch:
    import pyarrow as pa

    from ankyra.engine.data.arrays import AS_CELLS, encode_arrow

    if isinstance(source, pa.Table):
        table = source
    elif hasattr(source, "schema") or hasattr(source, "columns"):
        table = pa.RecordBatchReader.from_stream(source).read_all()
    else:
        column = pa.chunked_array(source if hasattr(source, "__arrow_c_stream__") else [source])
        table = pa.Table.from_arrays([column], ["value"])
    # pandas stores a filtered frame's row numbers, which are no part of its rows.
    table = table.select([at for at, name in enumerate(table.column_names) if not name.startswith("__index_level_")])

    def encode(at: int) -> Any:
        return encode_arrow(table.column(at), symbols, table.field(at).metadata == AS_CELLS)

    return _by_columns(table.column_names, len(table), arities, symbols, encode)


def _from_parquet(path: Path, arities: Collection[int], symbols: Symbols, wanted: Sequence[str] | None) -> Batch:
    import pyarrow as pa
    from pyarrow import parquet

    with path.open("rb") as file:
        try:
            source = parquet.ParquetFile(file)
            names = source.schema_arrow.names
            chosen = None if wanted is None else [names[at] for at in positions_of(wanted, names, arities)]
            table = source.read(chosen).select(chosen) if chosen else source.read()
            table.validate(full=True)
        except pa.ArrowException as error:
            raise InputError(f"this is not a whole Parquet file: {error}") from None
    return _from_arrow(table, arities, symbols)
