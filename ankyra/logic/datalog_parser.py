"""Parses Datalog files, the stratified part of what clingo reads, into the common syntax tree.

Intervals, pools and arithmetic under `not` become conditions on fresh variables, which is how clingo defines them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal, cast

from ankyra.logic.datalog_terms import OUTSIDE_DATALOG, Names, TermParser, is_symbol, is_variable
from ankyra.logic.errors import Place
from ankyra.logic.problem import Premise, Theory
from ankyra.logic.syntax import (
    FALSE,
    TRUE,
    Aggregate,
    Arithmetic,
    Atom,
    Binder,
    Compare,
    Complete,
    Comprehension,
    Exists,
    Formula,
    Implies,
    Question,
    Statement,
    Term,
    Unary,
    Unless,
    Variable,
    conjoin,
)
from ankyra.logic.tokens import END, NUMBER, is_word
from ankyra.logic.values import OPPOSITE
from ankyra.logic.walk import children, free_variables, rebuild, substitute

_AGGREGATES = ("#count", "#sum", "#min", "#max")
_Conditions = tuple[Formula, ...]
_MAX_POOLED_RULES = 100_000
_MAX_SHOWN_ARITY = 10_000


class DatalogReader:
    """Reads files that share their `#const` definitions, and questions about them."""

    def __init__(self) -> None:
        self._names = Names()

    def theory(self, sources: Iterable[tuple[str, str | None]]) -> Theory:
        """Takes (text, file name) pairs. The questions are the `?-` lines, or else what `#show` shows."""
        parsers = [_Parser(text, file, self._names) for text, file in sources]
        earlier_strings = set(self._names.strings)
        for parser in parsers:
            parser.find_constants()
        premises = [premise for parser in parsers for premise in parser.premises()]
        # A string that an earlier call has read keeps the meaning that it was given then.
        if both_ways := (self._names.strings - earlier_strings) & self._names.symbols:
            self._names.spelled_both_ways |= both_ways
            premises = [premise for parser in parsers for premise in parser.premises()]
        asked = [question for parser in parsers for question in parser.questions]
        shown = dict.fromkeys(atom for parser in parsers for atom in parser.shown)
        return Theory((*premises, *_strong_negation_constraints(self._names)), tuple(asked or shown))

    def statement(self, text: str) -> Statement:
        parser = _Parser(text, None, self._names)
        premises = parser.premises()
        if len(premises) != 1:
            raise parser.error("expected a single statement")
        return premises[0].statement

    def question(self, text: str) -> Question:
        parser = _Parser(text, None, replace(self._names, symbols=set(), strings=set(), mentions={}))
        return parser.sole_question(parser.question)


def _every(predicate: str, arity: int) -> Atom:
    return Atom(predicate, tuple(Variable(f"X{column + 1}") for column in range(arity)))


def _strong_negation_constraints(names: Names) -> list[Premise]:
    """To clingo, `-p` is another predicate, which never holds together with `p`."""
    return [
        Premise(Implies(conjoin(_every(name, arity), _every(f"-{name}", arity)), FALSE), place=place)
        for (name, arity), place in names.mentions.items()
        if (f"-{name}", arity) in names.mentions
    ]


def _bind_locals(tree: Formula) -> Formula:
    """In an aggregate, a variable that the rest of the rule does not mention is local to its element."""
    outer: set[Variable] = set()
    pending = [tree]
    while pending:
        current = pending.pop()
        if isinstance(current, Variable):
            outer.add(current)
        elif not isinstance(current, Aggregate):
            pending += children(current)

    def visit(current: object) -> object:
        if isinstance(current, Atom):
            return current
        if isinstance(current, Comprehension):
            binders = tuple(Binder(variable) for variable in free_variables(current) if variable not in outer)
            return Comprehension(current.terms, binders, current.condition)
        return rebuild(current, visit)

    return cast(Formula, visit(tree))


class _Parser(TermParser):
    def __init__(self, text: str, file: str | None, names: Names) -> None:
        super().__init__(text, file, names)
        self.questions: list[Question] = []
        self.shown: list[Atom] = []
        self._place: Place | None = None

    def _begin(self) -> None:
        super()._begin()
        self._has_aggregate = False

    def premises(self) -> list[Premise]:
        premises: list[Premise] = []
        self.at, self.questions, self.shown, self._simple_terms = 0, [], [], {}
        while (token := self.tokens[self.at]) != END:
            self._place = place = self.place(self.at)
            if (plain := self._plain_statement()) is not None:
                premises.append(Premise(plain, "given", place))
                continue
            self._begin()
            if self.take("?-"):
                self.questions.append(self.question())
            else:
                statements = self._directive(token) if token[0] == "#" and token != "#false" else self._rules()
                premises += [Premise(statement, place=place) for statement in statements]
            self.end_statement()
        return premises

    def _plain_statement(self) -> Statement | None:
        """A short cut for most facts and rules: atoms, absences and comparisons of simple terms."""
        tokens, at, mentions = self.tokens, self.at, self._names.mentions
        parts: list[Formula] = []
        while True:
            is_absent = tokens[at] == "not" and bool(parts)
            at += is_absent
            if parts and not is_absent and tokens[at] != END and tokens[at + 1] in OPPOSITE:
                sides, end = self._simple(tokens[at : at + 3 : 2]), at + 2
                if sides is None:
                    return None
                parts.append(Compare(tokens[at + 1], *sides))
            else:
                if not is_symbol(tokens[at]):
                    return None
                if tokens[at + 1] == "(":
                    end = at + 3
                    while tokens[end - 1] != END and tokens[end] == ",":
                        end += 2
                    if tokens[end] != ")" or (terms := self._simple(tokens[at + 2 : end : 2])) is None:
                        return None
                elif tokens[at + 1] in (".", ",", ":-"):
                    end, terms = at, ()
                else:
                    return None
                atom = Atom(tokens[at], terms)
                parts.append(Unless(atom) if is_absent else atom)
                mentions.setdefault((atom.predicate, len(terms)), self._place)
            at = end + 2
            if tokens[end + 1] == ".":
                break
            if tokens[end + 1] != ("," if len(parts) > 1 else ":-"):
                return None
        self.at = at
        return Implies(conjoin(*parts[1:]), parts[0]) if len(parts) > 1 else parts[0]

    def question(self) -> Question:
        start = self.at
        first, *others = self._bodies()
        if others:
            raise self.error("a question cannot hold a pool", "ask for each alternative in turn", start)
        formula = conjoin(*first)
        formula = _bind_locals(formula) if self._has_aggregate else formula
        unasked = tuple(Binder(variable) for variable in free_variables(formula) if variable.name[0] == "_")
        return Exists(unasked, formula) if unasked else formula

    def _directive(self, directive: str) -> list[Statement]:
        if self.tokens[self.at : self.at + 2] == ["#program", "base"]:
            self.at += 2
            return []
        if directive not in ("#const", "#show", "#defined"):
            raise self.error(f"{directive} is not read", "the directives are #const, #show and #defined")
        self.at += 1
        if directive == "#const":
            self._constant(self.tokens[self.at])
            self.at += 2
            self._sum()
        elif directive == "#defined" or self.tokens[self.at] != ".":
            if is_variable(self.tokens[self.at]):
                raise self.unexpected("a predicate", f"name a predicate, as in `{directive} path/2.`")
            predicate = self._predicate()
            self.expect("/", f"name a predicate, as in `{directive} path/2.`")
            arity = self.whole_number("the number of arguments")
            if not 0 <= arity <= _MAX_SHOWN_ARITY:
                raise self.error(f"the number of arguments must be 0 to {_MAX_SHOWN_ARITY:,}", at=self.at - 1)
            if directive == "#defined":
                return [Complete(predicate, arity)]
            self.shown.append(_every(predicate, arity))
        return []

    def _rules(self) -> list[Statement]:
        start = self.at
        forbids = self.take("#false") or self.tokens[start] == ":-"
        heads: Sequence[tuple[Formula, _Conditions]] = [(FALSE, ())] if forbids else self._atoms()
        bodies = self._bodies() if self.take(":-") else [()]
        self._within_pool_limit(len(heads) * len(bodies), start)
        rules: list[Statement] = []
        for (head, hoisted), body in product(heads, bodies):
            rule = Implies(conjoin(*body, *hoisted), head) if body or hoisted else head
            rules.append(_bind_locals(rule) if self._has_aggregate else rule)
        return rules

    def _within_pool_limit(self, alternatives: int, start: int) -> None:
        if alternatives > _MAX_POOLED_RULES:
            raise self.error(f"the pools here stand for more than {_MAX_POOLED_RULES:,} rules", at=start)

    def _bodies(self, separators: tuple[str, ...] = (",", ";")) -> list[tuple[Formula, ...]]:
        """A list of conditions, once for each choice from its pools."""
        start, literals = self.at, [self._literal()]
        alternatives = len(literals[0])
        while self.tokens[self.at] in separators:
            self.at += 1
            literals.append(self._literal())
            self._within_pool_limit(alternatives := alternatives * len(literals[-1]), start)
        return [tuple(part for literal in choice for part in literal) for choice in product(*literals)]

    def _literal(self) -> list[tuple[Formula, ...]]:
        """The conditions that one literal stands for, once for each choice from its pool."""
        denials = 0
        while denials < 2 and self.take("not"):
            denials += 1
        token = self.tokens[self.at]
        if token in ("#true", "#false"):
            self.at += 1
            return [(TRUE if (token == "#true") == (denials != 1) else FALSE,)]
        if not self._at_atom():
            return [(*self._comparisons(denied=denials == 1), *self._take_hoisted())]
        first_blank = len(self._blanks)
        atoms = self._atoms()
        if not denials:
            return [(atom, *hoisted) for atom, hoisted in atoms]
        blanks = set(self._blanks[first_blank:])
        absences = [(self._absence(atom, blanks), *hoisted, *self._take_hoisted()) for atom, hoisted in atoms]
        return [(absence if denials == 1 else Unless(absence), *rest) for absence, *rest in absences]

    def _absence(self, atom: Atom, blanks: set[Variable]) -> Formula:
        plain = Atom(atom.predicate, tuple(map(self._named, atom.arguments)))
        binders = tuple(Binder(term) for term in plain.arguments if isinstance(term, Variable) and term in blanks)
        return Unless(Exists(binders, plain) if binders else plain)

    def _named(self, term: Term) -> Term:
        """Computes a term outside its `not`, so that an undefined operation drops the whole instance."""
        if not isinstance(term, Unary | Arithmetic):
            return term
        variable = self._fresh()
        self._hoisted.append(Compare("=", variable, term))
        return variable

    def _at_atom(self) -> bool:
        """A symbol starts an atom, unless an operator follows it and its arguments."""
        at = self.at + (self.tokens[self.at] == "-")
        if not is_symbol(self.tokens[at]):
            return False
        at, depth = at + 1, 0
        while self.tokens[at] != END and (depth or self.tokens[at] == "("):
            depth += (self.tokens[at] == "(") - (self.tokens[at] == ")")
            at += 1
        return self.tokens[at] not in (*OPPOSITE, *_AGGREGATES, "+", "-", "*", "/", "\\", "**", "..")

    def _predicate(self) -> str:
        sign = "-" if self.take("-") else ""
        name = self.tokens[self.at]
        if not is_symbol(name):
            hint = f"a predicate starts with a small letter: write {name[:1].lower()}{name[1:]}"
            raise self.unexpected("a predicate", hint if is_variable(name) else OUTSIDE_DATALOG.get(name))
        self.at += 1
        return sign + name

    def _atoms(self) -> list[tuple[Atom, _Conditions]]:
        """An atom, or one for each alternative of `p(1, 2; 3, 4)`, with the conditions on its fresh variables."""
        predicate = self._predicate()
        atoms: list[tuple[Atom, _Conditions]] = []
        if self.take("(") and not self.take(")"):
            while not atoms or self.take(";"):
                atoms.append((Atom(predicate, self._terms()), self._take_hoisted()))
            self.expect(")")
        atoms = atoms or [(Atom(predicate), ())]
        for atom, _ in atoms:
            self._names.mentions.setdefault((predicate, len(atom.arguments)), self._place)
        return atoms

    def _comparisons(self, denied: bool) -> tuple[Formula, ...]:
        """A chain such as `1 < X < 5`. A bound beside an aggregate needs no operator."""
        left = self._side()
        chain: list[Compare] = []
        while (token := self.tokens[self.at]) in OPPOSITE or token in _AGGREGATES or self._at_bound(left):
            self.at += token in OPPOSITE
            right = self._side()
            chain.append(Compare(token if token in OPPOSITE else "<=", left, right))
            left = right
        if not chain:
            called = isinstance(left, Variable) and token == "("
            raise self.unexpected("a comparison", "a predicate starts with a small letter" if called else None)
        only = chain[0]
        if len(chain) == 1 and denied:
            return (Compare(OPPOSITE[only.operator], only.left, only.right),)
        if denied:
            sides = [self._named(side) for side in (only.left, *(link.right for link in chain))]
            chain = [Compare(link.operator, *sides[at : at + 2]) for at, link in enumerate(chain)]
        elif (
            len(chain) == 1 and only.operator == "=" and isinstance(only.left, Variable) and self._is_fresh(only.right)
        ):
            # `X = 1..3` and `X = (a; b)` need no variable between.
            return (substitute(self._hoisted.pop(), {cast(Variable, only.right).name: only.left}),)
        return (Unless(conjoin(*chain)),) if denied else tuple(chain)

    def _at_bound(self, left: Term) -> bool:
        token = self.tokens[self.at]
        return isinstance(left, Aggregate) and (is_word(token) or token in ("-", "(") or bool(NUMBER.fullmatch(token)))

    def _side(self) -> Term:
        function = self.tokens[self.at]
        if function not in _AGGREGATES:
            return self._term()
        self.deeper()
        self.at += 1
        self.expect("{")
        outer_hoisted, self._has_aggregate = self._hoisted, True
        parts: list[Comprehension] = []
        while not parts or self.take(";"):
            self._hoisted = []
            terms, hoisted = self._terms(), self._take_hoisted()
            bodies = self._bodies(separators=(",",)) if self.take(":") else [()]
            parts += [Comprehension(terms, (), conjoin(*body, *hoisted)) for body in bodies]
        self.expect("}", "write `#count { X : p(X) }`")
        self._hoisted = outer_hoisted
        self.depth -= 1
        return Aggregate(cast(Literal["count", "sum", "min", "max"], function[1:]), tuple(parts))
