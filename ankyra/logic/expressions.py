"""Parses the formulas and terms of the notation.

They share one precedence-climbing loop, because `(`, `p` and `p(a)` can start either. A name is read as a term, and
becomes an atom when a formula is wanted there.
"""

import re
from datetime import date
from fractions import Fraction
from typing import Literal, cast

from ankyra.logic.syntax import (
    FALSE,
    TRUE,
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Binder,
    Compare,
    Comprehension,
    Distinct,
    Exists,
    Forall,
    Formula,
    Function,
    Iff,
    Implies,
    Modal,
    Not,
    Or,
    Term,
    Unary,
    Unless,
    Variable,
    Xor,
)
from ankyra.logic.tokens import END, NAME_CHARACTER, NUMBER, STRING, Tokens, is_string, is_word
from ankyra.logic.values import decimal_places

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TOKEN = re.compile(
    rf"([(),&]|(?:{_DATE.pattern}|{NUMBER.pattern})(?!{NAME_CHARACTER})|[\ufeff\u200b]|\??{NAME_CHARACTER}+"
    rf"|#[^\n]*|{STRING}|<=>|<->|=>|->|<=|>=|!=|\?-|\.\.|\S)"
)

_SPELLINGS = {
    **dict.fromkeys(("~", "¬"), "not"),
    **dict.fromkeys(("and", "∧"), "&"),
    **dict.fromkeys(("or", "∨"), "|"),
    **dict.fromkeys(("->", "⇒", "→"), "=>"),
    **dict.fromkeys(("<->", "⇔", "↔", "⟷"), "<=>"),
    "⊕": "xor",
    "∀": "forall",
    "∃": "exists",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "×": "*",
    "÷": "/",
}
RESERVED = frozenset(
    ("not", "and", "or", "xor", "forall", "exists", "in", "if", "for", "could", "must", "unless", "true", "false")
)

IFF, IMPLIES, OR, AND, COMPARISON, SUM, PRODUCT, UNARY = range(1, 9)
PRECEDENCE = {
    "<=>": IFF,
    "=>": IMPLIES,
    "|": OR,
    "xor": OR,
    "&": AND,
    "+": SUM,
    "-": SUM,
    **dict.fromkeys(("=", "!=", "<", "<=", ">", ">="), COMPARISON),
    **dict.fromkeys(("*", "/", "mod"), PRODUCT),
}
_AGGREGATES = ("count", "sum", "min", "max")
_HINTS_AFTER_STATEMENT = {
    ",": "join conditions with &",
    ":": 'a rule is written `conditions => conclusion`; for Datalog use a .dl file or syntax="datalog"',
    "?": "a question is written `?- formula.`",
    "if": "a rule is written `conditions => conclusion`",
    "unless": "`unless` is a condition: write `p & unless q => r`",
    "%": "a comment starts with #; for a percentage, divide by 100",
}


def is_name(token: str) -> bool:
    return token not in RESERVED and is_word(token) and not NUMBER.fullmatch(token)


class ExpressionParser(Tokens):
    def __init__(self, text: str, file: str | None) -> None:
        super().__init__(text, file, _TOKEN, "#")
        self.tokens = [_SPELLINGS.get(token, token) for token in self.tokens]
        self._in_question = False
        self._scope: list[str] = []
        # Within one statement: every name that was bound, and the tokens that were read as constants.
        self._bound: set[str] = set()
        self._constant_tokens: list[int] = []

    def hint_after_statement(self, token: str) -> str | None:
        return _HINTS_AFTER_STATEMENT.get(token) or super().hint_after_statement(token)

    def _name(self, what: str) -> str:
        token = self.tokens[self.at]
        if is_string(token):
            return self.string()
        if not is_name(token):
            raise self.unexpected(what)
        self.at += 1
        return token

    def _formula(self, loosest: int) -> Formula:
        start = self.at
        return self._as_formula(self._expression(loosest), start)

    def term(self, loosest: int = SUM) -> Term:
        start = self.at
        return self._as_term(self._expression(loosest), start)

    def _as_formula(self, tree: Formula | Term, start: int) -> Formula:
        if type(tree) is Function:
            if tree.name == "distinct" and len(tree.arguments) > 1 and self.tokens[start][0] != '"':
                return Distinct(tree.arguments)
            return Atom(tree.name, tree.arguments)
        if type(tree) is str:
            if self._constant_tokens and self._constant_tokens[-1] >= start:
                self._constant_tokens.pop()
            return Atom(tree)
        if isinstance(tree, Unary) and tree.operator == "abs":
            return Atom("abs", (tree.operand,))
        if not isinstance(tree, Formula):
            hint = "write `not` for negation" if self.tokens[start] == "-" else "write an atom or a comparison"
            raise self.error("expected a formula, found a value", hint, start)
        return tree

    def _as_term(self, tree: Formula | Term, start: int) -> Term:
        if type(tree) is Function and not tree.arguments:
            return tree.name
        if type(tree) not in (str, Variable, int) and isinstance(tree, Formula):
            quotable = self.tokens[start] in RESERVED
            hint = f'as a name, write "{self.tokens[start]}"' if quotable else "join comparisons with &"
            raise self.error("expected a value, found a formula", hint, start)
        return cast(Term, tree)

    def _expression(self, loosest: int) -> Formula | Term:
        outer_depth, start = self.depth, self.at
        self.deeper()
        tree = self._operand()
        while (level := PRECEDENCE.get(self.tokens[self.at], 0)) >= loosest:
            if level >= SUM:
                tree = self._arithmetic(self._as_term(tree, start), level)
            elif level == COMPARISON:
                left, symbol = self._as_term(tree, start), self.tokens[self.at]
                self.at += 1
                tree = Compare(symbol, left, self.term())
            else:
                tree = self._connective(self._as_formula(tree, start), level)
        self.depth = outer_depth
        return tree

    def _connective(self, left: Formula, level: int) -> Formula:
        symbol = self.tokens[self.at]
        if symbol in ("&", "|"):
            parts = [left]
            while self.take(symbol):
                parts.append(self._formula(level + 1))
            return And(tuple(parts)) if symbol == "&" else Or(tuple(parts))
        self.at += 1
        if symbol == "=>":
            return Implies(left, self._formula(IMPLIES))
        self.deeper()
        return (Xor if symbol == "xor" else Iff)(left, self._formula(level + 1))

    def _arithmetic(self, first: Term, level: int) -> Term:
        symbols, operands = [], [first]
        while PRECEDENCE.get(self.tokens[self.at]) == level:
            symbols.append(self.tokens[self.at])
            self.at += 1
            operands.append(self.term(level + 1))
        last = operands[-1]
        if symbols == ["/"] and isinstance(first, int) and isinstance(last, int) and last > 0:
            # `1/3` is the only way to write that constant.
            ratio = Fraction(first, last)
            if ratio.denominator == last and decimal_places(ratio) is None:
                return ratio
        return Arithmetic(tuple(symbols), tuple(operands))

    def _operand(self) -> Formula | Term:
        token = self.tokens[self.at]
        if token in RESERVED:
            return self._keyword(token)
        if token.isidentifier():
            return self._named(token)
        if token[:1] == "?" and is_word(token[1:]):
            self.at += 1
            return Variable(token)
        if NUMBER.fullmatch(token):
            return self.number()
        if self.take("("):
            tree = self._expression(IFF)
            self.expect(")", _HINTS_AFTER_STATEMENT.get(self.tokens[self.at]))
            return tree
        if self.take("-"):
            return -self.number() if NUMBER.fullmatch(self.tokens[self.at]) else Unary("-", self.term(UNARY))
        if _DATE.fullmatch(token):
            return self._date(token)
        if is_string(token):
            name = self.string()
            return Function(name, self._arguments()) if self.take("(") else name
        if is_word(token):
            return self._named(token)
        raise self.unexpected("a formula or a value", "equality is a single =" if token == "=" else None)

    def _date(self, token: str) -> date:
        try:
            day = date.fromisoformat(token)
        except ValueError:
            raise self.error(f"{token} is not a date", "write year-month-day; to subtract, add spaces") from None
        self.at += 1
        return day

    def _keyword(self, token: str) -> Formula:
        if token in ("could", "must") and not self._in_question:
            raise self.error(f"`{token}` belongs in a question", f'as a name, write "{token}"')
        stands_alone = self.tokens[self.at + 1] in (",", ")")
        if token in ("in", "if", "for", "xor") or (stands_alone and token not in ("true", "false")):
            raise self.error(f"`{token}` is a reserved word", f'as a name, write "{token}"')
        self.at += 1
        if token in ("true", "false"):
            return TRUE if token == "true" else FALSE
        if token in ("forall", "exists"):
            binders = self._binders()
            body = self._formula(COMPARISON)
            del self._scope[-len(binders) :]
            return (Forall if token == "forall" else Exists)(binders, body)
        body = self._formula(COMPARISON)
        if token in ("not", "unless"):
            return Not(body) if token == "not" else Unless(body)
        return Modal("could" if token == "could" else "must", body)

    def _named(self, name: str) -> Formula | Term:
        self.at += 1
        if not self.take("("):
            if name in self._scope:
                return Variable(name)
            self._constant_tokens.append(self.at - 1)
            return name
        if (name in _AGGREGATES or name == "distinct") and (keyword := self._find_for()):
            part = self._comprehension(keyword)
            if name == "distinct":
                return Distinct(part)
            return Aggregate(cast(Literal["count", "sum", "min", "max"], name), (part,))
        arguments = self._arguments()
        return Unary("abs", arguments[0]) if name == "abs" and len(arguments) == 1 else Function(name, arguments)

    def _find_for(self) -> int | None:
        """Where the `for` stands that follows the first argument, if one does."""
        at, depth = self.at, 0
        while (token := self.tokens[at]) not in (END, ".") and (depth or token not in (",", ")", "for")):
            depth += (token == "(") - (token == ")")
            at += 1
        return at if token == "for" else None

    def _arguments(self) -> tuple[Term, ...]:
        arguments = [] if self.tokens[self.at] == ")" else [self.term()]
        while self.take(","):
            arguments.append(self.term())
        if not self.take(")"):
            spaced = is_word(self.tokens[self.at])
            raise self.unexpected("`,` or `)`", 'a name with spaces takes quotes, as in "New York"' if spaced else None)
        return tuple(arguments)

    def _binders(self) -> tuple[Binder, ...]:
        """Reads `x, y in s, z`, where a sort covers the unsorted names before it, and brings them into scope."""
        names: list[str] = []
        sorts: list[str | None] = []
        while not names or self.take(","):
            name = self.tokens[self.at]
            if not is_name(name.removeprefix("?")) and not (name[:1] == "?" and is_word(name[1:])):
                raise self.unexpected("a variable")
            if name in names:
                raise self.error(f"{name} is listed twice")
            self.at += 1
            names.append(name)
            if self.take("in"):
                sorts += [self._name("a sort")] * (len(names) - len(sorts))
        sorts += [None] * (len(names) - len(sorts))
        self._scope += names
        self._bound.update(names)
        return tuple(Binder(Variable(name), sort) for name, sort in zip(names, sorts, strict=True))

    def _comprehension(self, keyword: int) -> Comprehension:
        """The term stands before its binders, so they are read first."""
        start, self.at = self.at, keyword + 1
        binders = self._binders()
        while self.take("for"):
            binders += self._binders()
        resume, self.at = self.at, start
        term = self.term()
        self.expect("for")
        self.at = resume
        condition = self._formula(IFF) if self.take("if") else TRUE
        self.expect(")")
        del self._scope[-len(binders) :]
        return Comprehension((term, *(binder.variable for binder in binders)), binders, condition)

    def _check_scopes(self) -> None:
        if self._bound:
            for at in self._constant_tokens:
                if (name := self.tokens[at]) in self._bound:
                    hint = f"a quantifier takes only what follows it directly; bracket it, as in forall {name} (...)"
                    raise self.error(f"{name} is used outside its quantifier", hint, at)
            self._bound.clear()
        self._constant_tokens.clear()
