"""Random problems that mix things, finite sorts and numbers."""

from tests.support.writers import ORDERS, Writer, statements

_DECLARED = [
    "sort kid = {ann, bob}",
    "sort pet = {rex}",
    "sort level = 1..3",
    "var rank(kid) in level",
    "var k in int",
    "var cook in thing",
]


class Mixture(Writer):
    """A scope lists the variables that are bound: `x` and `y` are things, `c` is a kid, and `n` is a number."""

    def thing(self, scope):
        bound = [variable for variable in scope if variable != "n"]
        return self.pick(*bound, *bound, "ann", "bob", "rex", "cook")

    def number(self, scope):
        def simple():
            return self.pick(
                *["n", "n"] * ("n" in scope),
                lambda: self.between(0, 4),
                lambda: f"rank({self.thing(scope)})",
                lambda: f"height({self.thing(scope)})",
                "k",
                "count(d for d in kid if tall(d))",
            )

        return self.pick(simple, simple, lambda: f"{simple()} {self.pick('+', '-')} {simple()}")

    def atom(self, scope):
        return self.pick(
            lambda: f"{self.pick('tall', 'rich')}({self.thing(scope)})",
            lambda: f"{self.pick('tall', 'rich')}({self.thing(scope)})",
            lambda: f"{self.number(scope)} {self.pick(*ORDERS)} {self.number(scope)}",
            lambda: f"{self.number(scope)} {self.pick(*ORDERS)} {self.between(0, 4)}",
            lambda: f"age({self.thing(scope)}, {self.number(scope)})",
            lambda: f"{self.thing(scope)} {self.pick('= ann', '!= cook', 'in kid')}",
        )

    def formula(self, scope, depth):
        def inner(*more):
            return self.formula((*scope, *more), depth - 1)

        if not depth:
            return self.atom(scope)
        return self.pick(
            lambda: self.atom(scope),
            lambda: self.connected(inner),
            lambda: self.connected(inner),
            lambda: f"{self.pick('forall', 'exists')} x ({inner('x')})",
            lambda: f"{self.pick('forall', 'exists', self.counted)} c in kid ({inner('c')})",
            lambda: f"forall y, n (age(y, n) & n {self.pick('<', '>=')} {self.between(0, 4)} => {inner('y', 'n')})",
        )

    def problem(self):
        facts = self.several(lambda: f"age({self.thing(())}, {self.between(0, 4)})", 0, 2)
        stated = self.several(lambda: self.formula((), self.between(0, 2)), 1, 4)
        question = self.pick(
            lambda: self.formula((), self.between(0, 2)),
            lambda: f"{self.pick(*stated)} & {self.formula((), 0)}",
            lambda: f"{self.pick('could', 'must')} ({self.formula((), 1)})",
        )
        return statements([*_DECLARED, "height(ann) > 0", *facts, *stated]), question
