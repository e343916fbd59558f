"""Finds the tables in whatever a caller gives: files, records or frames."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from ankyra.logic.errors import InputError
from ankyra.logic.files import read_text
from ankyra.policy.tables.grids import HEADER_WITHIN, header_among, of_plain_text, of_rows
from ankyra.policy.tables.headings import Inputs
from ankyra.policy.tables.sheets import Bad, Sheet, of_frame, of_records

_SPREADSHEET_EPOCH = date(1899, 12, 30)
LENGTH_WORTH_ARROW = 1 << 20
_LONGEST_CELL = 2**31 - 1


def sheets_of(source: object, inputs: Inputs, name: str = "") -> Iterator[Sheet]:
    label = name or "the cases"
    if isinstance(source, str | os.PathLike):
        for sheet in _of_file(Path(source), inputs):
            sheet.name = sheet.name if sheet.is_spare else name or sheet.name
            sheet.file = Path(source).absolute()
            yield sheet
    elif _is_frame(source):
        yield of_frame(name, label, source)
    elif isinstance(source, Mapping):
        yield from _of_object(source, inputs, name, label, lambda key, table: sheets_of(table, inputs, key))
    elif not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(f"cases are a file, a list of dicts or a data frame, not {type(source).__name__}")
    elif (items := list(source)) and all(isinstance(each, str | os.PathLike) or _is_frame(each) for each in items):
        yield from (sheet for each in items for sheet in sheets_of(each, inputs, name))
    else:
        yield of_records(name, label, items)


def _is_frame(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns")


def _of_object(content: Mapping[Any, Any], inputs: Inputs, name: str, source: str, read: Any) -> Iterator[Sheet]:
    """It is one case, or cases by their ids, or tables by their names."""
    values, others = content.values(), [key for key in content if not inputs.heading(str(key))]
    if len(others) == len(content) > 0 and all(isinstance(each, Mapping | Bad) for each in values):
        records = [{"case": key, **(each if isinstance(each, Mapping) else {})} for key, each in content.items()]
        sheet = of_records(name, source, records)
        sheet.faults = {row: each.cause for row, each in enumerate(values) if isinstance(each, Bad)}
        yield sheet
        return
    tables = {str(key): each for key, each in content.items() if _is_table(each)}
    is_case = any(key not in others and str(key) not in tables and not inputs.listed(str(key)) for key in content)
    if is_case or tables.keys().isdisjoint(others):
        yield of_records(name, source, [content])
        return
    for key in content:
        if str(key) in tables or (inputs.listed(str(key)) and content[key] == []):
            yield from read(str(key), content[key])
        elif isinstance(content[key], Bad):
            raise InputError(f"{source}, {key:.60}: {content[key].cause}")
        elif key not in others:
            raise InputError(f"{source}: {key} must be a table, with a `case` column")


def _is_table(content: object) -> bool:
    if isinstance(content, list):
        return any(isinstance(each, Mapping) for each in content)
    return _is_frame(content) or isinstance(content, os.PathLike)


def _of_file(path: Path, inputs: Inputs) -> Iterable[Sheet]:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return [_of_delimited(path, inputs)]
    if suffix in (".xlsx", ".xlsm"):
        from ankyra.policy.tables.workbooks import read_workbook

        return read_workbook(path, inputs)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _of_json(path, inputs)
    raise InputError(f"{path}: the name of a file of cases ends in .csv, .tsv, .xlsx, .json or .jsonl")


def _of_delimited(path: Path, inputs: Inputs) -> Sheet:
    """The delimiter is the one that parts some line into the most headings."""
    text = read_text(path)
    csv.field_size_limit(_LONGEST_CELL)
    top = list(islice(StringIO(text[: 1 << 18], newline=""), HEADER_WITHIN))
    splits = {
        mark: [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in top] for mark in ",;\t|"
    }
    mark = max(splits, key=lambda each: header_among(splits[each], inputs))
    is_plain = len(text) >= LENGTH_WORTH_ARROW and '"' not in text
    sheet = of_plain_text(path.stem, str(path), text, mark, inputs) if is_plain else None
    sheet = sheet or of_rows(path.stem, str(path), *_rows(text, mark, path), inputs, is_ragged=False)
    sheet.has_points, sheet.epoch = mark != ";", _SPREADSHEET_EPOCH
    return sheet


def _rows(text: str, mark: str, path: Path) -> tuple[list[list[str]], Sequence[int]]:
    """The rows, and the line on which each begins."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=mark, skipinitialspace=True, strict=True)
    rows, lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        hint = 'a quoted cell must end with its quote, and a quote inside it is written ""'
        raise InputError(f"{path}, line {lines[-1]}: {error}; {hint}") from None
    return rows, lines[:-1]


def _of_json(path: Path, inputs: Inputs) -> Iterable[Sheet]:
    text, source = read_text(path), str(path)
    lines = {number: line for number, line in enumerate(re.split("\r\n?|\n", text), 1) if line.strip()}
    content = _parsed(text, "line {}, column {}")
    if isinstance(content, Bad) and (
        path.suffix.lower() != ".json" or isinstance(_parsed(next(iter(lines.values()), "")), dict)
    ):
        sheet = of_records(path.stem, source, map(_parsed, lines.values()), "JSON line")
        sheet.lines = list(lines)
        return [sheet]
    if isinstance(content, Bad):
        raise InputError(f"{source}: {content.cause}")
    if isinstance(content, dict):
        return _of_object(
            content, inputs, path.stem, source, lambda key, rows: [of_records(key, f"{source}, {key}", rows)]
        )
    return [of_records(path.stem, source, content if isinstance(content, list) else [content])]


def _parsed(text: str, place: str = "column {1}") -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        return Bad(f"this is not JSON: {error.msg}, at {place.format(error.lineno, error.colno)}")
    except (ArithmeticError, RecursionError, ValueError):
        return Bad("this JSON is nested too deeply, or has too long a number")


def _object(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two values for a key."""
    if len(found := dict(pairs)) < len(pairs):
        found.update(
            {key: Bad("it is given twice, with different values") for key, value in pairs if found[key] != value}
        )
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=Decimal)
