"""Reads theories and questions in either syntax."""

from collections.abc import Iterable

from ankyra.logic.collector import collector_paused
from ankyra.logic.datalog_parser import DatalogReader
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.parser import parse_question, parse_theory
from ankyra.logic.problem import Theory
from ankyra.logic.syntax import Question, Syntax


class Reader:
    def __init__(self, syntax: str) -> None:
        if syntax not in ("ank", "datalog"):
            raise InputError(f'syntax must be "ank" or "datalog", not {syntax!r}')
        self.syntax: Syntax = "ank" if syntax == "ank" else "datalog"
        self._datalog = DatalogReader()

    @collector_paused()
    def theory(self, sources: Iterable[tuple[str, str | None]]) -> Theory:
        """One theory from (text, file name) pairs."""
        sources = [(require_string("theory", text), file) for text, file in sources]
        if self.syntax == "datalog":
            return self._datalog.theory(sources)
        parts = [parse_theory(text, file) for text, file in sources]
        return Theory(
            tuple(premise for part in parts for premise in part.premises),
            tuple(question for part in parts for question in part.questions),
        )

    def question(self, text: str) -> Question:
        try:
            return (self._datalog.question if self.syntax == "datalog" else parse_question)(
                require_string("question", text)
            )
        except TheoryError as error:
            raise TheoryError(f"in the question: {error.message}", error.place, error.hint) from None
