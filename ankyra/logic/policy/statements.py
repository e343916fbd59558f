"""A policy's statements as they were written, and how they stand to its document."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.citations import Document
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.syntax import Citation, Declared, Provision, Skip, SourceFile, Written
from ankyra.logic.problem import Quote

_STALE_SHOWN = 20


class Statements:
    """Each is known by its position."""

    def __init__(self, written: Sequence[Written], document: str | None) -> None:
        self.written = tuple(written)
        self.statements = tuple(each.statement for each in written)
        self.document = None if document is None else Document(document)

    @property
    def text(self) -> str | None:
        return None if self.document is None else self.document.text

    @cached_property
    def shown(self) -> tuple[str, ...]:
        return tuple(map(show_statement, self.statements))

    def name_of(self, index: int) -> str:
        statement = self.statements[index]
        return f"rule {statement.name}" if type(statement) is Provision else f"statement {index + 1}"

    def citation(self, index: int) -> Citation | None:
        statement = self.statements[index]
        return statement.citation if isinstance(statement, Provision | Declared) else None

    def quotes(self, index: int) -> tuple[str, ...]:
        found = statement if type(statement := self.statements[index]) is Skip else self.citation(index)
        return found.quotes if found else ()

    @cached_property
    def unread(self) -> list[Quote]:
        """The words of the document that nothing cites or skips. They may hold an exception."""
        quotes = (quote for index in range(len(self.statements)) for quote in self.quotes(index))
        held = [quote for _, each in self.each(Skip) if each.is_unread for quote in each.quotes]
        if self.document is None:
            return [Quote(0, len(quote), quote) for quote in held]
        return [*self.document.uncovered(quotes), *(found for quote in held for found in self.document.find(quote))]

    @contextmanager
    def reading(self, index: int) -> Iterator[None]:
        """Gives an error the name and the place of this statement."""
        try:
            yield
        except TheoryError as error:
            is_named = type(self.statements[index]) is Provision or not self.written[index].place
            message = f"in {self.name_of(index)}: {error.message}" if is_named else error.message
            raise TheoryError(message, self.written[index].place, error.hint) from None

    def each(self, kind: Any) -> Iterator[tuple[int, Any]]:
        return ((index, each) for index, each in enumerate(self.statements) if isinstance(each, kind))

    def check_citations(self) -> None:
        sources = list(self.each(SourceFile))
        if sources[1:]:
            with self.reading(sources[-1][0]):
                raise TheoryError("a policy has one `source`")
        if self.document is None:
            for index, _ in sources:
                with self.reading(index):
                    hint = "open it with `Policy.load`, or give the document's text as `document`"
                    raise TheoryError("its document is not at hand", hint=hint)
            return
        stale = [(at, q) for at in range(len(self.statements)) for q in self.quotes(at) if not self.document.find(q)]
        if stale:
            shown = (f"\n  {self._label(at)}: “{quote:.200}”" for at, quote in stale[:_STALE_SHOWN])
            more = f"\n  and {len(stale) - _STALE_SHOWN:,} more" * (len(stale) > _STALE_SHOWN)
            hint = "compile it again, which keeps the other rules; or correct these by hand"
            raise TheoryError(
                f"these citations are not in the document:{''.join(shown)}{more}", self.written[stale[0][0]].place, hint
            )
        for index, source in sources:
            if source.digest not in (None, self.document.digest):
                change = (
                    f"it has “{self.unread[0].text:.200}”, which is unread" if self.unread else "its words have moved"
                )
                hint = f'compile it again; or review the rules, and write digest "{self.document.digest}"'
                with self.reading(index):
                    raise TheoryError(f"{source.path} has changed: {change}", hint=hint)

    def _label(self, index: int) -> str:
        statement = self.statements[index]
        if type(statement) is Declared:
            return f"{statement.role} {statement.name}"
        return "a skip" if type(statement) is Skip else self.name_of(index)
