"""What a model may reply, and finding it among the fences and prose that models write around it."""

import json
import re
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

MAX_STATEMENTS = 2000
_MAX_CANDIDATES = 100
_MAX_FAULTS_SHOWN = 5
_OBJECT_START = re.compile(
    r"""\{\s*["'](statements|skips|set_aside|query|presupposed|withdrawn|insist|verdicts|narration)["']|\{\s*\""""
)
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


class ReplyError(Exception):
    """A reply that cannot be used. The message is written for the model to act on."""


class Part(BaseModel):
    """Fields that are not asked for, such as a model's own answer, are dropped."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, str_max_length=50_000)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        return {name: value for name, value in fields.items() if value is not None} if type(fields) is dict else fields


class Claim(Part):
    """One or more statements, parted by full stops, that rest on one quote. Without a quote, they are hypotheses."""

    formula: str
    quote: str = ""
    replaces: int | None = None


class Aside(Part):
    sentence: str
    reason: str = Field(min_length=1)


class Extraction(Part):
    statements: tuple[Claim, ...] = Field(max_length=MAX_STATEMENTS)
    set_aside: tuple[Aside, ...] = Field((), max_length=MAX_STATEMENTS)
    query: str
    presupposed: tuple[str, ...] = ()


class Revision(Part):
    statements: tuple[Claim, ...] = Field((), max_length=MAX_STATEMENTS)
    set_aside: tuple[Aside, ...] = Field((), max_length=MAX_STATEMENTS)
    withdrawn: tuple[int, ...] = ()
    insist: tuple[int, ...] = ()
    query: str = ""


class Verdict(Part):
    id: int
    verdict: Literal["same", "differs"]
    difference: str = ""


class Overlooked(Part):
    quote: str
    reason: str = Field(min_length=1)


class Look(Part):
    verdicts: tuple[Verdict, ...]
    overlooked: tuple[Overlooked, ...] = ()


class Narration(Part):
    narration: str = Field(min_length=1)


Reply = TypeVar("Reply", bound=Part)


def parse_reply(text: str, shape: type[Reply]) -> Reply:
    objects = [found for found in _json_objects(_THINKING.sub("", text)) if found.keys() & shape.model_fields]
    if not objects:
        raise ReplyError(f'the reply holds no JSON object with "{next(iter(shape.model_fields))}"')
    if any(other != objects[0] for other in objects):
        raise ReplyError("the reply holds several different JSON objects; send exactly one")
    try:
        return shape.model_validate(objects[0])
    except ValidationError as error:
        faults = error.errors()[:_MAX_FAULTS_SHOWN]
        raise ReplyError("; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in faults)) from None


def _json_objects(text: str) -> list[dict[str, Any]]:
    """The outermost objects. A broken one with our fields is an error, lest a draft before it be taken instead."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
    objects: list[dict[str, Any]] = []
    position = 0
    for _ in range(_MAX_CANDIDATES):
        start = _OBJECT_START.search(text, position)
        if start is None:
            return objects
        try:
            found, position = decoder.raw_decode(text, start.start())
            objects.append(found)
        except (ValueError, RecursionError) as error:
            if start[1]:
                raise ReplyError(f"the JSON is malformed: {error}") from None
            position = start.end()
    raise ReplyError("the reply holds many JSON objects; send exactly one")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object has the same key twice")
    return fields
