"""Reads a TPTP problem as a theory in the notation."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ankyra.exchange.tptp_parser import Annotated, Include, Symbols, TptpParser
from ankyra.logic.collector import collector_paused
from ankyra.logic.errors import TheoryError, require_string
from ankyra.logic.problem import Premise, Theory
from ankyra.logic.reading import Reader
from ankyra.logic.syntax import Question, Unknown, conjoin, negate
from ankyra.logic.walk import constants


class TptpReader(Reader):
    """TPTP's constants may be equal, so each becomes a `var` in `thing`. Its "distinct objects" become names."""

    def __init__(self) -> None:
        super().__init__("ank")
        self._symbols = Symbols()

    @collector_paused()
    def theory(self, sources: Iterable[tuple[str, str | None]]) -> Theory:
        """The one question is the conjectures, or the denial of the negated ones, or else `true`."""
        sources = [(require_string("theory", text), file) for text, file in sources]
        formulas = self._read(sources)
        if not formulas:
            raise TheoryError(f"{' and '.join(file or 'the text' for _, file in sources)} holds no formula")
        if clashing := self._symbols.constants.keys() & self._symbols.others:
            taken = self._symbols.constants.keys() | self._symbols.others
            self._symbols = Symbols(renamed={name: _unused(f"{name}_0", taken) for name in clashing})
            formulas = self._read(sources)
        goal_role = "conjecture" if any(each.role == "conjecture" for each in formulas) else "negated_conjecture"
        goals = [each.formula for each in formulas if each.role == goal_role]
        # An include may have left out the formulas that some constants are in.
        mentioned = {name for each in formulas for name in constants(each.formula)}
        self._symbols.constants = {name: at for name, at in self._symbols.constants.items() if name in mentioned}
        premises = [Premise(Unknown(name, (), "thing"), place=at) for name, at in self._symbols.constants.items()]
        premises += [Premise(each.formula, place=each.place) for each in formulas if each.role != goal_role]
        is_denied = goals and goal_role == "negated_conjecture"
        return Theory(tuple(premises), (negate(conjoin(*goals)) if is_denied else conjoin(*goals),))

    def question(self, text: str) -> Question:
        """A FOF formula about the theory that was read."""
        symbols = Symbols(renamed=self._symbols.renamed)
        try:
            parser = TptpParser(require_string("question", text), None, symbols)
            question = parser.sole_question(parser.formula)
            for name, place in symbols.constants.items():
                if name not in self._symbols.constants:
                    raise TheoryError(f"the theory has no constant {name}", place, "correct it, or use a quantifier")
            for name in sorted(symbols.others & self._symbols.constants.keys()):
                raise TheoryError(f"{name} is a constant of the theory", hint="use it with no quotes or arguments")
        except TheoryError as error:
            raise TheoryError(f"in the question: {error.message}", error.place, error.hint) from None
        return question

    def _read(self, sources: list[tuple[str, str | None]]) -> list[Annotated]:
        parsed: dict[Path, list[Annotated] | None] = {}
        return _once_each(formula for text, file in sources for formula in self._formulas(text, file, parsed))

    def _formulas(self, text: str, file: str | None, parsed: dict[Path, list[Annotated] | None]) -> Iterator[Annotated]:
        """`parsed` has each file that was included; it is None while that file is being read."""
        for found in TptpParser(text, file, self._symbols).inputs():
            if isinstance(found, Annotated):
                yield found
                continue
            path = _locate(found, file)
            if (key := path.resolve()) not in parsed:
                parsed[key] = None
                parsed[key] = _once_each(self._formulas(_text_of(path, found), str(path), parsed))
            if (included := parsed[key]) is None:
                raise TheoryError(f"{found.path} includes itself", found.place, "remove this include")
            for name in sorted(set(found.names or ()) - {each.name for each in included}):
                raise TheoryError(f"{found.path} has no formula named {name}", found.place, "correct the name")
            yield from (each for each in included if found.names is None or each.name in found.names)


def _once_each(formulas: Iterable[Annotated]) -> list[Annotated]:
    return list({each.place: each for each in formulas}.values())


def _unused(name: str, taken: set[str]) -> str:
    return _unused(f"{name}0", taken) if name in taken else name


def _locate(include: Include, file: str | None) -> Path:
    """Beside the including file, or else under $TPTP. A text that is no file may reach only into $TPTP."""
    candidates = [] if file is None else [Path(file).parent / include.path]
    if library := os.environ.get("TPTP"):
        inside = os.path.abspath(Path(library, include.path)).startswith(os.path.join(os.path.abspath(library), ""))
        candidates += [Path(library, include.path)] * (inside or file is not None)
    for path in candidates:
        if os.path.isfile(path):
            return path
    hint = f"{'' if file is None else 'put it beside this file, or '}set TPTP to the folder that holds it"
    raise TheoryError(f"cannot find {include.path}", include.place, hint)


def _text_of(path: Path, include: Include) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise TheoryError(f"cannot read {path}: {error.strerror}", include.place) from None
    except UnicodeDecodeError:
        raise TheoryError(f"{path} is not UTF-8 text", include.place, "save it as UTF-8") from None
