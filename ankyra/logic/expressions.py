"""Parses the formulas and terms of the notation.

They share one precedence-climbing loop, because `(`, `p` and `p(a)` can start either. A name is read as a term, and
becomes an atom when a formula is wanted there.
"""

import re
from dataclasses import replace
from datetime import date
from fractions import Fraction
from typing import Literal, cast

from ankyra.logic.operators import (
    COMPARISON,
    COUNTS,
    EXTREMES,
    IFF,
    IMPLIES,
    OPERATIONS,
    PRECEDENCE,
    RESERVED,
    SCOPE,
    SPELLINGS,
    SUM,
    UNARY,
    as_call,
    is_name,
    operation,
)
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
    Conditional,
    Counted,
    Distinct,
    Domain,
    Exists,
    Forall,
    Formula,
    Function,
    Given,
    Iff,
    Implies,
    Member,
    Modal,
    Not,
    Or,
    Selection,
    SetOf,
    Term,
    Tuple,
    Unary,
    Unless,
    Value,
    Variable,
    Within,
    Without,
    Xor,
    unscoped,
)
from ankyra.logic.tokens import (
    END,
    MAX_NESTING,
    NAME_CHARACTER,
    NUMBER,
    OPEN_STRING,
    STRING,
    Tokens,
    is_string,
    is_word,
)
from ankyra.logic.values import decimal_places

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TOKEN = re.compile(
    rf"(?=\S)([(),&]|[A-Za-z_][A-Za-z0-9_]*+(?![^\x00-\x7f])|(?:{_DATE.pattern}|{NUMBER.pattern})(?!{NAME_CHARACTER})|[\ufeff\u200b]|\??{NAME_CHARACTER}+"
    rf"|#[^\n]*|{STRING}|{OPEN_STRING}|:=|\*\*|<=>|<->|=>|->|<=|>=|!=|\?-|\.\.|\S)"
)

_AGGREGATES = ("count", "sum", "min", "max")
_SPECIAL = RESERVED | {*EXTREMES}
_COMMON_FORMULAS = frozenset((Compare, And, Or, Not, Implies, Iff, Xor, Forall, Exists, Modal))
_COMMON_TERMS = frozenset((str, Variable, int, Function, Arithmetic))
_HINTS_AFTER_STATEMENT = {
    ",": "join conditions with &",
    ":": 'a rule is written `conditions => conclusion`; for Datalog use a .dl file or syntax="datalog"',
    "?": "a question is written `?- formula.`",
    "if": "a rule is written `conditions => conclusion`",
    "unless": "`unless` is a condition: write `p & unless q => r`",
    **dict.fromkeys(("given", "without"), "`given` and `without` belong in a question"),
    "%": "a comment starts with #; for a percentage, divide by 100",
}


class ExpressionParser(Tokens):
    def __init__(self, text: str, file: str | None) -> None:
        super().__init__(text, file, _TOKEN, "#")
        self.tokens = list(map(SPELLINGS.get, self.tokens, self.tokens))
        self._in_question = False
        self._scope: list[str] = []
        # Within one statement: every name that was bound, and the tokens that were read as constants.
        self._bound: set[str] = set()
        self._constant_tokens: list[int] = []

    def hint_after_statement(self, token: str) -> str | None:
        if self.tokens[self.at - 1] in ("input", "output", "derived", "optional", "default", "source", "skip"):
            return "this is a policy's statement; `solve` and `Policy` read policies"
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
        token, following = self.tokens[start], self.tokens[start + 1]
        if following != "(" and PRECEDENCE.get(following, 0) < loosest:
            # Most terms are one token.
            if token.isdigit() and token.isascii():
                return self.number()
            if token.isidentifier() and token not in _SPECIAL:
                return self._named(token)  # type: ignore[return-value]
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
        if type(tree) in _COMMON_FORMULAS:
            return tree  # type: ignore[return-value]
        if call := as_call(tree):
            return Atom(call.name, call.arguments)
        if isinstance(tree, Given | Without):
            return replace(tree, body=self._as_formula(tree.body, start))
        if not isinstance(tree, Formula):
            hint = "write `not` for negation" if self.tokens[start] == "-" else "write an atom or a comparison"
            raise self.error("expected a formula, found a value", hint, start)
        return tree

    def _as_term(self, tree: Formula | Term, start: int) -> Term:
        if type(tree) is Function and not tree.arguments:
            return tree.name
        if type(tree) not in _COMMON_TERMS and isinstance(unscoped(tree), Formula):
            quotable = self.tokens[start] in RESERVED
            hint = f'as a name, write "{self.tokens[start]}"' if quotable else "join comparisons with &"
            raise self.error("expected a value, found a formula", hint, start)
        return cast(Term, tree)

    def _expression(self, loosest: int) -> Formula | Term:
        outer_depth, start = self.depth, self.at
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.deeper()
        token = self.tokens[start]
        tree = self._named(token) if token.isidentifier() and token not in RESERVED else self._operand()
        while (level := PRECEDENCE.get(self.tokens[self.at], 0)) >= loosest:
            if level >= SUM:
                tree = self._arithmetic(self._as_term(tree, start), level)
            elif level == COMPARISON:
                if self.tokens[self.at] == "not" and self.tokens[self.at + 1] != "in":
                    break
                tree = self._comparison(self._as_term(tree, start))
            elif level == SCOPE:
                tree = self._scope_of(tree)
            else:
                tree = self._connective(self._as_formula(tree, start), level)
        self.depth = outer_depth
        return tree

    def _whole(self) -> Formula | Term:
        """All that a pair of brackets can hold."""
        return self._expression(SCOPE if self._in_question else IFF)

    def _comparison(self, left: Term) -> Formula:
        symbol = self.tokens[self.at]
        self.at += 1 + (symbol == "not")
        if symbol not in ("in", "not"):
            return Compare(symbol, left, self.term())
        found = Member(left, self._set()) if self.take("{") else Within(left, self._sort_or_range())
        return Not(found) if symbol == "not" else found

    def _scope_of(self, body: Formula | Term) -> Given | Without:
        self.deeper()
        if self.take("given"):
            return Given(body, self._formula(IFF))
        self.at += 1
        rules = [self._name("the name of a rule")]
        while self.tokens[self.at] == "," and self.tokens[self.at + 2] != ":":
            self.at += 1
            rules.append(self._name("the name of a rule"))
        return Without(body, tuple(rules))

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
        if self.take("^"):
            return Arithmetic(("^",), (first, self.term(UNARY)))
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
            return self._conditional() if token == "if" else self._keyword(token)
        if token[:1] == "?" and is_word(token[1:]):
            self.at += 1
            return Variable(token)
        if NUMBER.fullmatch(token):
            return self.number()
        if self.take("("):
            start, tree = self.at, self._whole()
            if (
                self.tokens[self.at] == ","
                and self.tokens[self.at + 1] != ")"
                and not isinstance(unscoped(tree), Formula)
            ):
                self.at += 1
                return Tuple((self._as_term(tree, start), *self._arguments()))
            self.expect(")", _HINTS_AFTER_STATEMENT.get(self.tokens[self.at]))
            return tree
        if self.take("{"):
            return self._set()
        if self.take("-"):
            is_constant = NUMBER.fullmatch(self.tokens[self.at]) and self.tokens[self.at + 1] != "^"
            return -self.number() if is_constant else Unary("-", self.term(UNARY))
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

    def _conditional(self) -> Conditional:
        hint = "a conditional value is `if F then a else b`; a rule is `conditions => conclusion`"
        if self.tokens[self.at + 1] in (",", ")"):
            raise self.error("`if` is a reserved word", 'as a name, write "if"')
        self.at += 1
        condition = self._formula(IFF)
        self.expect("then", hint)
        start, then = self.at, self._expression(IFF)
        self.expect("else", hint)
        return Conditional(condition, self._as_term(then, start), self.term())

    def _set(self) -> SetOf | Selection:
        """After its `{`."""
        if self.tokens[self.at] == "}" or self.tokens[self.at + 1] != "in":
            items = [] if self.tokens[self.at] == "}" else [self.term()]
            while self.take(","):
                items.append(self.term())
            self.expect("}")
            return SetOf(tuple(items))
        start, binders = self.at, self._binders()
        if binders[1:]:
            raise self.error("a set has one variable", at=start)
        condition = self._formula(IFF) if self.take("if") else TRUE
        self.expect("}", "write a set as `{x in s if F}`")
        self._scope.pop()
        return Selection(binders, condition)

    def _sort_or_range(self) -> str | range:
        token = self.tokens[self.at]
        if token != "-" and not NUMBER.fullmatch(token):
            return self._name("a sort")
        low = self.whole_number("a range such as 1..5")
        self.expect("..")
        return range(low, self.whole_number("a whole number") + 1)

    def _domain(self) -> Domain:
        if not self.take("{"):
            return self._sort_or_range()
        members: dict[Value, None] = {}
        while not members or self.take(","):
            start = self.at
            member = self.term()
            if not isinstance(member, Value) or member in members:
                raise self.error("a sort lists names or numbers, once each", at=start)
            members[member] = None
        self.expect("}")
        return tuple(members)

    def _count(self) -> tuple[str, int] | None:
        """Reads `at least 2`, `at most 2` or `exactly 2`, if that is what follows."""
        for words, operator in COUNTS.items():
            end = self.at + len(words.split())
            numbered = " ".join(self.tokens[self.at : end]) == words and self.tokens[end].isdigit()
            if numbered and is_name(self.tokens[end + 1].removeprefix("?")) and self.tokens[end + 1] != "mod":
                self.at = end
                return operator, self.whole_number("a whole number")
        return None

    def _keyword(self, token: str) -> Formula:
        if token in ("could", "must") and not self._in_question:
            raise self.error(f"`{token}` belongs in a question", f'as a name, write "{token}"')
        stands_alone = self.tokens[self.at + 1] in (",", ")")
        if token in ("in", "for", "xor") or (stands_alone and token not in ("true", "false")):
            raise self.error(f"`{token}` is a reserved word", f'as a name, write "{token}"')
        self.at += 1
        if token in ("true", "false"):
            return TRUE if token == "true" else FALSE
        if token in ("forall", "exists"):
            count = self._count() if token == "exists" else None
            binders = self._binders()
            body = self._formula(COMPARISON)
            del self._scope[-len(binders) :]
            if count:
                return Counted(*count, binders, body)
            return (Forall if token == "forall" else Exists)(binders, body)
        body = self._formula(COMPARISON)
        if token in ("not", "unless"):
            return Not(body) if token == "not" else Unless(body)
        return Modal("could" if token == "could" else "must", body)

    def _named(self, name: str) -> Formula | Term:
        self.at += 1
        if self.tokens[self.at] != "(":
            if name in self._scope:
                return Variable(name)
            if self._in_question and name in EXTREMES and self._starts_a_value():
                return Unary(name, self.term())
            self._constant_tokens.append(self.at - 1)
            return name
        self.at += 1
        if (name in _AGGREGATES or name == "distinct") and (keyword := self._find_for()):
            part = self._comprehension(keyword)
            if name == "distinct":
                return Distinct(part)
            return Aggregate(cast(Literal["count", "sum", "min", "max"], name), (part,))
        arguments = self._arguments()
        if name in OPERATIONS and (self._in_question or name not in EXTREMES):
            return operation(name, arguments)
        return Function(name, arguments)

    def _starts_a_value(self) -> bool:
        token = self.tokens[self.at]
        return (is_name(token) and token not in PRECEDENCE and token not in ("then", "else")) or token.isdigit()

    def _find_for(self) -> int | None:
        """Where the `for` stands that follows the first argument, if one does."""
        at, depth = self.at, 0
        while (token := self.tokens[at]) not in (END, ".") and (depth or token not in (",", ")", "for")):
            depth += (token in ("(", "{")) - (token in (")", "}"))
            at += 1
        return at if token == "for" else None

    def _arguments(self) -> tuple[Term, ...]:
        arguments = [] if self.tokens[self.at] == ")" else [self.term()]
        while self.tokens[self.at] == ",":
            self.at += 1
            arguments.append(self.term())
        if not self.take(")"):
            spaced = is_word(self.tokens[self.at])
            raise self.unexpected("`,` or `)`", 'a name with spaces takes quotes, as in "New York"' if spaced else None)
        return tuple(arguments)

    def _binders(self) -> tuple[Binder, ...]:
        """Reads `x, y in s, z`, where a sort covers the unsorted names before it, and brings them into scope."""
        names: list[str] = []
        sorts: list[Domain | None] = []
        while not names or self.take(","):
            name = self.tokens[self.at]
            if not is_name(name.removeprefix("?")) and not (name[:1] == "?" and is_word(name[1:])):
                raise self.unexpected("a variable")
            if name in names:
                raise self.error(f"{name} is listed twice")
            self.at += 1
            names.append(name)
            if self.take("in"):
                sorts += [self._domain()] * (len(names) - len(sorts))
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
