"""The notation's operations on numbers and dates, in SMT-LIB's theory of Ints and Reals."""

from collections.abc import Sequence
from fractions import Fraction

from ankyra.exchange.smt_signature import DATE, INT, REAL, THING, Signature, Typed, common_sort
from ankyra.exchange.smt_text import Expression, joined
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.values import exact

_HIGHEST_POWER = 1000
# Each has the parameters x and y, or x alone. None as a sort is the sort of the parameters.
_HELPERS: dict[str, tuple[str, str | None, Expression]] = {
    "min": ("xy", None, ("ite", ("<", "x", "y"), "x", "y")),
    "max": ("xy", None, ("ite", (">", "x", "y"), "x", "y")),
    "abs": ("x", None, ("ite", ("<", "x", ("-", "x")), ("-", "x"), "x")),
    "floor": ("x", INT, ("to_int", "x")),
    "ceil": ("x", INT, ("-", ("to_int", ("-", "x")))),
    "round": (
        "x",
        INT,
        ("ite", ("<", "x", "0.0"), ("-", ("to_int", ("-", "0.5", "x"))), ("to_int", ("+", "x", "0.5"))),
    ),
    "mod": ("xy", None, ("-", "x", ("*", "y", ("to_real", ("to_int", ("/", "x", "y")))))),
}


class MismatchError(Exception):
    """A date stands where only a number has a meaning, or the reverse. The comparison is false."""


class Arithmetic:
    def __init__(self, signature: Signature) -> None:
        self._signature = signature

    def _helper(self, name: str, sort: str, *terms: Typed) -> Typed:
        parameters, result, body = _HELPERS[name]
        symbol = self._signature.define(f"{name}/{sort}", dict.fromkeys(parameters, sort), result or sort, body)
        return Typed((symbol, *(self._signature.convert(term, sort) for term in terms)), result or sort)

    def _shared_sort(self, terms: Sequence[Typed]) -> str:
        sorts = {REAL if term.sort == THING else term.sort for term in terms}
        if (sort := common_sort(sorts)) == THING:
            raise MismatchError
        return sort

    def _number_sort(self, *terms: Typed) -> str:
        if (sort := self._shared_sort(terms)) == DATE:
            raise MismatchError
        return sort

    def _applied(self, operator: str, sort: str, *terms: Typed) -> Typed:
        return Typed((operator, *(self._signature.convert(term, sort) for term in terms)), sort)

    def ordered(self, operator: str, left: Typed, right: Typed) -> Expression:
        return self._applied(operator, self._shared_sort((left, right)), left, right).expression

    def unary(self, operator: str, term: Typed) -> Typed:
        sort = self._number_sort(term)
        if operator == "-" or (operator, sort) == ("abs", INT):
            return self._applied(operator, sort, term)
        return term if sort == INT else self._helper(operator, REAL, term)

    def chain(self, operators: Sequence[str], terms: Sequence[Typed]) -> Typed:
        total, *others = terms
        if all(term.sort != DATE for term in terms):
            if len(set(operators)) == 1 and operators[0] in "+-*":
                return self._applied(operators[0], self._number_sort(*terms), *terms)
            if operators[0] in "+-":
                signed = (t if sign == "+" else self.unary("-", t) for sign, t in zip(operators, others, strict=True))
                return self._applied("+", self._number_sort(*terms), total, *signed)
        for operator, other in zip(operators, others, strict=True):
            total = self._binary(operator, total, other)
        return total

    def _binary(self, operator: str, left: Typed, right: Typed) -> Typed:
        if operator in ("min", "max"):
            return self._helper(operator, self._shared_sort((left, right)), left, right)
        if DATE in (left.sort, right.sort):
            return self._on_dates(operator, left, right)
        sort, fixed = self._number_sort(left, right), right.values[0] if right.values and not right.values[1:] else None
        if operator in ("^", "round"):
            if not isinstance(fixed, int) or abs(fixed) > _HIGHEST_POWER:
                raise UnsupportedError(f"SMT-LIB has `{operator}` only with a whole number up to {_HIGHEST_POWER:,}")
            return self._power(left, fixed) if operator == "^" else self._rounded(left, fixed)
        if operator == "mod" and not (sort == INT and isinstance(fixed, int) and fixed > 0):
            return self._helper("mod", REAL, left, right)
        return self._applied(operator, REAL if operator == "/" else sort, left, right)

    def _on_dates(self, operator: str, left: Typed, right: Typed) -> Typed:
        if (operator, left.sort == DATE, right.sort == DATE) not in (
            ("-", True, True),
            ("-", True, False),
            ("+", True, False),
            ("+", False, True),
        ):
            raise MismatchError
        return self._applied(operator, INT, left, right)._replace(sort=INT if left.sort == right.sort else DATE)

    def _power(self, base: Typed, exponent: int) -> Typed:
        one = self._signature.constant(1)
        if exponent < 0:
            return self._applied("/", REAL, one, self._power(base, -exponent))
        if exponent < 2:
            return base if exponent else one
        sort = self._number_sort(base)
        return Typed(("let", (("base", self._signature.convert(base, sort)),), ("*", *["base"] * exponent)), sort)

    def _rounded(self, term: Typed, places: int) -> Typed:
        scale = self._signature.constant(exact(Fraction(10) ** places))
        return self._binary("/", self.unary("round", self._binary("*", term, scale)), scale)

    def aggregate(self, function: str, members: list[tuple[Expression, Typed]]) -> Typed:
        """Each member comes with the condition under which it counts."""
        zero = self._signature.constant(0)
        if function == "count":
            members = [(counts, self._signature.constant(1)) for counts, _ in members]
        if function in ("count", "sum"):
            terms = [self._if(counts, term, zero) for counts, term in members] or [zero]
            return self._applied("+", self._number_sort(*terms), *terms) if terms[1:] else terms[0]
        everything = [term for _, term in members] or [zero]
        if joined("and", (counts for counts, _ in members)) == "true":
            return self._extreme(function, everything)
        # A member that does not count is given the value at the other extreme.
        worst = self._extreme("min" if function == "max" else "max", everything)
        best = self._extreme(function, [self._if(counts, term, Typed("worst", worst.sort)) for counts, term in members])
        return Typed(("let", (("worst", worst.expression),), best.expression), best.sort)

    def _if(self, counts: Expression, term: Typed, otherwise: Typed) -> Typed:
        if counts == "true":
            return term
        sort = self._shared_sort((term, otherwise))
        return Typed(("ite", counts, *(self._signature.convert(each, sort) for each in (term, otherwise))), sort)

    def _extreme(self, function: str, terms: Sequence[Typed]) -> Typed:
        if not (half := len(terms) // 2):
            return terms[0]
        return self._binary(function, self._extreme(function, terms[:half]), self._extreme(function, terms[half:]))
