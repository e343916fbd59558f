"""Parses a policy: the notation's formulas with units on numbers, and the statements that only a policy has."""

from fractions import Fraction
from typing import cast

from ankyra.logic.operators import IFF, SUM, is_unit_word
from ankyra.logic.parser import StatementParser
from ankyra.logic.policy import OPENINGS, ROLES, is_label
from ankyra.logic.policy.syntax import (
    Citation,
    Declared,
    Parameter,
    PolicyStatement,
    Provision,
    Role,
    Skip,
    SourceFile,
    Type,
    Written,
)
from ankyra.logic.syntax import Closed, Define, Formula, Named, Quantity, Question, Term, Unary, Unknown
from ankyra.logic.tokens import NUMBER, is_string

_NOT_IN_A_POLICY = {
    Closed: "an input is closed by its case, with `complete`; all else is closed already",
    Unknown: "declare an `input`, or a `derived` value that rules give",
    Define: "declare it `derived`, and give it a rule",
}


def parse_policy(text: str, file: str | None = None) -> tuple[list[Written], list[Question]]:
    parser = _PolicyParser(text, file)
    return parser.whole(parser.policy_statements, Written, open_ended=file is None)


def parse_policy_statement(text: str) -> PolicyStatement:
    parser = _PolicyParser(text, None)
    return parser.sole(parser.policy_statements())


def parse_policy_question(text: str) -> Question:
    parser = _PolicyParser(text, None)
    return parser.sole_question(parser.question)


class _PolicyParser(StatementParser):
    def policy_statements(self) -> list[PolicyStatement]:
        start = self.at
        keyword, following = self.tokens[start : start + 2]
        self._in_question = False
        if keyword in (*OPENINGS, "rule") and is_label(following):
            if self.take("source"):
                return [SourceFile(self._text("a file"), self._text("a digest") if self.take("digest") else None)]
            if self.take("skip") or self.take("unread"):
                quotes = self._quotes()
                self.expect("because", f'write `{keyword} "the words" because "the reason".`')
                return [Skip(quotes, self._text("a reason"), keyword == "unread")]
            return [self._provision()] if keyword in ("default", "rule") else [*self._declarations()]
        found = self.statements()
        if hint := _NOT_IN_A_POLICY.get(type(found[0])):
            raise self.error(f"a policy cannot have `{keyword}`", hint, start)
        if isinstance(found[0], Named):
            raise self.error(f"`{following}` is an operator", "to name a rule so, put it in double quotes", start + 1)
        return cast(list[PolicyStatement], found)

    def _provision(self) -> Provision:
        default = self.take("default")
        self.expect("rule", "write `default rule name: ...`")
        name, overrides = self._name("the name of a rule"), []
        if self.take("overrides"):
            overrides.append(self._name("the name of a rule"))
            while self.take(","):
                overrides.append(self._name("the name of a rule"))
        citation = self._citation()
        self.expect(":", 'write `rule name overrides other cites "words" at "place": conditions => conclusion.`')
        formula = self._formula(IFF)
        self._check_scopes()
        return Provision(name, formula, default, tuple(overrides), citation)

    def _declarations(self) -> list[Declared]:
        optional, role = self.take("optional"), self.tokens[self.at]
        if role not in ROLES:
            raise self.unexpected("`input`, `output` or `derived`")
        self.at += 1
        heads: list[tuple[str, tuple[Parameter, ...]]] = []
        while not heads or self.take(","):
            heads.append((self._name("a name"), self._parameters() if self.take("(") else ()))
        kind = self._type() if self.take("in") else None
        means = self._text("what it means") if self.take("means") else None
        citation = self._citation()
        return [Declared(cast(Role, role), *head, kind, optional, means, citation) for head in heads]

    def _parameters(self) -> tuple[Parameter, ...]:
        found: dict[str, Parameter] = {}
        while not found or self.take(","):
            if (name := self._name("a name for the argument")) in found:
                raise self.error(f"{name} is listed twice", at=self.at - 1)
            found[name] = Parameter(name, self._type() if self.take("in") else Type())
        self.expect(")", "write `input claim(party, amount in USD)`")
        return tuple(found.values())

    def _type(self) -> Type:
        if self.tokens[self.at] == "%" or self.tokens[self.at + 1] in ("/", "^", "per"):
            return Type("number", self._unit())
        domain = self._domain()
        self._constant_tokens.clear()
        return Type(domain, self._unit())

    def _citation(self) -> Citation | None:
        if not self.take("cites"):
            return None
        return Citation(self._quotes(), self._text("a place") if self.take("at") else None)

    def _quotes(self) -> tuple[str, ...]:
        quotes: list[str] = []
        while not quotes or self.take(","):
            quotes.append(self._text("the document's words"))
        return tuple(quotes)

    def _text(self, what: str) -> str:
        if not is_string(self.tokens[self.at]):
            raise self.unexpected(f"{what}, in double quotes")
        if not (text := self.string()).strip():
            raise self.error(f"expected {what}, found an empty string", at=self.at - 1)
        return text

    def term(self, loosest: int = SUM) -> Term:
        start = self.at
        return self._as_term(self._expression(loosest), start)

    def _operand(self) -> Formula | Term:
        if self.tokens[self.at] in ("$", "£", "€"):
            raise self.error("a currency follows its amount, as a code", "write 100 USD")
        tree = super()._operand()
        if isinstance(tree, int | Fraction) and NUMBER.fullmatch(self.tokens[self.at - 1]) and (unit := self._unit()):
            return Quantity(tree, unit)
        if type(tree) is Unary and tree.operator == "-" and type(quantity := tree.operand) is Quantity:
            return Quantity(-quantity.amount, quantity.unit)
        return tree

    def _unit(self) -> str | None:
        """`mg/kg` and `m^2` are one unit only without spaces, so that `10 mg / weight` divides."""
        token = self.tokens[self.at]
        if is_string(token):
            return self._text("a unit")
        if self.take("%"):
            return "percent"
        if not is_unit_word(token):
            return None
        unit = self._name("a unit")
        while True:
            if self.take("per") or (self._is_joined("/") and is_unit_word(self.tokens[self.at + 1]) and self.take("/")):
                unit += "/" + self._name("a unit")
            elif self._is_joined("^") and self.tokens[self.at + 1].isdigit() and self.take("^"):
                unit += f"^{self.whole_number('a power')}"
            else:
                return unit

    def _is_joined(self, symbol: str) -> bool:
        if self.tokens[self.at] != symbol:
            return False
        before, _, after = self._starts[self.at - 1 : self.at + 2]
        return after == before + len(self.tokens[self.at - 1]) + 1
