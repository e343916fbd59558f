"""Turns a body into instructions. Absences, disjunctions and aggregates are nested blocks over the same batch."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from ankyra.engine.datalog.clauses import Clause
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.assembler import START, Assembler, Frame
from ankyra.engine.datalog.compiled.bands import Band
from ankyra.engine.datalog.compiled.bounds import Bounds
from ankyra.engine.datalog.compiled.calculator import Calculator
from ankyra.engine.datalog.compiled.ordering import Ordering, key_columns
from ankyra.engine.datalog.compiled.store import Store, Table
from ankyra.engine.datalog.layout import NO_VALUE
from ankyra.logic.conditions import (
    Absent,
    Condition,
    Either,
    Fold,
    Lookup,
    Relation,
    Test,
    assignment,
    mentioned,
    names,
    nested,
)
from ankyra.logic.syntax import Arithmetic, Between, Compare, Term, Unary, Variable
from ankyra.logic.values import empty_aggregate
from ankyra.logic.walk import free_names

# Stands for the relation in a lookup of a working table, which is given a window.
WORKING = Relation("\ud800working", 0)
# With fewer rows, a check for duplicates costs less than finding out whether one is needed.
ROWS_WORTH_A_LOOK = 5000


class Window(NamedTuple):
    """The rows that a lookup sees, as the words that bound them, and the word with the stamp of removed ones to see."""

    table: Table
    low: int
    high: int
    also: int = L.ZERO


class View(NamedTuple):
    """A state of all tables: the rows up to one of their sizes, with or without those that are being removed."""

    extent: int
    also: int = L.ZERO

    def of(self, table: Table) -> Window:
        return Window(table, L.ZERO, table.address + self.extent, self.also)


NOW, UNSUPPOSED = View(L.SIZE), View(L.SEALED)
# The tables as they were before the present change, and what of that is left.
BEFORE, SURVIVING = View(L.SETTLED, L.DYING), View(L.SETTLED)

# Gives an empty working table of some width and key length, the same for the same name until the next change.
Scratch = Callable[[object, int, int], Table]


class Lasting(NamedTuple):
    """The name of a working table that may outlast a change, because it is kept up to date."""

    name: object


class Planner(Assembler):
    """Makes one plan. After its terms, a lookup may name a row's stamp, and then its number."""

    def __init__(self, store: Store, calculator: Calculator, scratch: Scratch, fail: int) -> None:
        super().__init__(store, fail)
        self.view = NOW
        # Absences and aggregates must hold in each of these.
        self.sealed_views: Sequence[View] = (UNSUPPOSED,)
        self.windows: dict[int, Window] = {}
        # The clause that undefined operations are reported for.
        self.clause: Clause | None = None
        self.ordering = Ordering(store, lambda lookup: self._window(lookup).table)
        self.calculator = calculator
        self.scratch = scratch
        # What Python does when the machine stops at an instruction, by its address.
        self.services: dict[int, Callable[[], None]] = {}
        self._numbers = count()
        # In a block that only asks whether there is a solution: the variable for the asking lane, and its marks.
        self._asking: tuple[str, int] | None = None
        # In a plan that runs once over everything: variables whose values tell its solutions apart.
        self.telling: set[str] | None = None
        self.runs_once = False
        # Whether it relies on which of the present rows differ, and so must not be run again.
        self.rests_on_rows = False

    def temporary(self) -> str:
        return f"\ud800{next(self._numbers)}"

    def _window(self, lookup: Lookup) -> Window:
        return self.windows.get(id(lookup)) or self.view.of(self.store.table(lookup.relation))

    def body(self, body: Sequence[Condition], frame: Frame, kept: set[str]) -> Frame:
        """The frame of the body's solutions, with at least the variables that are `kept`."""
        ordered = self.ordering.order(body, set(frame.vectors), frame is START)
        lives = [kept]
        for condition in ordered[:0:-1]:
            lives.append(lives[-1] | variables_of([condition]))
        for condition in ordered:
            live = lives.pop()
            match condition:
                case Lookup() if bounds := self.ordering.band(condition, body, frame.vectors.keys()):
                    frame = self._band(condition, bounds, frame, live)
                case Lookup():
                    frame = self.lookup(condition, frame, live)
                case Test(Between() as between):
                    frame = self._interval(between, assignment(condition, set(frame.vectors)), frame, live)
                case Test(Compare() as comparison):
                    frame = self._compare(comparison, assignment(condition, set(frame.vectors)), frame, live)
                case Either():
                    frame = self._either(condition, frame, live)
                case Absent() | Fold():
                    frame = self._sealed(condition, frame, live)
        return frame

    def determines(self, known: set[str], wanted: set[str], body: Sequence[Condition]) -> bool:
        """Whether solutions that agree on the known variables agree on the wanted ones, as where an id names a row."""
        if wanted <= known or not self.runs_once:
            return wanted <= known
        tables = [(part, self._window(part).table) for part in body if type(part) is Lookup]
        if all(self.store.size(table) < ROWS_WORTH_A_LOOK for _, table in tables):
            return False
        while found := [
            names(lookup.terms)
            for lookup, table in tables
            if not names(lookup.terms) <= known
            and any(self.store.numbers_rows(table, column) for column in key_columns(lookup, known))
        ]:
            known = known.union(*found)
        self.rests_on_rows |= wanted <= known
        return wanted <= known

    def terms(self, terms: Iterable[Term], frame: Frame) -> list[int]:
        return [self.calculator.term(self, frame, term) for term in terms]

    def insert(
        self, table: Table, vectors: list[int], frame: Frame, stamp: int, live: set[str], repeats: int = L.GIVEN
    ) -> Frame:
        """The frame of the lanes that were new."""
        return self.put_out(L.INSERT, frame, live, table.address, self.memory.emit(vectors), stamp, repeats)

    def lookup(
        self, lookup: Lookup, frame: Frame, live: set[str], window: Window | None = None, band: int = 0
    ) -> Frame:
        columns, terms = key_columns(lookup, frame.vectors), lookup.terms
        if window is None:
            window = self._window(lookup)
            if columns == window.table.key:
                # Seeing newer rows too only repeats a derivation, and lets the bitmap answer.
                window = self.view.of(window.table)
        table, low, high, also = window
        probes = self.memory.emit(self.terms([terms[column] for column in columns], frame))
        binds, repeats, fresh = [], [], {}
        for column, term in enumerate(terms):
            if type(term) is Variable and column not in columns and (term.name in live or terms.count(term) > 1):
                name = self.temporary() if term.name in fresh else term.name
                fresh[name] = self.vector()
                binds.append((column, fresh[name]))
                repeats += [(term.name, name)] * (name != term.name)
        index = self.store.index(table, columns) if columns else 0
        once = not binds or columns == table.key
        if self.telling is not None and not once:
            self.telling |= names(terms)
        owner, done = (frame.vectors[self._asking[0]], self._asking[1]) if self._asking else (0, 0)
        walk = (owner, done, self.vector(), self.vector(), 0, 0, band)
        self.emit(L.OPEN, frame.size)
        frame = self.put_out(
            L.ADVANCE, frame, live, table.address, index, low, high, also, probes, self.pairs(binds), once, *walk
        )
        self.fail = frame.size - L.OUT
        frame.vectors.update(fresh)
        while repeats:
            one, other = (frame.vectors[name] for name in repeats.pop())
            frame = self.put_out(L.SAME, frame, live.union(*repeats), L.EQUAL, one, other)
        return frame

    def _band(self, lookup: Lookup, bounds: Bounds, frame: Frame, live: set[str]) -> Frame:
        window, keys = self._window(lookup), key_columns(lookup, frame.vectors)
        band = Band(self, window.table, keys, bounds, frame, self.calculator)
        self.services[self.emit(L.LIMIT, frame.size, band.address)] = band.serve
        return self.lookup(lookup, frame, live, window._replace(low=band.address + L.SORTED), band.address)

    def _compare(self, comparison: Compare, target: Variable | None, frame: Frame, live: set[str]) -> Frame:
        sides = [comparison.left, comparison.right]
        if target:
            return self._assign(target.name, sides[1] if sides[0] is target else sides[0], frame, live)
        if comparison.operator in ("=", "!=") and not any(isinstance(side, Arithmetic | Unary) for side in sides):
            operator = L.EQUAL if comparison.operator == "=" else L.UNEQUAL
            return self.put_out(L.SAME, frame, live, operator, *self.terms(sides, frame))
        self.calculator.compare(self, frame, comparison.operator, sides, self.clause)
        return self.select(frame, live)

    def _assign(self, name: str, term: Term, frame: Frame, live: set[str]) -> Frame:
        if not isinstance(term, Arithmetic | Unary):
            return _with(frame, name, *self.terms([term], frame))
        return self.select(_with(frame, name, self.calculator.encoded(self, frame, term, self.clause)), live)

    def _interval(self, between: Between, target: Variable | None, frame: Frame, live: set[str]) -> Frame:
        needed, reach = live.union(*map(free_names, (between.low, between.term, between.high))), self.temporary()
        ends = [(between.low, between.high)] if target else [(between.low, between.term), (between.term, between.high)]
        for low, high in ends:
            frame = _with(frame, reach, self.calculator.span(self, frame, low, high, self.clause))
            frame = self.select(frame, needed | {reach})
            if not target:
                frame = self._compare(Compare("<=", 0, Variable(reach)), None, frame, needed)
        if not target:
            return frame
        if self.telling is not None:
            self.telling.add(target.name)
        self.emit(L.OPEN)
        frame = self.put_out(L.RANGE, frame, needed, 0, frame.vectors[reach], 0, offsets := self.vector())
        self.fail = frame.size - L.OUT
        number = Arithmetic(("+",), (between.low, Variable(reach)))
        return self._assign(target.name, number, _with(frame, reach, offsets), live)

    def _sealed(self, condition: Absent | Fold, frame: Frame, live: set[str]) -> Frame:
        outer = self.view, self.sealed_views
        telling, self.telling = self.telling, None
        for view in outer[1]:
            self.view, self.sealed_views = view, (view,)
            needed = live if view is outer[1][-1] else live | variables_of([condition])
            if isinstance(condition, Fold):
                frame = self._fold(condition, frame, needed, telling is not None and telling <= condition.needs)
            else:
                frame = self.select(frame, needed, self._marks([condition.body], frame), L.NO)
        (self.view, self.sealed_views), self.telling = outer, telling
        return frame

    def _marks(self, bodies: Iterable[Sequence[Condition]], frame: Frame) -> int:
        """A vector that says for each lane whether any of the bodies has a solution."""
        outer, owner, marks = (self.fail, self._asking), self.temporary(), self.filled(frame, L.NO)
        self._asking = owner, marks
        for body in bodies:
            self.fail = exhausted = self.label()
            inside = self.body(body, _with(frame, owner, L.COUNTING), {owner})
            self.emit(L.MARK, inside.size, 0, inside.vectors[owner], 0, marks)
            self.exhaust(exhausted)
        self.fail, self._asking = outer
        return marks

    def _either(self, either: Either, frame: Frame, live: set[str]) -> Frame:
        """Each branch copies its solutions to one frame, and leaves in `resume` where to backtrack to."""
        outputs = [name for name in sorted(either.shared) if name not in frame.vectors and name in live]
        self.telling = None
        if not outputs:
            return self.select(frame, live, self._marks(either.branches, frame))
        kept = [*(name for name in frame.vectors if name in live), *outputs]
        merged = Frame(self.word(), {name: self.vector() for name in kept})
        outer_fail, resume, ends = self.fail, self.word(), list[int]()
        for branch in either.branches:
            self.fail = exhausted = self.label()
            inside = self.body(branch, frame, set(kept))
            carry = self.pairs([(inside.vectors[name], vector) for name, vector in merged.vectors.items()])
            self.emit(L.MERGE, inside.size, 0, resume, 0, merged.size, carry=carry)
            ends, self.loose_ends = ends + self.loose_ends, [exhausted + L.NEXT]
        self.go_to(outer_fail)
        self.fail, self.loose_ends = self.emit(L.RESUME, L.ZERO, 0, resume), ends
        return merged

    def _fold(self, fold: Fold, frame: Frame, live: set[str], inputs_differ: bool) -> Frame:
        total, empty = Variable(self.temporary()), empty_aggregate(fold.function, self.calculator.syntax)
        needed, outer = live | {total.name, fold.target.name}, (self.fail, self._asking)
        empty_code = NO_VALUE if empty is None else self.calculator.symbols.encode(empty)
        self._asking = None
        if inputs_differ and fold.needs and empty_code in (0, NO_VALUE):
            frame = self._with_totals(fold, frame, total)
            self.fail, self._asking = outer
        else:
            # It is computed once for each combination of its inputs, and kept in a table.
            inputs = [Variable(name) for name in sorted(fold.needs)]
            known = totals_table(self.scratch, fold, self.view)
            if self.view == BEFORE and can_be_patched(fold):
                # A total that has lasted, and that this change has not touched, is also the one from before.
                self.fail, lasting = (copied := self.label()), SURVIVING.of(totals_table(self.scratch, fold, NOW))
                found = self.lookup(Lookup(WORKING, (*inputs, total)), frame, {total.name, *fold.needs}, lasting)
                self.insert(known, self.terms((*inputs, total), found), found, L.GIVEN, set())
                self.exhaust(copied)
            self.fail = computed = self.label()
            groups = self.insert(known, [*self.terms(inputs, frame), L.COUNTING], frame, L.GIVEN, set(fold.needs))
            groups = self._with_totals(fold, groups, total)
            self.fail = computed
            self.emit(L.STORE, groups.size, known.address, groups.vectors[total.name], empty_code)
            self.exhaust(computed)
            self.fail, self._asking = outer
            frame = self.lookup(Lookup(WORKING, (*inputs, total)), frame, needed, NOW.of(known))
        if empty is None:
            nothing = self.filled(frame, NO_VALUE)
            frame = self.put_out(L.SAME, frame, needed, L.UNEQUAL, frame.vectors[total.name], nothing)
        target = None if fold.target.name in frame.vectors else fold.target
        return self._compare(Compare("=", fold.target, total), target, frame, live)

    def _with_totals(self, fold: Fold, groups: Frame, total: Variable) -> Frame:
        groups = _with(groups, total.name, self._totals(fold, groups))
        self.calculator.encoded(self, groups, total, self.clause)
        return groups

    def _totals(self, fold: Fold, groups: Frame) -> int:
        adds, owner, seen = fold.function in ("count", "sum"), self.temporary(), None
        totals, length = self.filled(groups, 0 if adds else NO_VALUE), max(len(terms) for terms, _ in fold.parts)
        if adds and may_repeat(fold, self):
            seen = self.scratch((fold, self.view, "seen"), length + 3, length + 2)
            self.emit(L.CLEAR, L.ZERO, seen.address, 0)
        for terms, body in fold.parts:
            self.fail = exhausted = self.label()
            inside = self.body(body, _with(groups, owner, L.COUNTING), {owner, *names(terms)})
            if seen:
                row = (Variable(owner), len(terms), *terms, *[0] * (length - len(terms)))
                inside = self.insert(seen, self.terms(row, inside), inside, L.GIVEN, {owner, *names(terms[:1])})
            (values,) = self.terms([1 if fold.function == "count" else terms[0]], inside)
            self.calculator.accumulate(
                self, inside, fold.function, (inside.vectors[owner], values, totals), self.clause
            )
            self.exhaust(exhausted)
        return totals


def _with(frame: Frame, name: str, vector: int) -> Frame:
    return Frame(frame.size, {**frame.vectors, name: vector})


def variables_of(body: Iterable[Condition]) -> set[str]:
    """The variables that the conditions may take from outside, or give."""
    found: set[str] = set()
    for condition in body:
        if type(condition) is Either:
            found = found.union(*map(variables_of, condition.branches))
        else:
            found |= mentioned(condition) | ({condition.target.name} if type(condition) is Fold else set())
    return found


def can_be_patched(fold: Fold) -> bool:
    return len(fold.parts) == 1 and not any(type(part) in (Absent, Fold) for part, _ in nested(fold.parts[0][1]))


def totals_table(scratch: Scratch, fold: Fold, view: View) -> Table:
    name = id(fold), "before" if view == BEFORE else "now"
    return scratch(
        Lasting(name) if view != BEFORE and can_be_patched(fold) else name, len(fold.needs) + 2, len(fold.needs)
    )


def may_repeat(fold: Fold, plan: Planner) -> bool:
    """Whether two solutions can give one tuple. They cannot if the tuple holds all that tells solutions apart."""
    (terms, body), *others = fold.parts
    if others or any(isinstance(c, Either) for c in body):
        return True
    chosen = (c for c in body if isinstance(c, Lookup) or (isinstance(c, Test) and isinstance(c.formula, Between)))
    return not plan.determines(names(terms) | fold.needs, set().union(*map(mentioned, chosen)), body)
