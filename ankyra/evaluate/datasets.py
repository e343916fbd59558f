"""From the text of a JSON or JSON Lines file to its problems. The records, and not the file's name, tell the format."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from ankyra.evaluate.examples import Example
from ankyra.evaluate.formats import format_of
from ankyra.logic.errors import InputError

_NEXT = re.compile(r"\S")


def read_examples(content: str, file: str) -> list[Example]:
    examples: list[Example] = []
    for number, (line, fields) in enumerate(_records(content, file), 1):
        place = f"{file}, line {line}" if line else f"{file}, record {number}"
        if (shape := format_of(fields)) is None:
            has = f"has {', '.join(fields):.200}" if isinstance(fields, dict) and fields else "has no fields"
            raise InputError(
                f'{place}: this is in no format that eval reads. It {has}; a problem of your own needs "text" '
                'or "theory", and "answer"'
            )
        try:
            examples += shape.model_validate(fields).examples(number)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{place}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    if not examples:
        raise InputError(f"{file} holds no problems")
    return examples


def _records(content: str, file: str) -> Iterator[tuple[int | None, Any]]:
    """Each record, with its line unless it is one of many in a single JSON value."""
    # A key such as 2.50 keeps its digits.
    decoder, start, end, line = json.JSONDecoder(parse_float=str), 0, 0, 1
    while found := _NEXT.search(content, end):
        line, start = line + content.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{file}:{error.lineno}:{error.colno}: this is not JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise InputError(f"{file}, line {line}: a number is too long, or the nesting too deep") from None
        if (members := _members(value)) is None:
            yield line, value
        else:
            yield from ((None, member) for member in members)


def _members(value: Any) -> list[Any] | None:
    """Records stand in a list, in a list under `examples`, or under names of their own."""
    if isinstance(value, dict) and not format_of(value):
        if value and all(map(format_of, value.values())):
            return list(value.values())
        value = value.get("examples")
    return value if isinstance(value, list) else None
