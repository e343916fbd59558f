"""Reads theories and questions in either syntax."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

from ankyra.logic.collector import collector_paused
from ankyra.logic.datalog_parser import DatalogReader
from ankyra.logic.datalog_skimmer import skim
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.parser import parse_question, parse_theory
from ankyra.logic.problem import Premise, Theory, meaning_of
from ankyra.logic.program import Program
from ankyra.logic.syntax import Question, Syntax


class _Unparsed(Sequence[Premise]):
    """The premises of a text that is known to parse, and is parsed when one of them is first wanted."""

    def __init__(self, text: str, reader: DatalogReader) -> None:
        self._text, self._reader = text, reader

    @cached_property
    @collector_paused()
    def parsed(self) -> tuple[Premise, ...]:
        return self._reader.theory([(self._text, None)]).premises

    def __getitem__(self, index: Any) -> Any:
        return self.parsed[index]

    def __iter__(self) -> Iterator[Premise]:
        return iter(self.parsed)

    def __len__(self) -> int:
        return len(self.parsed)


class Reader:
    def __init__(self, syntax: str) -> None:
        if syntax not in ("ank", "datalog"):
            raise InputError(f'syntax must be "ank" or "datalog", not {syntax!r}')
        self.syntax: Syntax = "ank" if syntax == "ank" else "datalog"
        self._datalog = DatalogReader()
        self._skimmed: Sequence[Premise] = ()

    def program(self, text: str, logic: str) -> Program:
        """The first text, as facts and rules. Datalog gets its trees and places only when something asks for them."""
        if self.syntax == "datalog" and (contents := skim(require_string("theory", text))) is not None:
            self._skimmed = _Unparsed(text, self._datalog)
            return Program(self._skimmed, "datalog", meaning_of(logic), contents)
        return Program(self.theory([(text, None)]).premises, self.syntax, meaning_of(logic))

    def copy(self) -> "Reader":
        self._datalog_so_far()
        return deepcopy(self)

    def _datalog_so_far(self) -> DatalogReader:
        """How a name is read may depend on what came before, so that is parsed first."""
        len(self._skimmed)
        self._skimmed = ()
        return self._datalog

    @collector_paused()
    def theory(self, sources: Iterable[tuple[str, str | None]]) -> Theory:
        """One theory from (text, file name) pairs."""
        sources = [(require_string("theory", text), file) for text, file in sources]
        if self.syntax == "datalog":
            return self._datalog_so_far().theory(sources)
        parts = [parse_theory(text, file) for text, file in sources]
        return Theory(
            tuple(premise for part in parts for premise in part.premises),
            tuple(question for part in parts for question in part.questions),
        )

    def question(self, text: str) -> Question:
        try:
            return (self._datalog_so_far().question if self.syntax == "datalog" else parse_question)(
                require_string("question", text)
            )
        except TheoryError as error:
            raise TheoryError(f"in the question: {error.message}", error.place, error.hint) from None
