"""From the lines of a file, or from mappings, to problems. A line that cannot be used gives a fault."""

import io
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import orjson

from ankyra.logic.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | io.BufferedIOBase | Iterable[Mapping[str, Any]]

MAX_LINE_LENGTH = 50_000_000
NO_ID = b"null"
# Nothing else is read from a line, so none can name a model, an address or a file.
_FIELDS = {"text": ("text", "question", "logic"), "theory": ("theory", "query", "syntax", "logic")}
_MEANT = {"text": ("query", "question"), "theory": ("question", "query")}


class Problem(NamedTuple):
    """`id` and `fields` are JSON, in one spelling whatever the line's."""

    number: int
    id: bytes = NO_ID
    fields: bytes = b""
    fault: str | None = None
    has_text: bool = False

    def error_line(self, message: str) -> bytes:
        said = orjson.dumps(message.encode(errors="backslashreplace").decode())
        return b'{"id":%b,"line":%d,"error":%b}\n' % (self.id, self.number, said)

    def result_line(self, result: str) -> bytes:
        return b'{"id":%b,%b\n' % (self.id, result[1:].encode())


def read_problems(source: Source) -> Iterator[Problem]:
    if isinstance(source, str | os.PathLike | io.BufferedIOBase):
        return _from_file(source)
    if isinstance(source, Mapping | bytes | io.TextIOBase) or not isinstance(source, Iterable):
        raise InputError(f"the problems must be a path, or an iterable of dicts, not {type(source).__name__}")
    return (_from_record(number, record) for number, record in enumerate(source, 1))


def _from_file(source: Any) -> Iterator[Problem]:
    is_open = isinstance(source, io.BufferedIOBase)
    name = getattr(source, "name", "the input") if is_open else source
    try:
        with ExitStack() as stack:
            file = io.BufferedReader(source if is_open else stack.enter_context(open(source, "rb")))
            stack.callback(file.detach)
            encoding = json.detect_encoding(file.peek(4)[:4])
            text = io.TextIOWrapper(file, encoding, "surrogateescape")
            stack.callback(text.detach)
            yield from _from_lines(text, name)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read {name}: it is damaged {encoding.upper()} text; save it as UTF-8") from None


def _from_lines(text: io.TextIOWrapper, name: object) -> Iterator[Problem]:
    is_first = True
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
        if len(line) > MAX_LINE_LENGTH and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
            yield Problem(number, fault=f"the line is longer than {MAX_LINE_LENGTH:,} characters")
        # Files joined end to end keep their byte order marks.
        elif content := line.lstrip("\ufeff").strip():
            if is_first and content in ("[", "{", "[{"):
                raise InputError(f"{name} is JSON spread over lines; write each problem as one object on one line")
            is_first = False
            yield _from_line(number, line.lstrip("\ufeff").rstrip())


def _from_line(number: int, line: str) -> Problem:
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        return Problem(number, fault=f"this is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
    except (ValueError, RecursionError):
        return Problem(number, fault="a number is too long, or the nesting too deep")
    return _from_record(number, record)


class _Repeated:
    """The value of a field that an object has twice."""


def _as_record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        record |= {name: _Repeated for name, times in Counter(name for name, _ in pairs).items() if times > 1}
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_as_record, strict=False)


def _from_record(number: int, record: object) -> Problem:
    identity = NO_ID
    try:
        if not isinstance(record, Mapping):
            raise InputError('a problem must be a JSON object, such as {"id": 1, "text": "..."}')
        identity = _id(_value(record, "id"))
        fields = _fields(record)
        return Problem(number, identity, orjson.dumps(fields), has_text="text" in fields)
    except InputError as error:
        return Problem(number, identity, fault=str(error))
    except orjson.JSONEncodeError:
        return Problem(number, identity, fault="the line is not UTF-8 text; save the file as UTF-8")


def _value(record: Mapping[str, Any], name: str) -> Any:
    """Tables have a null, a NaN or an empty string where a row has no value."""
    if (value := record.get(name)) is _Repeated:
        raise InputError(f'"{name}" is given twice')
    return None if isinstance(value, str | float) and (value == "" or value != value) else value


def _id(value: Any) -> bytes:
    if value is None:
        raise InputError('the problem has no "id"')
    # Tables give ids as numpy's integers, or as floats.
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    if is_whole or (isinstance(value, Integral) and not isinstance(value, bool)):
        value = int(value)
    if not (isinstance(value, str) or (type(value) is int and abs(value) < 2**63)):
        raise InputError('"id" must be a string, or a whole number of at most 18 digits')
    return orjson.dumps(value)


def _fields(record: Mapping[str, Any]) -> dict[str, str]:
    kinds = [kind for kind in _FIELDS if _value(record, kind) is not None]
    if len(kinds) != 1:
        raise InputError(f'a problem has either "text" or "theory", and this has {"both" if kinds else "neither"}')
    wrong, right = _MEANT[kind := kinds[0]]
    fields = {name: value for name in _FIELDS[kind] if (value := _value(record, name)) is not None}
    if right not in fields and _value(record, wrong) is not None:
        raise InputError(f'a "{kind}" goes with a "{right}", not a "{wrong}"')
    for name, value in fields.items():
        if not isinstance(value, str):
            raise InputError(f'"{name}" must be a string')
    # TPTP can include other files.
    if fields.get("syntax", "ank") not in ("ank", "datalog"):
        raise InputError('"syntax" must be "ank" or "datalog"')
    return fields
