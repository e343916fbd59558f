"""Emits arithmetic and comparisons, and does exactly the lanes that the machine leaves undecided.

Many such lanes are tried together in numpy. The few, and those that it leaves, are done one by one in Python.
"""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from ankyra.engine.datalog.clauses import Clause
from ankyra.engine.datalog.compiled import dates, ratios
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.assembler import Assembler, Frame
from ankyra.engine.datalog.compiled.memory import Array, Memory
from ankyra.engine.datalog.compiled.ratios import Ratios
from ankyra.engine.datalog.compiled.store import Table
from ankyra.engine.datalog.exact import accumulate, computation, span
from ankyra.engine.datalog.layout import INTERNED, NO_VALUE
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.syntax import Arithmetic, Syntax, Term, Unary, Value, Variable
from ankyra.logic.values import UndefinedError, calculate_unary, compare
from ankyra.logic.walk import free_names

_OPERATORS = {"+": L.ADD, "-": L.SUBTRACT, "*": L.MULTIPLY, "/": L.DIVIDE, "mod": L.MODULO, "\\": L.REMAINDER}
_OPERATORS |= {"min": L.MINIMUM, "max": L.MAXIMUM} | dates.OPERATORS
_TESTS = {"=": L.EQUAL, "!=": L.UNEQUAL, "<": L.LESS, "<=": L.AT_MOST, ">": L.LESS, ">=": L.AT_MOST}

# Takes an undecided lane, and gives its verdict.
_Decide: TypeAlias = Callable[[int], bool]
# Takes undecided lanes, and writes the verdicts of those that it can decide.
_DecideMany: TypeAlias = Callable[[Array], None]

LANES_WORTH_NUMPY = 24
_SIGNS = {"=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


class Calculator:
    def __init__(self, memory: Memory, symbols: Symbols, syntax: Syntax) -> None:
        self.symbols = symbols
        self.syntax = syntax
        self.faults: dict[Clause, UndefinedError] = {}
        self._memory = memory
        self._deciders: dict[int, tuple[_Decide, Clause | None]] = {}
        self._bulk_deciders: dict[int, _DecideMany] = {}
        self._undecided = 0

    def serve(self, pc: int, check_clock: Callable[[], None]) -> None:
        """Completes the instruction at which the machine stopped."""
        memory, (decide, clause) = self._memory, self._deciders[pc]
        code = memory.code
        verdicts = memory.vector(L.VERDICTS, code[code[pc + L.COUNT]])
        undecided = left = np.flatnonzero(verdicts == L.UNDECIDED)
        if len(undecided) >= LANES_WORTH_NUMPY and pc in self._bulk_deciders:
            check_clock()
            self._bulk_deciders[pc](undecided)
            left = np.flatnonzero(verdicts == L.UNDECIDED)
        self._lanes = memoryview(memory.lanes)
        for lane in left.tolist():
            check_clock()
            try:
                self._lanes[L.VERDICTS + lane] = decide(lane)
            except UndefinedError as error:
                self._lanes[L.VERDICTS + lane] = L.NO
                # What a repair meets was met before, or will be when the rule runs forwards.
                if clause and not code[L.REPAIRING]:
                    self.faults.setdefault(clause, error)
        code[L.PC] = code[pc + L.NEXT]
        self._undecided += len(undecided)
        self._appraise()

    def _appraise(self) -> None:
        """Tells the machine about the interned values, once their absence has cost more than that takes."""
        memory, count = self._memory, len(self.symbols)
        appraised = memory.code[L.APPRAISED]
        if count > appraised and self._undecided > count // (2 if appraised else 64):
            memory.attach(L.INTEGERS, np.ascontiguousarray(self.symbols.integers(), np.int64))
            memory.attach(L.RANKS, np.ascontiguousarray(self.symbols.ranks(self.syntax), np.float64))
            memory.code[L.APPRAISED], self._undecided = count, 0

    def _word(self, value: Value) -> int:
        """As a code, but an integer that the machine can compute with is not interned."""
        if type(value) is int and INTERNED <= abs(value) < L.GREATEST_INTEGER and value != -INTERNED:
            return value + L.WIDE if value > 0 else value - L.WIDE
        return self.symbols.encode(value)

    def _value(self, word: int) -> Value:
        return self.symbols.decode(word) if abs(word) < L.WIDE else word - L.WIDE if word > 0 else word + L.WIDE

    def _exactly(self, frame: Frame, terms: Iterable[Term]) -> Callable[[int], list[Value]]:
        terms = list(terms)
        places = {name: place for place, name in enumerate({name for term in terms for name in free_names(term)})}
        vectors, computations = [frame.vectors[name] for name in places], [computation(each, places) for each in terms]

        def values(lane: int) -> list[Value]:
            known = [self._value(self._lanes[vector + lane]) for vector in vectors]
            return [compute(known, self.syntax) for compute in computations]

        return values

    def _as_ratios(self, frame: Frame, terms: list[Term]) -> Callable[[Array], list[Ratios]]:
        vectors = {name: frame.vectors[name] for term in terms for name in free_names(term)}

        def values(lanes: Array) -> list[Ratios]:
            known = {name: self._numbers(vector, lanes) for name, vector in vectors.items()}
            return [ratios.evaluate(term, known, len(lanes), self.symbols, self.syntax) for term in terms]

        return values

    def _numbers(self, vector: int, lanes: Array) -> Ratios:
        return ratios.from_words(self._memory.lanes[vector + lanes], self.symbols)

    def _add_many(
        self, lanes: Array, values: Ratios, totals: Array, places: Array, encode: Callable[[Ratios, Symbols], Array]
    ) -> None:
        """Adds each lane's value to the total at its place."""
        places, owners = np.unique(places, return_inverse=True)
        sums, added = ratios.add_up(ratios.from_words(totals[places].astype(np.int64), self.symbols), owners, values)
        totals[places[sums.known]] = encode(sums, self.symbols)
        self._memory.lanes[L.VERDICTS + lanes[added]] = L.YES

    def term(self, plan: Assembler, frame: Frame, term: Term) -> int:
        """The vector of the term's values. Where the term computes, they are not yet codes, and may be UNKNOWN."""
        if type(term) is Variable:
            return frame.vectors[term.name]
        if type(term) is Arithmetic:
            total = self._operand(plan, frame, term.operands[0])
            for symbol, operand in zip(term.operators, term.operands[1:], strict=True):
                whole = symbol == "/" and self.syntax == "datalog"
                operator = L.QUOTIENT if whole else _OPERATORS.get(symbol, L.OTHER)
                total = self._computed(plan, frame, operator, total, self._operand(plan, frame, operand))
            return total
        if type(term) is Unary:
            inner, zeros = self._operand(plan, frame, term.operand), plan.filled(frame, 0)
            operator = L.SUBTRACT if term.operator == "abs" else _OPERATORS.get(term.operator, L.OTHER)
            result = self._computed(plan, frame, operator, zeros, inner)
            return self._computed(plan, frame, L.MAXIMUM, inner, result) if term.operator == "abs" else result
        assert isinstance(term, Value)
        return plan.filled(frame, self.symbols.encode(term))

    def _operand(self, plan: Assembler, frame: Frame, term: Term) -> int:
        return plan.filled(frame, self._word(term)) if type(term) is int else self.term(plan, frame, term)

    def _computed(self, plan: Assembler, frame: Frame, operator: int, left: int, right: int) -> int:
        plan.emit(L.COMPUTE, frame.size, operator, left, right, target := plan.vector())
        return target

    def compare(self, plan: Assembler, frame: Frame, symbol: str, sides: list[Term], clause: Clause | None) -> None:
        """Leaves its findings in VERDICTS, as do the two below."""
        vectors, exactly = [self._operand(plan, frame, side) for side in sides], self._exactly(frame, sides)

        def decide(lane: int) -> bool:
            left, right = exactly(lane)
            return compare(symbol, left, right, self.syntax)

        def decide_many(lanes: Array) -> None:
            left, right = as_ratios(lanes)
            difference = ratios.calculate("-", left, right, self.syntax)
            verdicts = np.where(difference.known, _SIGNS[symbol](difference.above, 0), L.UNDECIDED)
            self._memory.lanes[L.VERDICTS + lanes] = verdicts

        as_ratios = self._as_ratios(frame, sides)
        pc = plan.emit(L.TEST, frame.size, _TESTS[symbol], *(vectors[::-1] if symbol[0] == ">" else vectors))
        self._deciders[pc], self._bulk_deciders[pc] = (decide, clause), decide_many

    def encoded(self, plan: Assembler, frame: Frame, term: Term, clause: Clause | None) -> int:
        """The vector of the term's codes."""
        vector, exactly = self.term(plan, frame, term), self._exactly(frame, [term])

        def decide(lane: int) -> bool:
            word = self._lanes[vector + lane]
            value = exactly(lane)[0] if word == L.UNKNOWN else self._value(word)
            self._lanes[vector + lane] = self.symbols.encode(value)
            return True

        def decide_many(lanes: Array) -> None:
            numbers = self._numbers(vector, lanes)
            if not numbers.known.all():
                numbers = ratios.choose(numbers.known, numbers, as_ratios(lanes)[0])
            self._memory.lanes[vector + lanes[numbers.known]] = ratios.to_codes(numbers, self.symbols)
            self._memory.lanes[L.VERDICTS + lanes[numbers.known]] = L.YES

        as_ratios, pc = self._as_ratios(frame, [term]), plan.emit(L.BOX_UP, frame.size, 0, vector, L.WIDE)
        self._deciders[pc], self._bulk_deciders[pc] = (decide, clause), decide_many
        return vector

    def span(self, plan: Assembler, frame: Frame, low: Term, high: Term, clause: Clause | None) -> int:
        """The vector of how far each interval reaches."""
        ends = self._operand(plan, frame, high), self._operand(plan, frame, low)
        vector, exactly = self._computed(plan, frame, L.REACH, *ends), self._exactly(frame, [low, high])

        def decide(lane: int) -> bool:
            self._lanes[vector + lane] = self._word(max(-1, min(span(*exactly(lane)), L.GREATEST_INTEGER - 1)))
            return True

        self._deciders[plan.emit(L.BOX_UP, frame.size, 0, vector, L.UNKNOWN)] = decide, clause
        return vector

    def accumulate(
        self, plan: Assembler, frame: Frame, function: str, vectors: tuple[int, int, int], clause: Clause | None
    ) -> None:
        owners, values, totals = vectors

        def decide(lane: int) -> bool:
            place = totals + self._lanes[owners + lane]
            total = None if self._lanes[place] == NO_VALUE else self._value(self._lanes[place])
            value = self._value(self._lanes[values + lane])
            self._lanes[place] = self._word(accumulate(function, total, value, self.syntax))
            return True

        def decide_many(lanes: Array) -> None:
            words = self._memory.lanes
            self._add_many(lanes, self._numbers(values, lanes), words, totals + words[owners + lanes], ratios.to_words)

        pc = plan.emit(L.ACCUMULATE, frame.size, _OPERATORS.get(function, L.SUM), *vectors)
        self._deciders[pc] = decide, clause
        if function not in ("min", "max"):
            self._bulk_deciders[pc] = decide_many

    def adjust(
        self, plan: Assembler, frame: Frame, function: str, table: Table, rows: int, values: int, clause: Clause | None
    ) -> None:
        """As `accumulate`, into rows of a table of totals. The function "less" takes a value out of a sum."""

        def decide(lane: int) -> bool:
            cells, place = self._memory.blocks[table.address + L.ROWS], (self._lanes[rows + lane] + 1) * table.width - 2
            total = None if cells[place] == NO_VALUE else self._value(int(cells[place]))
            value = self._value(self._lanes[values + lane])
            value = calculate_unary("-", value) if function == "less" else value
            cells[place] = self.symbols.encode(accumulate(function, total, value, self.syntax))
            return True

        def decide_many(lanes: Array) -> None:
            numbers, places = self._numbers(values, lanes), (self._memory.lanes[rows + lanes] + 1) * table.width - 2
            numbers = ratios.calculate_unary("-", numbers) if function == "less" else numbers
            self._add_many(lanes, numbers, self._memory.blocks[table.address + L.ROWS], places, ratios.to_codes)

        operator = L.REACH if function == "less" else _OPERATORS.get(function, L.SUM)
        pc = plan.emit(L.ADJUST, frame.size, operator, rows, values, table.address)
        self._deciders[pc] = decide, clause
        if function not in ("min", "max"):
            self._bulk_deciders[pc] = decide_many
