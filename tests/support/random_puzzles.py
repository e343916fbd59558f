"""Random puzzles, small enough to be solved by trying every way."""

from tests.support.writers import ORDERS, Writer, listed, statements

_SLOTS = {"1..3": (1, 2, 3), "1..2": (1, 2), "-1..1": (-1, 0, 1), "{0, 2, 3}": (0, 2, 3), "{2, 0.5, 1}": (2, 0.5, 1)}
CHILDREN = ("cy", "ann", "bob")
# What a puzzle may have besides `pos`. Each multiplies the ways to try.
_EXTRAS = {
    "chosen": ["count(c for c in child if chosen(c)) <= 2"],
    "captain": ["var captain in child"],
    "n": ["var n in int", "n >= -1 & n < 3"],
    "total": ["var total in int", "total = 2 * count(c for c in child if pos(c) > 1) - 1"],
    "who": ["var who(slot) in boy"],
    "raining": ["raining | pos(ann) != pos(bob)"],
    "size": ["sort pair = 1..2", "var size(boy) in pair"],
    "link": ["sort one = {1}", "sort bit = 0..1", "var link(boy, one) in bit"],
    "defined": [
        "define gap(p, q) := abs(pos(p) - pos(q))",
        "define beside(p, q) := gap(p, q) = 1",
        "define first(p) := forall c in child (pos(p) <= pos(c))",
    ],
}


class Puzzle(Writer):
    """A scope lists (variable, kind) pairs. With `partial`, a term may apply a `var` outside its sort, or divide."""

    partial = True

    def having(self, **choices):
        return [choice for extra, choice in choices.items() if extra in self.extras]

    def child(self, scope, depth=1):
        bound = [variable for variable, kind in scope if kind == "child"]
        deeper = self.having(who=lambda: f"who({self.slot(scope, depth - 1)})") if depth > 0 else []
        return self.pick(*bound, *bound, *CHILDREN, *self.having(captain="captain"), *deeper, *deeper)

    def slot(self, scope, depth):
        if self.partial and self.between(0, 2) == 2:
            return self.number(scope, depth)
        return self.pick(*self.slots, lambda: f"pos({self.child(scope, depth)})")

    def number(self, scope, depth):
        def position():
            return f"pos({self.child(scope, depth)})"

        def boy():
            return self.child(scope, depth) if self.partial else self.pick("cy", "bob")

        bound = [variable for variable, kind in scope if kind == "number"]
        own = self.having(n="n", total="total", size=lambda: f"size({boy()})", link=lambda: f"link({boy()}, 1)")
        simple = (position, position, *bound, *bound, lambda: self.between(0, 3), *own)
        if depth <= 0 or self.between(0, 1) == 0:
            return self.pick(*simple)

        def inner():
            return self.number(scope, depth - 1)

        def divisor():
            return self.pick(2, 3, -2, *([inner] if self.partial else []))

        return self.pick(
            lambda: f"({inner()} {self.pick('+', '-', '*')} {inner()})",
            lambda: f"({inner()} + 1)",
            lambda: f"{self.pick('abs', '-')}({inner()} - {inner()})",
            lambda: self.aggregate(scope, depth - 1),
            lambda: self.aggregate(scope, depth - 1),
            lambda: f"({inner()} {self.pick('mod', '/')} {divisor()})",
            lambda: f"{self.pick('min', 'max')}({listed(self.several(inner, 2, 3))})",
            lambda: f"{self.pick('floor', 'ceil', 'round')}({inner()} / {divisor()})",
            lambda: self.pick(lambda: f"(({inner()}) ^ {self.between(0, 3)})", lambda: f"round({inner()} / 3, 1)"),
            lambda: f"(if {self.formula(scope, depth - 1)} then {inner()} else {inner()})",
            *self.having(defined=lambda: f"gap({self.child(scope)}, {self.child(scope)})"),
        )

    def binder(self, scope, kind=None):
        kind, variable = kind or self.pick("child", "child", "number"), "cde"[self.between(0, 2)]
        domain = self.pick(*(("child", "child", "boy", "{ann, cy}") if kind == "child" else ("slot", "1..2", "{0, 3}")))
        return variable, domain, (*(pair for pair in scope if pair[0] != variable), (variable, kind))

    def aggregate(self, scope, depth):
        variable, domain, inner = self.binder(scope)
        condition = f" if {self.formula(inner, depth)}"
        function = self.pick("count", "sum", "count", "sum", "min", "max")
        if function == "count":
            return f"count({variable} for {variable} in {domain}{condition})"
        condition = self.pick("", condition) if function == "sum" or self.partial else ""
        return f"{function}({self.number(inner, depth)} for {variable} in {domain}{condition})"

    def atom(self, scope, depth):
        def child():
            return self.child(scope)

        def number():
            return self.number(scope, depth)

        def comparison():
            return f"{number()} {self.pick(*ORDERS)} {number()}"

        return self.pick(
            comparison,
            comparison,
            comparison,
            lambda: f"{child()} {self.pick(*ORDERS)} {child()}",
            *self.having(
                chosen=lambda: f"chosen({child()})",
                raining="raining",
                defined=lambda: self.pick(f"beside({child()}, {child()})", f"first({child()})"),
            ),
            lambda: self.pick(
                lambda: f"{number()} {self.pick('in', 'not in')} {{{listed(self.several(number, 1, 3))}}}",
                lambda: f"{number()} in {self.pick('slot', '2..3')}",
                lambda: f"{child()} {self.pick('in', 'not in')} {self.pick('boy', '{ann, bob}')}",
                lambda: f"({child()}, {number()}) {self.pick('=', '!=')} ({child()}, {number()})",
                lambda: f"({number()}, {number()}) in {{(1, 2), ({number()}, 1)}}",
                lambda: self.set_equation(scope, lambda inner: self.formula(inner, depth - 1)),
            ),
            lambda: self.pick(
                lambda: f"distinct({listed(self.several(self.pick([number], [child])[0], 2, 3))})",
                lambda: self.all_different(scope, depth - 1),
            ),
        )

    def set_equation(self, scope, condition):
        variable, domain, inner = self.binder(scope, "child")
        members = listed(self.some_of(CHILDREN, 0))
        return f"{{{variable} in {domain} if {condition(inner)}}} {self.pick('=', '!=')} {{{members}}}"

    def all_different(self, scope, depth):
        variable, domain, inner = self.binder(scope, "child")
        term = self.pick(f"pos({variable})", lambda: self.number(inner, depth))
        return f"distinct({term} for {variable} in {domain}{self.pick('', lambda: f' if {self.formula(inner, 0)}')})"

    def formula(self, scope, depth):
        if depth < 0:
            return f"pos({self.child(scope, 0)}) {self.pick(*ORDERS)} {self.pick(*self.slots)}"

        def quantified():
            variable, domain, inner = self.binder(scope)
            quantifier = self.pick("forall", "exists", self.counted)
            return f"{quantifier} {variable} in {domain} ({self.formula(inner, depth - 1)})"

        def atom():
            return self.atom(scope, depth)

        def connected():
            return self.connected(lambda: self.formula(scope, depth - 1))

        return self.pick(atom, connected, atom, quantified) if depth else atom()

    def total_number(self, scope=()):
        self.partial = False
        term = self.number(scope, 1)
        self.partial = True
        return term

    def wholes(self):
        extras = [extra for extra in self.extras if extra != "defined"]
        return listed(self.some_of(["pos", "pos(ann)", "pos(bob) + pos(cy)", *extras]))

    def measure(self):
        """A number about all the solutions."""
        variable, domain, inner = self.binder(())
        return self.pick(
            lambda: f"{self.pick('least', 'greatest')}({self.total_number()})",
            lambda: f"solutions({self.wholes()})",
            lambda: f"count({variable} for {variable} in {domain} if {self.modal(inner)})",
        )

    def modal(self, scope=()):
        return f"{self.pick('could', 'must')} ({self.formula(scope, self.between(0, 1))})"

    def verdict(self, depth=2):
        """A formula that is true or false of the solutions as a whole."""
        simple = (
            self.modal,
            self.modal,
            lambda: f"determined({self.wholes()})",
            lambda: f"{self.measure()} {self.pick(*ORDERS)} {self.between(0, 4)}",
            lambda: self.set_equation((), self.modal),
        )
        if not depth:
            return self.pick(*simple)

        def inner():
            return self.verdict(depth - 1)

        def scoped():
            return self.pick(inner, lambda: self.formula((), 0))

        def quantified():
            variable, domain, scope = self.binder(())
            return f"{self.pick('forall', 'exists', self.counted)} {variable} in {domain} ({self.modal(scope)})"

        return self.pick(
            *simple,
            lambda: self.connected(inner),
            lambda: f"({scoped()} given {self.formula((), 0)})",
            lambda: f"({self.pick(inner, lambda: f'must (r1 <=> {self.formula((), 0)})')} without r1)",
            quantified,
        )

    def question(self):
        def option():
            return self.pick(lambda: self.verdict(1), lambda: self.formula((), 0))

        return self.pick(
            lambda: self.formula((), self.between(0, 2)),
            self.verdict,
            self.verdict,
            self.verdict,
            lambda: f"choose {{A: {option()}, B: {option()}, C: {option()}}}",
            lambda: self.pick(lambda: f"{self.total_number()} + 0", "pos(ann)", *self.having(captain="captain")),
            lambda: self.measure() + self.pick("", " without r1", lambda: f" given {self.formula((), 0)}"),
            lambda: self.pick(
                lambda: f"{self.pick('could', 'must')} pos(?who) {self.pick(*ORDERS)} {self.pick(*self.slots)}",
                lambda: f"{self.pick('could', 'must')} pos({self.pick('ann', '?who')}) = ?where",
                lambda: f"solution({self.pick('pos', 'pos(ann), pos(bob)')})",
            ),
        )

    def problem(self):
        slots = self.pick(*_SLOTS)
        self.slots, self.extras = _SLOTS[slots], self.some_of(list(_EXTRAS), 0, 2)
        declared = [
            f"sort child = {{{listed(CHILDREN)}}}",
            "sort boy in child = {bob, cy}",
            f"sort slot = {slots}",
            "var pos(child) in slot",
            *(line for extra in self.extras for line in _EXTRAS[extra]),
        ]
        usual = self.pick([], ["distinct(pos(c) for c in boy)"], ["pos(cy) < pos(bob)"], ["pos(ann) = pos(cy)"])
        first, *others = self.several(lambda: self.formula((), self.between(0, 2)), 1, 2)
        first += self.pick("", lambda: f" | {self.formula((), -1)}")
        return statements([*declared, *usual, f"rule r1: {first}", *others]), self.question()
