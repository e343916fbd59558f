"""Works out the kind of each term, and writes out every conversion, so that only plain numbers are left."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.arithmetic import apply_all, apply_unary, numeric
from ankyra.logic.policy.kinds import DATE, NAME, NUMBER, Kind, Signature, kind_of_value, suggestion
from ankyra.logic.policy.names import Names
from ankyra.logic.policy.typed import Typed, as_kind, number_in
from ankyra.logic.policy.units import MONTHS, YEARS, parse_unit
from ankyra.logic.printer import show
from ankyra.logic.syntax import Aggregate, Arithmetic, Conditional, Function, Quantity, Term, Unary, Value, Variable
from ankyra.logic.values import DATE_PARTS

_SPANS = {"months_between": MONTHS, "years_between": YEARS, "age": YEARS}
BUILT_IN = {**dict.fromkeys(_SPANS, 2), **dict.fromkeys(DATE_PARTS, 1), "date": 3}


class Terms:
    """`nested` types the terms that hold formulas."""

    def __init__(
        self,
        signatures: Mapping[str, Signature],
        names: Names,
        nested: Callable[[Aggregate | Conditional, Kind], Typed],
    ) -> None:
        self._signatures, self._names, self._nested = signatures, names, nested
        self.variables: dict[str, Typed] = {}

    def typed(self, term: Term, wanted: Kind = NAME) -> Typed:
        """A word that the wanted kind lists is that member, even if the policy also declares it."""
        match term:
            case str() if self.is_value(term) and term not in ((wanted.base == "name" and wanted.members) or ()):
                return self._call(Function(term, ()))._replace(written=term)
            case str() if wanted.base != "name":
                hint = (
                    suggestion(term, self._signatures)
                    or "declare it, as in `input weight in kg.`; a unit follows its number"
                )
                raise TheoryError(f"{show(term)} is no declared value", hint=hint)
            case str():
                name = self._names.spelled(term, wanted.members)
                return Typed(name, NAME, term, names=(name,))
            case Quantity(amount, unit):
                if clashing := [
                    word for word in unit.split("/")[1:] if self.is_value(word) and word not in ("day", "month", "year")
                ]:
                    raise TheoryError(
                        f"{clashing[0]} is both a unit here and a declared value", hint="to divide, put spaces around /"
                    )
                return Typed(amount, Kind("number", parse_unit(unit), unit), term)
            case Variable(name):
                return self.variables[name]
            case Function():
                return self._call(term)
            case Unary(symbol, operand) if symbol not in ("least", "greatest"):
                return apply_unary(symbol, self.number(operand))._replace(written=term)
            case Arithmetic(symbols, operands):
                return apply_all(symbols, [self.typed(each, NUMBER) for each in operands])
            case Aggregate() | Conditional():
                return self._nested(term, wanted)._replace(written=term)
        if not isinstance(term, Value):
            raise TheoryError(f"a policy cannot have {show(term):.100}")
        return Typed(term, kind_of_value(term), term, is_bare=isinstance(term, int | Fraction))

    def is_value(self, name: str) -> bool:
        return name in self._signatures and self._signatures[name].value is not None

    def of_kind(self, term: Term, kind: Kind, beside: str) -> Term:
        return as_kind(self.typed(term, kind), kind, beside)

    def number(self, term: Term) -> Typed:
        return numeric(self.typed(term, NUMBER))

    def signature(self, name: str, arity: int) -> Signature:
        if (found := self._signatures.get(name)) is None:
            raise TheoryError(f"nothing declares or concludes {name}", hint=suggestion(name, self._signatures))
        if len(found.columns) != arity:
            raise TheoryError(f"{name} takes {len(found.columns)} arguments, not {arity}")
        return found

    def arguments(self, signature: Signature, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        pairs = enumerate(zip(terms, signature.columns, strict=True), 1)
        return tuple(self.of_kind(term, kind, f"argument {at} of {signature.name}") for at, (term, kind) in pairs)

    def _call(self, call: Function) -> Typed:
        name, arguments = call.name, call.arguments
        if BUILT_IN.get(name) == len(arguments) and not (
            self.is_value(name) and len(self._signatures[name].columns) == len(arguments)
        ):
            return self._on_calendar(call)
        signature = self.signature(name, len(arguments))
        if signature.value is None:
            raise TheoryError(f"{name} is true or false, and has no value", hint="declare a value with `in`")
        return Typed(Function(name, self.arguments(signature, arguments)), signature.value, call)

    def _on_calendar(self, call: Function) -> Typed:
        name, wanted = call.name, NUMBER if call.name == "date" else DATE
        parts = tuple(self.of_kind(term, wanted, f"an argument of {name}") for term in call.arguments)
        if name == "date":
            return Typed(Arithmetic(("first_of_month", "on_day"), parts), DATE, call)
        if name in DATE_PARTS:
            return Typed(Unary(name, parts[0]), NUMBER, call)
        span: Term = Arithmetic(("months_between",), parts)
        if _SPANS[name] == YEARS:
            span = Unary("floor", Arithmetic(("/",), (span, 12)))
        return Typed(span, number_in(_SPANS[name]), call, is_counted=True)
