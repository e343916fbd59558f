"""Random first-order problems."""

from tests.support.writers import Writer, statements


class FirstOrder(Writer):
    """With `monadic`, there is no function term and no relation, so the logic is decidable."""

    def __init__(self, draw, monadic):
        super().__init__(draw)
        self.monadic = monadic

    def term(self, scope, depth=2):
        simple = (*reversed(scope), *scope, *self.names)
        if depth and not self.monadic and self.between(0, 6) == 6:
            inner = self.term(scope, depth - 1)
            return self.pick(f"f({inner})", f"f({inner})", lambda: f"g({inner}, {self.pick(*simple)})")
        return self.pick(*simple)

    def atom(self, scope):
        def term():
            return self.term(scope)

        return self.pick(
            lambda: f"p({term()})",
            lambda: f"q({term()})",
            lambda: f"{self.pick('p', 'u')}({term()})" if self.monadic else f"r({term()}, {term()})",
            lambda: f"u({term()})" if self.monadic else f"r({term()}, {term()})",
            lambda: f"{term()} {self.pick('=', '!=')} {term()}",
            lambda: self.pick(
                "s",
                "s",
                lambda: f"distinct({term()}, {term()}, {term()})",
                lambda: f"{term()} in {{{term()}, {term()}}}",
                lambda: self.pick("true", "false") if self.monadic else f"t({term()}, {term()}, {term()})",
            ),
        )

    def formula(self, scope, depth):
        if not depth:
            return self.atom(scope)
        # A name is sometimes bound again, which hides the outer binding.
        variable = "xyz"[self.between(0, 2)]

        def connected():
            return self.connected(lambda: self.formula(scope, depth - 1))

        def quantified(quantifier):
            return f"{quantifier} {variable} ({self.formula((*scope, variable), depth - 1)})"

        return self.pick(
            lambda: self.atom(scope),
            connected,
            connected,
            connected,
            lambda: quantified("forall"),
            lambda: quantified("exists"),
            lambda: quantified(self.pick("forall", "exists", self.counted, "forall", self.listing)),
        )

    def listing(self):
        return f"{self.pick('forall', 'exists')} w in {{a, b}} {self.pick('forall', 'exists')}"

    def problem(self):
        declared, self.names = [], ["a", "b"]
        if self.between(0, 3) == 3:
            declared.append("var culprit in thing")
            self.names.append("culprit")
        if self.between(0, 7) == 7:
            declared.append("define alias := a")
            self.names.append("alias")
        stated = self.several(lambda: self.formula(self.pick((), (), ("?v",)), self.between(0, 3)), 1, 5)
        question = self.pick(
            lambda: self.formula((), self.between(0, 3)),
            lambda: self.formula((), 2),
            # A variation of a premise follows more often than a fresh formula does.
            lambda: f"forall ?v ({self.pick(*stated)} {self.pick('|', '&', '<=>')} {self.formula((), 1)})",
            lambda: f"p(?who) {self.pick('|', '&', '=>')} {self.formula(('?who', *self.pick((), ('?whom',))), 1)}",
        )
        return statements(
            [*declared, "named(a, b)" if not self.monadic else "named(a) & named(b)", *stated]
        ), self.pick(question, f"not ({question})")
