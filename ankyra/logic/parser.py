"""Parses the statements, declarations and questions of the notation."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

from ankyra.logic.errors import Place
from ankyra.logic.expressions import ExpressionParser
from ankyra.logic.operators import IFF, SCOPE, as_call, is_name
from ankyra.logic.problem import Premise, Theory
from ankyra.logic.syntax import (
    TRUE,
    Binder,
    Choose,
    Closed,
    Complete,
    Define,
    Formula,
    Function,
    Named,
    Question,
    Sort,
    Statement,
    Term,
    Unknown,
    ValueOf,
    unscoped,
)
from ankyra.logic.tokens import END, is_string, is_word

_DECLARATIONS = ("sort", "var", "closed", "complete", "define", "rule")
_Statement = TypeVar("_Statement")
_Placed = TypeVar("_Placed")


def parse_theory(text: str, file: str | None = None) -> Theory:
    parser = StatementParser(text, file)
    premises, questions = parser.whole(parser.statements, lambda statement, place: Premise(statement, place=place))
    return Theory(tuple(premises), tuple(questions))


def parse_statement(text: str) -> Statement:
    """Exactly one statement, whose full stop may be left out."""
    parser = StatementParser(text, None)
    return parser.sole(parser.statements())


def parse_question(text: str) -> Question:
    """Exactly one question, whose `?-` and full stop may be left out."""
    parser = StatementParser(text, None)
    return parser.sole_question(parser.question)


def parse_term(text: str) -> Term:
    parser = StatementParser(text, None)
    term = parser.term()
    if parser.tokens[parser.at] != END:
        raise parser.unexpected("the end of the term")
    return term


class StatementParser(ExpressionParser):
    def whole(
        self,
        read: Callable[[], list[_Statement]],
        placed: Callable[[_Statement, Place], _Placed],
        open_ended: bool = False,
    ) -> tuple[list[_Placed], list[Question]]:
        """All the statements and questions. If the text is `open_ended`, its last full stop may be left out."""
        statements: list[_Placed] = []
        questions: list[Question] = []
        while self.tokens[self.at] != END:
            if self.take("?-"):
                questions.append(self.question())
            else:
                place = self.place(self.at)
                statements += [placed(statement, place) for statement in read()]
            self.end_statement(optional=open_ended)
        return statements, questions

    def sole(self, statements: list[_Statement]) -> _Statement:
        self.end_statement(optional=True)
        if statements[1:] or self.tokens[self.at] != END:
            raise self.error("expected a single statement", "give each statement on its own")
        return statements[0]

    def statements(self) -> list[Statement]:
        """One formula, or the declarations of one line."""
        keyword, following = self.tokens[self.at : self.at + 2]
        self._in_question = False
        if keyword in _DECLARATIONS and (is_name(following) or is_string(following)):
            self.at += 1
            if keyword == "sort":
                return [self._sort()]
            if keyword in ("define", "rule"):
                return [self._definition() if keyword == "define" else self._named_rule()]
            return (
                self._unknowns() if keyword == "var" else self._predicates(Closed if keyword == "closed" else Complete)
            )
        formula = self._formula(IFF)
        self._check_scopes()
        return [formula]

    def question(self) -> Question:
        self._in_question = True
        question: Question
        if self.tokens[self.at : self.at + 2] == ["choose", "{"]:
            question = self._choose()
            while self.tokens[self.at] in ("given", "without"):
                scope = self._scope_of(TRUE)
                question = Choose(tuple((label, replace(scope, body=option)) for label, option in question.options))
            self.depth = 0
        else:
            start = self.at
            tree = self._whole()
            # A name, bare or applied, is an atom here. `as_meant` knows the theory, and may read it as a term.
            is_formula = isinstance(unscoped(tree), Formula | str | Function)
            is_formula = is_formula or getattr(as_call(unscoped(tree)), "name", "abs") != "abs"
            question = self._as_formula(tree, start) if is_formula else ValueOf(cast(Term, tree))
        self._check_scopes()
        return question

    def _choose(self) -> Choose:
        self.at += 2
        options: dict[str, Formula] = {}
        while True:
            label = self.tokens[self.at]
            if not is_word(label) or label in options:
                raise self.unexpected("a new label for an option", "write `choose {A: could F, B: must G}`")
            self.at += 1
            self.expect(":")
            options[label] = self._formula(SCOPE)
            if not self.take(","):
                self.expect("}")
                return Choose(tuple(options.items()))

    def _predicates(self, declare: type[Closed] | type[Complete]) -> list[Statement]:
        declared: list[Statement] = []
        while not declared or self.take(","):
            name = self._name("a predicate")
            self.expect("/", f"give the number of arguments, as in {name}/1")
            if self.tokens[self.at] == "-":
                raise self.unexpected("the number of arguments")
            declared.append(declare(name, self.whole_number("the number of arguments")))
        return declared

    def _sort(self) -> Sort:
        name = self._name("the name of a sort")
        parent = self._name("a sort") if self.take("in") else None
        self.expect("=")
        start, members = self.at, self._domain()
        if isinstance(members, str):
            raise self.error("expected `{` or a range such as 1..5", at=start)
        self._constant_tokens.clear()
        return Sort(name, members, parent)

    def _definition(self) -> Define:
        name, start = self._name("a name"), self.at
        binders: tuple[Binder, ...] = ()
        if self.take("(") and not self.take(")"):
            binders = self._binders()
            self.expect(")")
        if any(binder.sort is not None for binder in binders):
            raise self.error("a definition's parameters take no sorts", at=start)
        self.expect(":=", "write `define beside(p, q) := ...`")
        body = self._whole()
        self._scope.clear()
        self._check_scopes()
        return Define(name, binders, body.name if type(body) is Function and not body.arguments else body)

    def _named_rule(self) -> Named:
        name = self._name("the name of a rule")
        self.expect(":", "write `rule r1: ...`")
        body = self._formula(IFF)
        self._check_scopes()
        return Named(name, body)

    def _unknowns(self) -> list[Statement]:
        heads: list[tuple[str, tuple[str, ...]]] = []
        while not heads or self.take(","):
            name, sorts = self._name("the name of an unknown"), []
            if self.take("("):
                sorts.append(self._name("a sort"))
                while self.take(","):
                    sorts.append(self._name("a sort"))
                self.expect(")")
            heads.append((name, tuple(sorts)))
        self.expect("in", "say where the values lie, as in `var x in int`")
        sort = self._name("a sort, `int` or `real`")
        return [Unknown(name, sorts, sort) for name, sorts in heads]
