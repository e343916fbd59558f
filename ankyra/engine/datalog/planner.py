"""Plans a rule's body: orders its conditions by the tables' present sizes, and turns them into instructions."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from ankyra.engine.datalog.assembler import Assembler
from ankyra.engine.datalog.layout import (
    ADD,
    AT_MOST,
    CLEAR,
    DIVIDE,
    EQUAL,
    FAIL,
    LESS,
    MAXIMUM,
    MINIMUM,
    MODULO,
    MULTIPLY,
    NO_VALUE,
    POWER,
    QUOTIENT,
    REMAINDER,
    RESUME,
    ROW,
    SEALED,
    SUBTRACT,
    SUM,
    UNEQUAL,
    WHOLE,
    ZERO,
)
from ankyra.engine.datalog.store import Store, Table
from ankyra.logic.conditions import (
    Absent,
    Body,
    Condition,
    Either,
    Fold,
    Lookup,
    Test,
    assignment,
    binds,
    mentioned,
    names,
    nested,
)
from ankyra.logic.rules import Rule
from ankyra.logic.syntax import Arithmetic, Between, Syntax, Term, Unary, Value, Variable
from ankyra.logic.values import empty_aggregate

OPERATORS = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "mod": MODULO, "\\": REMAINDER, "**": POWER}
_FOLDS = {"count": SUM, "sum": SUM, "min": MINIMUM, "max": MAXIMUM}
_TESTS = {"=": EQUAL, "!=": UNEQUAL, "<": LESS, "<=": AT_MOST, ">": LESS, ">=": AT_MOST}

# For each variable that has a value, the register that holds it.
Registers = dict[str, int]


class Use(NamedTuple):
    """A fact that a solution may use: the word that holds its row number, and the branches that must be taken."""

    table: Table
    row_word: int
    branches: tuple[tuple[int, int], ...]


class Planner(Assembler):
    """Makes one plan. `window` gives the words that bound the rows which a lookup may see."""

    def __init__(self, store: Store, rule: Rule, syntax: Syntax, totals: dict[int, Table], fail: int) -> None:
        super().__init__(store, fail)
        self.window: Callable[[Lookup], tuple[int, int] | None] = lambda _: None
        # When set, only facts stamped before this register's value are seen.
        self.stamped_before: int | None = None
        self.sees_suppositions = False
        self.uses: list[Use] = []
        self._syntax = syntax
        self._totals = totals
        self._sealed = False
        self._mentions = Counter(name for part, _ in nested(rule.body) for name in _own_mentions(part))
        self._mentions.update(names(rule.head.terms) if rule.head else ())

    def body(self, body: Iterable[Condition], registers: Registers, first: Lookup | None = None) -> None:
        waiting = list(body)
        while waiting:
            bound = set(registers)
            costs = [-inf if condition is first else self._cost(condition, bound) for condition in waiting]
            match condition := waiting.pop(costs.index(min(costs))):
                case Lookup():
                    self._lookup(condition, registers)
                case Test():
                    self._test(condition, registers)
                case Absent():
                    self._absent(condition, registers)
                case Either():
                    self._either(condition, registers)
                case Fold():
                    self._fold(condition, registers)

    def _cost(self, condition: Condition, bound: set[str]) -> float:
        """About how many solutions it gives for each one so far. Filters come first, and cheap ones before dear."""
        if type(condition) is Lookup:
            keys = (c for c, term in enumerate(condition.terms) if type(term) is not Variable or term.name in bound)
            return self.store.rows_per_key(self.store.table(condition.relation), tuple(keys))
        if (found := binds(condition, bound)) is None:
            return inf
        if isinstance(condition, Test):
            return 1e18 if found and isinstance(condition.formula, Between) else -1
        if isinstance(condition, Either) and not found <= bound:
            return sum(min((max(self._cost(c, bound), 1) for c in way), default=1) for way in condition.branches)
        return 0.75

    def term(self, term: Term, registers: Registers) -> int:
        """The register that holds the term's value."""
        match term:
            case Variable(name):
                return registers[name]
            case Unary(symbol, operand):
                inner = self.term(operand, registers)
                negated = self._computed(SUBTRACT, ZERO, inner)
                return negated if symbol == "-" else self._computed(MAXIMUM, inner, negated)
            case Arithmetic(symbols, (first, *rest)):
                total = self.term(first, registers)
                for symbol, operand in zip(symbols, rest, strict=True):
                    operator = QUOTIENT if symbol == "/" and self._syntax == "datalog" else OPERATORS[symbol]
                    total = self._computed(operator, total, self.term(operand, registers))
                return total
        assert isinstance(term, Value)
        return self.register(self.store.symbols.encode(term))

    def _computed(self, operator: int, left: int, right: int) -> int:
        target = self.register()
        self.compute(operator, left, right, target)
        return target

    def _lookup(self, lookup: Lookup, registers: Registers) -> None:
        table, keys, outputs, repeated = self.store.table(lookup.relation), [], [], []
        fresh: Registers = {}
        for column, term in enumerate(lookup.terms):
            if type(term) is not Variable or term.name in registers:
                keys.append((column, self.term(term, registers)))
            elif self._mentions[term.name] > 1:
                outputs.append((column, register := self.register()))
                if fresh.setdefault(term.name, register) != register:
                    repeated.append((fresh[term.name], register))
        registers.update(fresh)
        before = None if self._sealed else self.stamped_before
        if before is not None:
            outputs.append((table.width - 1, self.register()))
        sealed = self._sealed and not self.sees_suppositions
        window = (ZERO, table.address + SEALED) if sealed else self.window(lookup)
        retry = self.match(table, keys, outputs, *window or ())
        # With nothing to bind, one row is as good as another.
        if outputs:
            self.fail = retry
        if before is not None:
            self.test(LESS, outputs[-1][1], before)
            self.uses.append(Use(table, retry + ROW, ()))
        for one, other in repeated:
            self.test(EQUAL, one, other)

    def _test(self, test: Test, registers: Registers) -> None:
        formula, target = test.formula, assignment(test, set(registers))
        if isinstance(formula, Between):
            self._interval(formula, target, registers)
        elif target:
            registers[target.name] = self.term(formula.right if formula.left is target else formula.left, registers)
        else:
            sides = self.term(formula.left, registers), self.term(formula.right, registers)
            self.test(_TESTS[formula.operator], *(sides[::-1] if formula.operator[0] == ">" else sides))

    def _interval(self, between: Between, target: Variable | None, registers: Registers) -> None:
        low, high = self.term(between.low, registers), self.term(between.high, registers)
        number = self.register() if target else self.term(between.term, registers)
        for register in (low, high) if target else (low, high, number):
            self.test(WHOLE, register, register)
        if target:
            registers[target.name] = number
            self.move(low, number)
            first, self.loose_ends = self.loose_ends, []
            retry = self.compute(ADD, number, self.register(1), number)
            self.loose_ends += first
            self.test(AT_MOST, number, high)
            self.fail = retry
        else:
            self.test(AT_MOST, low, number)
            self.test(AT_MOST, number, high)

    def _sealed_body(self, body: Body, registers: Registers) -> None:
        was_sealed, self._sealed = self._sealed, True
        self.body(body, registers)
        self._sealed = was_sealed

    def _absent(self, absent: Absent, registers: Registers) -> None:
        outer_fail, self.fail = self.fail, (none_found := self.label())
        self._sealed_body(absent.body, dict(registers))
        self.go_to(outer_fail)
        self.land(none_found)
        self.fail = outer_fail

    def _either(self, either: Either, registers: Registers) -> None:
        """Each branch leaves in `resume` where to backtrack to, which also tells the branches apart."""
        outputs = {name: self.register() for name in sorted(either.shared) if name not in registers}
        outer_fail, resume, ends = self.fail, self.register(), []
        for branch in either.branches:
            self.fail = (exhausted := self.label())
            first_use, inside = len(self.uses), dict(registers)
            self.body(branch, inside)
            for name, register in outputs.items():
                self.move(inside[name], register)
            self.move(self.register(self.fail), resume)
            taken = (resume, self.fail)
            self.uses[first_use:] = [use._replace(branches=(*use.branches, taken)) for use in self.uses[first_use:]]
            ends += self.loose_ends
            self.loose_ends = []
            self.land(exhausted)
        self.go_to(outer_fail)
        self.fail = self.emit(RESUME, 0, resume) if outputs else outer_fail
        self.loose_ends = ends
        registers.update(outputs)

    def _fold(self, fold: Fold, registers: Registers) -> None:
        """Computes the aggregate once for each combination of its inputs, and remembers it in a table."""
        inputs = [registers[name] for name in sorted(fold.needs)]
        if id(fold) not in self._totals:
            self._totals[id(fold)] = self.store.new_table(len(inputs), 1)
        totals, total = self._totals[id(fold)], self.register()
        outer_fail, self.fail = self.fail, (unknown := self.label())
        self.match(totals, list(enumerate(inputs)), [(len(inputs), total)])
        known, self.loose_ends = self.loose_ends, []
        self.land(unknown)
        self._accumulate(fold, {name: registers[name] for name in fold.needs}, total)
        self.loose_ends += [self.insert(totals, [*inputs, total]) + FAIL, *known]
        self.fail = outer_fail
        self.test(UNEQUAL, total, self.register(NO_VALUE))
        if (earlier := registers.setdefault(fold.target.name, total)) != total:
            self.test(EQUAL, total, earlier)

    def _accumulate(self, fold: Fold, registers: Registers, total: int) -> None:
        empty = empty_aggregate(fold.function, self._syntax)
        self.move(self.register(NO_VALUE) if empty is None else self.term(empty, registers), total)
        seen = None
        if fold.function in ("count", "sum") and _may_repeat(fold):
            seen = self.store.new_table(1 + max(len(terms) for terms, _ in fold.parts), 0)
            self.emit(CLEAR, seen.address)
        for terms, body in fold.parts:
            self.fail = (exhausted := self.label())
            inside = dict(registers)
            self._sealed_body(body, inside)
            values = [self.term(term, inside) for term in terms]
            if seen:
                self.insert(seen, [self.register(len(terms)), *values, *[ZERO] * (seen.width - 1 - len(terms))])
            value = self.register(1) if fold.function == "count" else values[0]
            self.compute(_FOLDS[fold.function], total, value, total)
            self.go_to(self.fail)
            self.land(exhausted)


def _own_mentions(condition: Condition) -> list[str]:
    if isinstance(condition, Lookup):
        return [term.name for term in condition.terms if type(term) is Variable]
    if isinstance(condition, Fold):
        return [*condition.needs, condition.target.name, *(n for terms, _ in condition.parts for n in names(terms))]
    return list(condition.shared if isinstance(condition, Either) else mentioned(condition))


def _may_repeat(fold: Fold) -> bool:
    """Whether two solutions can give one tuple. They cannot if the tuple holds all that tells solutions apart."""
    (terms, body), *others = fold.parts
    kept = names(terms) | fold.needs
    chosen = (c for c in body if isinstance(c, Lookup) or (isinstance(c, Test) and isinstance(c.formula, Between)))
    return bool(others) or any(isinstance(c, Either) for c in body) or any(not mentioned(c) <= kept for c in chosen)


def leading_with(body: Body, lookup: Lookup) -> Body:
    """The body, cut down to the branches that hold the lookup."""
    for at, condition in enumerate(body):
        if isinstance(condition, Either):
            for branch in condition.branches:
                if any(part is lookup for part, _ in nested(branch)):
                    return (*body[:at], *leading_with(branch, lookup), *body[at + 1 :])
    return body
