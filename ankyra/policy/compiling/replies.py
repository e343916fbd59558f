"""What a model may reply while it compiles."""

from typing import Literal

from pydantic import Field

from ankyra.llm.replies import MAX_STATEMENTS, Part


class Proposed(Part):
    statement: str
    cites: tuple[int, ...] = ()
    replaces: str | None = None


class Skipped(Part):
    sentences: tuple[int, ...]
    reason: str = Field(min_length=1)


class Ranked(Part):
    rule: str
    overrides: tuple[str, ...]


class Insisted(Part):
    id: str
    reason: str = Field(min_length=1)


class Translation(Part):
    statements: tuple[Proposed, ...] = Field((), max_length=MAX_STATEMENTS)
    skips: tuple[Skipped, ...] = Field((), max_length=MAX_STATEMENTS)
    rankings: tuple[Ranked, ...] = ()
    withdrawn: tuple[str, ...] = ()
    insist: tuple[Insisted, ...] = ()


class Verdict(Part):
    id: str
    verdict: Literal["same", "differs"]
    difference: str = ""


class Overlooked(Part):
    sentence: int
    reason: str = Field(min_length=1)


class Review(Part):
    verdicts: tuple[Verdict, ...]
    overlooked: tuple[Overlooked, ...] = ()
