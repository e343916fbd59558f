"""A problem as an SMT-LIB 2.6 script: the theory, numbered checks, and a comment on how to read their results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from ankyra.exchange.smt_formulas import Formulas
from ankyra.exchange.smt_signature import BOOL, THING, Typed
from ankyra.exchange.smt_text import Expression, comment, joined, written
from ankyra.logic import syntax as s
from ankyra.logic.core import Wanted, read_core
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem
from ankyra.logic.questions import as_meant
from ankyra.logic.rules import is_about_solutions
from ankyra.logic.vocabulary import holds, size
from ankyra.logic.walk import children, rebuild, substitute, subtrees

_MAX_CHECKS = 10_000
_MAX_SOLUTIONS = 30
_ANY = s.Variable("?_")
_FIRST_THAT_HOLDS = "The outcome is that of the first line that holds."


def write_smtlib(problem: Problem, answer: Callable[[Problem], object]) -> str:
    """`answer` is asked only for what SMT-LIB cannot compute, such as `least t`. The script then tests that value."""
    if problem.syntax != "ank" or problem.meaning != "classical":
        raise UnsupportedError("Datalog and one-way rules are not classical logic, so SMT-LIB cannot say them")
    try:
        return _Script(as_meant(problem), answer).text()
    except RecursionError:
        raise LimitError("a term is nested too deeply") from None


class _Script:
    def __init__(self, problem: Problem, answer: Callable[[Problem], object]) -> None:
        self._core = core = read_core(problem)
        if core.usage.closes:
            raise UnsupportedError("`unless`, `closed` and totals over what is derived have no meaning in SMT-LIB")
        self._answer = answer
        self._formulas = Formulas(core, self._claim)
        self._signature = self._formulas.signature
        scopes = (part for part in subtrees(problem.question) if isinstance(part, s.Without))
        self._droppable = {core.vocabulary.rules[name]: name for scope in scopes for name in scope.rules}
        # The `given` and `without` under which checks are being written.
        self._given: list[s.Formula] = []
        self._without = _left_out(core.question.term if isinstance(core.question, Wanted) else core.question)
        self._checks: list[list[Expression]] = []
        self._numbers: dict[object, int] = {}
        self._claims: dict[s.Term, s.Value] = {}
        self._confirmations: list[s.Formula] = []

    def text(self) -> str:
        theory = list(self._theory())
        self._spoken_of = {key: set(places) for key, places in self._formulas.spoken_of.items()}
        lines = [("inconsistent", _denied(self._could(s.TRUE)))]
        how, outcomes = self._outcomes()
        lines += [("Ankyra's own value is wrong", _denied(check)) for check in self._confirmations]
        body = [
            written(command) for command in (*theory, *(command for each in self._checks for command in ("", *each)))
        ]
        head = [
            f"The question: {show(self._core.problem.question)}",
            "",
            "Run `z3 FILE` or `cvc5 --incremental --finite-model-find FILE`. Each check prints sat or unsat, in order;",
            "unknown decides nothing. Below, sat(2) means that check 2 printed sat.",
            how,
            *(f"    {outcome}  <-  {show(condition)}" for outcome, condition in (*lines, *outcomes)),
            "",
            "$ann is a name, ?x a variable, and p/2 has two arguments."
            + " A date is its days from 1970-01-01." * self._core.usage.has_dates,
        ]
        options = ["(set-info :smt-lib-version 2.6)", "(set-option :produce-models true)", "(set-logic ALL)", ""]
        return "\n".join(
            [*map(comment, head), *options, *map(written, self._signature.declarations()), *body, "(exit)", ""]
        )

    def _premises(self) -> Iterator[tuple[int, Expression]]:
        for index, (premise, formula) in enumerate(zip(self._core.problem.premises, self._core.formulas, strict=True)):
            if isinstance(premise.statement, s.Unknown):
                yield index, self._formulas.declaration(premise.statement)
            else:
                yield index, self._formulas.formula(formula, {})

    def _theory(self) -> Iterator[Expression]:
        yield ""
        for index, formula in self._premises():
            premise = self._core.problem.premises[index]
            yield comment(f"{f'{premise.place}: ' if premise.place else ''}{show(premise.statement)}.")
            if index in self._droppable:
                yield "define-fun", f"|premise {index + 1}|", (), BOOL, formula
            elif formula != "true":
                yield "assert", ("!", formula, ":named", f"|premise {index + 1}|")

    def _check(self, title: str, assertions: Iterable[Expression], shown: Sequence[Expression] = ()) -> s.Formula:
        """Adds a check of the theory, under the present `given` and `without`, and returns `sat(n)`."""
        kept = [f"|premise {at + 1}|" for at, name in self._droppable.items() if name not in self._without]
        asserted = [*kept, *(self._formulas.formula(each, {}) for each in self._given), *assertions]
        if len(self._checks) == _MAX_CHECKS:
            raise LimitError(f"the question needs more than {_MAX_CHECKS:,} checks")
        title += "".join(f", given {show(each)}" for each in self._given) + "".join(
            f", without {n}" for n in self._without
        )
        commands: list[Expression] = [("assert", each) for each in asserted if each != "true"]
        commands += [("check-sat",), *([("get-value", tuple(shown))] if shown else [])]
        self._checks.append([comment(f"Check {len(self._checks) + 1}: {title}"), "(push 1)", *commands, "(pop 1)"])
        return s.Atom("sat", (len(self._checks),))

    def _could(self, formula: s.Formula) -> s.Formula:
        if (key := (formula, *self._given, *self._without)) not in self._numbers:
            built = self._formulas.formula(formula, {})
            self._check("the theory" + f" and {show(formula)}" * (formula != s.TRUE), [built])
            self._numbers[key] = len(self._checks)
        return s.Atom("sat", (self._numbers[key],))

    def _must(self, formula: s.Formula) -> s.Formula:
        return _denied(self._could(s.negate(formula)))

    @contextmanager
    def _under(self, scope: s.Given | s.Without) -> Iterator[None]:
        outer = self._given, self._without
        if isinstance(scope, s.Given):
            self._given = [*self._given, scope.condition]
        else:
            self._without = list(dict.fromkeys((*self._without, *scope.rules)))
        yield
        self._given, self._without = outer

    def _outcomes(self) -> tuple[str, list[tuple[str, s.Formula]]]:
        question = self._core.question
        if isinstance(question, Wanted):
            has_none = [("no value", _denied(self._verdict(question.defined)))] * (question.defined != s.TRUE)
            return _FIRST_THAT_HOLDS, [*has_none, *self._value(question.term)]
        if isinstance(question, s.Choose):
            how = "Unless it is inconsistent, the answer is the one option that holds; otherwise it is ambiguous."
            return how, [(label, self._verdict(option)) for label, option in question.options]
        if not (names := [binder.variable.name for binder in self._core.variables]):
            return _FIRST_THAT_HOLDS, self._yes_or_no(question)
        ranges = [members for members in self._core.vocabulary.sorts.values() if size(members) <= _MAX_CHECKS]
        named = dict.fromkeys((*self._core.usage.constants, *(member for members in ranges for member in members)))
        lines = []
        for row in product(named, repeat=len(names)):
            binding = dict(zip(names, row, strict=True))
            label = ", ".join(f"{name} = {show(value)}" for name, value in binding.items())
            lines.append((label, self._verdict(substitute(question, binding))))
        return (
            "Unless it is inconsistent, each binding that holds follows. Only the values that are named are tried.",
            lines,
        )

    def _yes_or_no(self, question: Any) -> list[tuple[str, s.Formula]]:
        if isinstance(question, s.Given | s.Without):
            with self._under(question):
                return [("no", _denied(self._could(s.TRUE))), *self._yes_or_no(question.body)]
        if self._needs_several(question):
            return [("yes", self._over_checks(question)), ("no", s.TRUE)]
        return [("yes", self._must(question)), ("no", _denied(self._could(question))), ("independent", s.TRUE)]

    def _value(self, term: Any) -> list[tuple[str, s.Formula]]:
        if isinstance(term, s.Given | s.Without):
            with self._under(term):
                return self._value(term.body)
        if any(map(is_about_solutions, subtrees(term))) and not isinstance(term, s.Solution):
            return [(f"the value of {show(self._over_checks(term))}", s.TRUE)]
        terms = term.terms if isinstance(term, s.Solution) else (term,)
        is_open, shown = self._different_solutions(terms, 2), self._surveyed(terms)
        is_unnamed = self._signature.is_plain and any(each.sort == THING for each in shown)
        self._check(
            "one solution, which is an error if there is none",
            [],
            [*(each.expression for each in shown), *self._signature.names() * is_unnamed],
        )
        return [("independent", is_open), ("what the last check prints", s.TRUE)]

    def _needs_several(self, tree: Any) -> bool:
        """Whether the formula speaks of several solutions other than through a value, such as `least t`."""
        if isinstance(tree, s.Modal | s.Determined):
            return True
        if isinstance(tree, s.Given | s.Without):
            return isinstance(s.unscoped(tree), s.Formula)
        return not is_about_solutions(tree) and any(map(self._needs_several, children(tree)))

    def _verdict(self, formula: Any) -> s.Formula:
        """Where a yes or a no is wanted, a formula about one solution means `must`."""
        if not self._needs_several(formula):
            return self._must(formula)
        return s.And(tuple(map(self._verdict, formula.parts))) if type(formula) is s.And else self._over_checks(formula)

    def _over_checks(self, tree: Any) -> Any:
        """The formula or term, with the results of checks in place of what it says of the solutions."""
        match tree:
            case s.Modal(mode, body):
                return self._could(body) if mode == "could" else self._must(body)
            case s.Determined(terms):
                return _denied(self._different_solutions(terms, 2))
            case s.Given(body) | s.Without(body) if self._needs_several(tree):
                with self._under(tree):
                    return s.And((self._could(s.TRUE), self._verdict(body)))
            case s.Forall(binders, body) | s.Exists(binders, body):
                cases = [self._over_checks(substitute(body, row)) for row in self._formulas.rows(binders)]
                return (s.conjoin if type(tree) is s.Forall else s.disjoin)(*cases)
            case s.Within(term, sort) if isinstance(value := self._over_checks(term), s.Value):
                members = self._core.vocabulary.finite(sort)
                return s.Within(value, sort) if members is None else s.Truth(holds(members, value))
            case s.Aggregate("count" | "sum" as function, (part,)):
                counted = s.Conditional(part.condition, 1 if function == "count" else part.terms[0], 0)
                parts = [self._over_checks(substitute(counted, row)) for row in self._formulas.rows(part.binders)]
                return s.Arithmetic(("+",) * len(parts), (0, *parts)) if parts else 0
        if is_about_solutions(tree):
            return self._claim(tree)
        if isinstance(tree, s.Atom | s.Function | s.Comprehension) or (tree, 0) in self._core.vocabulary.unknowns:
            raise UnsupportedError(f"put `could` or `must` before `{show(tree)}`, as before the rest of the question")
        return rebuild(tree, self._over_checks)

    def _claim(self, term: Any) -> s.Value:
        """Ankyra's value for a term about all the solutions. Checks are added that confirm it."""
        if isinstance(term, s.Given | s.Without):
            with self._under(term):
                return self._claim(term.body)
        scoped = _as_written(term)
        for condition in self._given:
            scoped = s.Given(scoped, condition)
        scoped = s.Without(scoped, tuple(self._without)) if self._without else scoped
        if scoped not in self._claims:
            value = self._answer(replace(self._core.problem, question=s.ValueOf(scoped)))
            if not isinstance(value, s.Value):
                raise UnsupportedError(f"SMT-LIB can only test a value of `{show(scoped)}`, and Ankyra finds none")
            self._claims[scoped] = value
            self._confirmations += self._confirming(term, value)
        return self._claims[scoped]

    def _confirming(self, term: Any, value: Any) -> list[s.Formula]:
        if isinstance(term, s.Solutions):
            if value > _MAX_SOLUTIONS:
                raise LimitError(f"SMT-LIB needs a copy of the theory for each solution, and there are {value:,}")
            return [
                self._different_solutions(term.terms, value),
                _denied(self._different_solutions(term.terms, value + 1)),
            ]
        if is_about_solutions(term):
            beyond = s.Compare("<" if term.operator == "least" else ">", term.operand, value)
            return [self._could(s.Compare("=", term.operand, value)), _denied(self._could(beyond))]
        return [self._verdict(s.Compare("=", term, value))]

    def _different_solutions(self, terms: Sequence[Any], number: int) -> s.Formula:
        """A check for so many solutions, each two of which differ on one of the terms."""
        if not number:
            return s.TRUE
        assertions: list[Expression] = []
        tables = [self._surveyed(terms)]
        for copy in range(2, number + 1):
            self._signature.copy = copy
            assertions += (formula for at, formula in self._premises() if self._droppable.get(at) not in self._without)
            assertions += (self._formulas.formula(condition, {}) for condition in self._given)
            tables.append(self._surveyed(terms))
        self._signature.copy = 1
        for one, other in combinations(tables, 2):
            assertions.append(
                joined("or", (self._formulas.compare("!=", *pair) for pair in zip(one, other, strict=True)))
            )
        listed = ", ".join(show(_as_written(term)) for term in terms)
        return self._check(f"{number} solutions that differ on {listed}; ~2 marks the second", assertions)

    def _surveyed(self, terms: Sequence[Any]) -> list[Typed]:
        cells = [cell for term in terms for cell in (self._atoms(term) if _is_whole_predicate(term) else [term])]
        formulas = self._formulas
        return [
            Typed(formulas.formula(c, {}), BOOL) if isinstance(c, s.Formula) else formulas.term(c, {}) for c in cells
        ]

    def _atoms(self, pattern: s.Atom) -> list[s.Atom]:
        """A predicate's table has the rows that the theory speaks of."""
        places = self._spoken_of.get((pattern.predicate, len(pattern.arguments)), ())
        if any(values is None or size(values) > _MAX_CHECKS for place in places for values in place):
            raise UnsupportedError(f"{pattern.predicate} is spoken of beyond finite sorts, so it has no table")
        return sorted(
            {s.Atom(pattern.predicate, row) for place in places for row in product(*filter(None, place))}, key=show
        )


def _left_out(question: Any) -> list[str]:
    """The rules that the whole question leaves out."""
    if not isinstance(question, s.Given | s.Without):
        return []
    return [*(question.rules if isinstance(question, s.Without) else ()), *_left_out(question.body)]


def _is_whole_predicate(term: Any) -> bool:
    return type(term) is s.Atom and _ANY in term.arguments


def _as_written(tree: Any) -> Any:
    """In `solutions(p)`, the core has atoms where the question has terms."""
    if isinstance(tree, s.Solutions):
        return s.Solutions(tuple(map(_as_written, tree.terms)))
    if type(tree) is not s.Atom:
        return tree
    return (
        s.Function(tree.predicate, tree.arguments)
        if tree.arguments and not _is_whole_predicate(tree)
        else tree.predicate
    )


def _denied(formula: s.Formula) -> s.Formula:
    if type(formula) is s.Atom:
        return s.Atom("sat" if formula.predicate == "unsat" else "unsat", formula.arguments)
    return s.negate(formula)
