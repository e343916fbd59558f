"""Random problems of linear arithmetic."""

from fractions import Fraction

from hypothesis import strategies as st

from tests.support.writers import ORDERS, Writer, listed, statements

_SCALES = (1, 10**9, Fraction(1, 10**12), 2**53 + 1, Fraction(1, 3), 10**30)


def _number(value):
    return f"({value})" if value < 0 or value.denominator != 1 else str(value)


class System(Writer):
    """Equations and inequalities, most of which hold at a hidden point, and some of which combine earlier ones."""

    def declarations(self, most):
        self.names = ["x", "y", "z", "u", "v", "w"][: self.between(1, most)]
        sorts = self.pick(["real"], ["int"], ["real", "int"])
        self.sorts = [self.pick(*sorts) for _ in self.names]
        return [f"var {name} in {sort}" for name, sort in zip(self.names, self.sorts, strict=True)]

    def side(self, row):
        return " + ".join(f"{_number(c)} * {name}" for c, name in zip(row, self.names, strict=True) if c) or "0"

    def row(self, earlier):
        def fresh():
            return [Fraction(self.between(-4, 6)) * scale for scale in self.column_scales]

        def combined():
            (one, other), times = (self.pick(*earlier) for _ in range(2)), self.between(-2, 2)
            return [a + times * b for a, b in zip(one, other, strict=True)]

        def nearly_combined():
            first, *others = combined()
            return [first + Fraction(1, 10**18), *others]

        return self.pick(fresh, fresh, *([combined, combined, nearly_combined] if earlier and self.awkward else []))

    def problem(self):
        declared, self.awkward = self.declarations(6), self.between(0, 2)
        scales = _SCALES if self.awkward == 2 else (1,)
        self.column_scales = [self.pick(1, *scales) for _ in self.names]
        point = [Fraction(self.between(-9, 9), 1 if sort == "int" else self.between(1, 3)) for sort in self.sorts]
        symbols, rows, stated = self.pick(["="], ["=", "=", "<=", ">="], ORDERS), [], []

        def constraint(row):
            slack = self.pick(0, 0, 0, 0, 1, -1, Fraction(1, 2), *([Fraction(1, 10**20)] if self.awkward == 2 else []))
            value, scale = sum(c * at for c, at in zip(row, point, strict=True)) + slack, self.pick(*scales)
            return f"{self.side([scale * c for c in row])} {self.pick(*symbols)} {_number(scale * value)}"

        for _ in range(self.between(1, len(self.names) + 2)):
            rows.append(self.row(rows))
            stated.append(constraint(rows[-1]))
        self.awkward = self.awkward or 1
        question = self.pick(
            lambda: self.pick(*self.names),
            lambda: f"{self.side(self.row(rows))} + 0",
            lambda: self.pick("", "could ", "must ") + constraint(self.row(rows)),
            lambda: f"{self.pick('least', 'greatest')}({self.side(self.row(rows))})",
        )
        return statements([*declared, *stated]), question


class Piecewise(System):
    """Conditions, disjunctions, and the operations that are linear by cases."""

    def term(self, depth):
        def inner():
            return self.term(depth - 1)

        simple = (*self.names, lambda: self.between(0, 9), lambda: f"{self.between(2, 5)} * {self.pick(*self.names)}")
        if not depth or not self.between(0, 2):
            return self.pick(*simple)
        return self.pick(
            lambda: f"({inner()} {self.pick('+', '-')} {inner()})",
            lambda: f"({inner()} {self.pick('+', '-')} {inner()})",
            lambda: f"({inner()} {self.pick('/', '*')} {self.pick(2, 3, 0.25, -4)})",
            lambda: f"({inner()} mod {self.pick(2, 3, 5, -3, 1.5)})",
            lambda: f"{self.pick('abs', '-')}({inner()} - {inner()})",
            lambda: f"{self.pick('min', 'max')}({listed(self.several(inner, 2, 3))})",
            lambda: f"{self.pick('floor', 'ceil', 'round')}({inner()} / {self.pick(1, 2, -3)})",
            lambda: f"round({inner()} / 7, {self.between(1, 2)})",
            lambda: f"(if {self.formula(depth - 1)} then {inner()} else {inner()})",
        )

    def formula(self, depth):
        def comparison():
            return f"{self.term(depth)} {self.pick('=', *ORDERS)} {self.term(depth)}"

        def connected():
            return self.connected(lambda: self.formula(depth - 1))

        return self.pick(comparison, comparison, *([connected, connected] if depth else ["member"]))

    def problem(self):
        declared = self.declarations(3)
        for name in self.names:
            declared += self.pick([], [f"{name} >= 0"], [f"{name} > -3 & {name} <= 7"], [f"{name} = {self.term(1)}"])
        question = self.pick(
            lambda: self.pick(*self.names),
            lambda: f"{self.term(2)} + 0",
            lambda: f"{self.pick('', 'could ', 'must ')}({self.formula(self.between(0, 2))})",
            lambda: f"{self.pick('least', 'greatest')}({self.term(1)})",
        )
        return statements([*declared, *self.several(lambda: self.formula(self.between(0, 2)), 1, 3)]), question


class Products(System):
    """A chain of products and quotients, in any order. It is linear wherever enough values are known."""

    def problem(self):
        declared, stated = self.declarations(5), []
        for at, name in enumerate(self.names):
            one, other = (
                self.pick(lambda: self.pick(2, 3, 4, 6, -1, 12, 0), *self.names[:at], *self.names[:at])
                for _ in range(2)
            )
            forms = (f"{name} = {one} * {other}", f"{name} * {one} = {other}", f"{one} / {name} = {other}")
            stated.append(self.pick(*forms, f"{name} = {one} / {other}", f"{name} = {one} ^ 2 + {other}"))
        return statements([*declared, *self.draw(st.permutations(stated))]), self.pick(*self.names)
