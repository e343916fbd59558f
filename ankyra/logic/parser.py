"""Parses the statements, declarations and questions of the notation."""

from ankyra.logic.expressions import IFF, ExpressionParser, is_name
from ankyra.logic.problem import Premise, Theory
from ankyra.logic.syntax import (
    Choose,
    Closed,
    Complete,
    Formula,
    Function,
    Question,
    Sort,
    Statement,
    Term,
    Unknown,
    Value,
    ValueOf,
)
from ankyra.logic.tokens import END, is_string, is_word

_DECLARATIONS = ("sort", "var", "closed", "complete")


def parse_theory(text: str, file: str | None = None) -> Theory:
    parser = _Parser(text, file)
    premises: list[Premise] = []
    questions: list[Question] = []
    while parser.tokens[parser.at] != END:
        if parser.take("?-"):
            questions.append(parser.question())
        else:
            place = parser.place(parser.at)
            premises += [Premise(statement, place=place) for statement in parser.statements()]
        parser.end_statement()
    return Theory(tuple(premises), tuple(questions))


def parse_statement(text: str) -> Statement:
    """Exactly one statement, whose full stop may be left out."""
    parser = _Parser(text, None)
    first, *others = parser.statements()
    parser.end_statement(optional=True)
    if others or parser.tokens[parser.at] != END:
        raise parser.error("expected a single statement", "give each statement on its own")
    return first


def parse_question(text: str) -> Question:
    """Exactly one question, whose `?-` and full stop may be left out."""
    parser = _Parser(text, None)
    return parser.sole_question(parser.question)


def parse_term(text: str) -> Term:
    parser = _Parser(text, None)
    term = parser.term()
    if parser.tokens[parser.at] != END:
        raise parser.unexpected("the end of the term")
    return term


class _Parser(ExpressionParser):
    def statements(self) -> list[Statement]:
        """One formula, or the declarations of one line."""
        keyword, following = self.tokens[self.at : self.at + 2]
        if keyword in _DECLARATIONS and (is_name(following) or is_string(following)):
            self.at += 1
            if keyword == "sort":
                return [self._sort()]
            return (
                self._unknowns() if keyword == "var" else self._predicates(Closed if keyword == "closed" else Complete)
            )
        self._in_question = False
        formula = self._formula(IFF)
        self._check_scopes()
        return [formula]

    def question(self) -> Question:
        self._in_question = True
        question: Question
        if self.tokens[self.at : self.at + 2] == ["choose", "{"]:
            question = self._choose()
        else:
            start = self.at
            tree = self._expression(IFF)
            # A bare name is an atom here; an engine that knows the `var` declarations may read it as a term.
            question = self._as_formula(tree, start) if isinstance(tree, Formula | str | Function) else ValueOf(tree)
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
            options[label] = self._formula(IFF)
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
        self.expect("=")
        if not self.take("{"):
            low = self.whole_number("`{` or a range such as 1..5")
            self.expect("..")
            return Sort(name, range(low, self.whole_number("a whole number") + 1))
        members: dict[Value, None] = {}
        while not members or self.take(","):
            start = self.at
            member = self.term()
            if not isinstance(member, Value) or member in members:
                raise self.error("a sort lists names or numbers, once each", at=start)
            members[member] = None
        self.expect("}")
        self._constant_tokens.clear()
        return Sort(name, tuple(members))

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
