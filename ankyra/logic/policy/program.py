"""A whole policy as typed, stratified rules. Reading it finds every error that needs no case."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.operators import OPERATIONS, operation
from ankyra.logic.policy.citations import Document
from ankyra.logic.policy.conditions import Condition, Conditions, Vocabulary, conjuncts
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.kinds import Kind, signature_of, suggestion
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.rules import Draft, Rule, drafts, resolve, subject_of
from ankyra.logic.policy.syntax import Citation, Declared, Provision, Skip, SourceFile, Written
from ankyra.logic.policy.terms import BUILT_IN
from ankyra.logic.problem import Premise, Quote
from ankyra.logic.strata import components, reachable, shortest_path
from ankyra.logic.walk import atoms, children, constants, free_variables, rename_apart, subtrees

_STALE_SHOWN = 20
_QUESTIONS_KEPT = 256


@dataclass(frozen=True)
class Asked:
    """A question is a term with its kind, or else conditions. `groups` are the names to work out, in order."""

    written: s.Question
    conditions: tuple[Condition, ...]
    body: s.Formula
    term: s.Term | None
    kind: Kind | None
    variables: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    # The names in it that the policy does not mention.
    names: tuple[str, ...] = ()
    # The checks that read a conclusion on which it depends, each with those conclusions.
    guards: tuple[tuple[Rule, tuple[str, ...]], ...] = ()


class PolicyProgram:
    """Raises TheoryError for a malformed policy, or one whose document has changed."""

    def __init__(self, written: Sequence[Written], document: str | None = None) -> None:
        self.written = tuple(written)
        self.statements = tuple(each.statement for each in written)
        self.document = None if document is None else Document(document)
        self._vocabulary = known = Vocabulary()
        self.signatures, self.sorts, self.totals = known.signatures, known.sorts, known.totals
        self.names = known.names
        # What the policy itself says of its inputs, which holds for every case.
        self.facts: list[Premise] = []
        self.rules: dict[str | None, list[Rule]] = {None: []}
        self._positions: dict[str, int] = {}
        self._asked: dict[s.Question, Asked] = {}
        self._declare()
        self._resolve(list(self._drafts()))
        self._learn_names()
        self._rank()
        self._groups = self._stratify()
        self._check_citations()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PolicyProgram) and (self.statements, self.text) == (other.statements, other.text)

    def __hash__(self) -> int:
        return hash(self.statements)

    @property
    def text(self) -> str | None:
        return self.document and self.document.text

    @cached_property
    def shown(self) -> tuple[str, ...]:
        return tuple(map(show_statement, self.statements))

    def name_of(self, index: int) -> str:
        statement = self.statements[index]
        return f"rule {statement.name}" if type(statement) is Provision else f"statement {index + 1}"

    def citation(self, index: int) -> Citation | None:
        statement = self.statements[index]
        return statement.citation if isinstance(statement, Provision | Declared) else None

    def quotes(self, index: int) -> tuple[str, ...]:
        found = statement if type(statement := self.statements[index]) is Skip else self.citation(index)
        return found.quotes if found else ()

    @cached_property
    def unread(self) -> list[Quote]:
        """The words of the document that nothing cites or skips. They may hold an exception."""
        quotes = (quote for index in range(len(self.statements)) for quote in self.quotes(index))
        held = [quote for _, each in self._each(Skip) if each.is_unread for quote in each.quotes]
        if self.document is None:
            return [Quote(0, len(quote), quote) for quote in held]
        return [*self.document.uncovered(quotes), *(found for quote in held for found in self.document.find(quote))]

    @contextmanager
    def _reading(self, index: int) -> Iterator[None]:
        try:
            yield
        except TheoryError as error:
            is_named = type(self.statements[index]) is Provision or not self.written[index].place
            message = f"in {self.name_of(index)}: {error.message}" if is_named else error.message
            raise TheoryError(message, self.written[index].place, error.hint) from None

    def _each(self, kind: Any) -> Iterator[tuple[int, Any]]:
        return ((index, each) for index, each in enumerate(self.statements) if isinstance(each, kind))

    def _declare(self) -> None:
        tables: tuple[tuple[type, dict[str, Any]], ...] = (
            (s.Sort, self.sorts),
            (Declared, self.signatures),
            (Provision, self._positions),
        )
        for kind, known in tables:
            for index, each in self._each(kind):
                with self._reading(index):
                    if each.name in known:
                        raise TheoryError(f"the name {each.name} is given twice")
                    known[each.name] = (
                        signature_of(each, self.sorts, self.names)
                        if kind is Declared
                        else getattr(each, "members", index)
                    )

    def _drafts(self) -> Iterator[Draft]:
        for index, statement in self._each(s.Formula | s.Complete | Provision):
            with self._reading(index):
                if self.is_fact(statement):
                    read_fact(self.signatures, statement)
                    self.facts.append(Premise(statement, place=self.written[index].place))
                else:
                    yield from drafts(index, getattr(statement, "formula", statement), self._vocabulary)

    def is_fact(self, statement: object) -> bool:
        """Whether the statement is one that a case could make."""
        if not (subject := subject_of(statement)):
            return type(statement) is s.Complete
        signature = self.signatures.get(subject[0].predicate)
        if signature is None or signature.role != "input" or free_variables(statement):
            return False
        stated, kind = subject[1], signature.value
        # `payer = owner` compares two values, unless `owner` is a member of the payer's type.
        other = self.signatures.get(stated) if type(stated) is str else None
        if other and other.value and not other.columns and not (kind and kind.members and stated in kind.members):
            return False
        return isinstance(stated, s.Value | s.Quantity | None)

    def _resolve(self, written: list[Draft]) -> None:
        """A rule waits for the signatures of the names in its conditions."""
        concluded = {draft.head.predicate for draft in written if draft.head}
        waiting: dict[str, list[Draft]] = {}
        resolved: dict[int, Rule] = {}
        queue = written[::-1]
        while queue:
            draft = queue.pop()
            needed = (atom.predicate for part in (*draft.conditions, draft.gives) for atom in atoms(part))
            if name := next((each for each in needed if each in concluded and each not in self.signatures), None):
                waiting.setdefault(name, []).append(draft)
                continue
            with self._reading(draft.index):
                resolved[id(draft)] = resolve(draft, self._vocabulary)
            queue += reversed(waiting.pop(draft.head.predicate, []) if draft.head else [])
        for name, (first, *_) in waiting.items():
            with self._reading(first.index):
                raise TheoryError(f"every rule for {name} goes round in a circle")
        for rule in (resolved[id(draft)] for draft in written):
            self.rules.setdefault(rule.head, []).append(rule)
        for index, declared in self._each(Declared):
            # While words are unread nothing is decided, and their rules may be still to come.
            if declared.role != "input" and not self.rules.setdefault(declared.name, []) and not self.unread:
                with self._reading(index):
                    raise TheoryError(
                        f"no rule concludes {declared.name}", hint="if a case gives it, declare it `input`"
                    )

    def _learn_names(self) -> None:
        kinds = [kind for each in self.signatures.values() for kind in (*each.columns, each.value) if kind]
        rules = (rule for rules in self.rules.values() for rule in rules)
        facts = [read_fact(self.signatures, each.statement) for each in self.facts]
        self.names.learn(
            (member for kind in kinds if kind.base == "name" for member in kind.members or ()),
            [
                *(
                    name
                    for rule in rules
                    for tree in (rule.body, rule.gives, *rule.arguments)
                    for name in constants(tree)
                ),
                *(name for fact in facts for name in (*(fact.row or ()), fact.value)),
            ],
        )

    def _rank(self) -> None:
        heads: dict[int, set[str | None]] = {}
        for rule in (rule for rules in self.rules.values() for rule in rules):
            heads.setdefault(rule.index, set()).add(rule.head)
        above: dict[int, dict[int, None]] = {}
        for index, provision in self._each(Provision):
            for name in provision.overrides:
                with self._reading(index):
                    if (loser := self._positions.get(name)) is None:
                        if self.unread:
                            continue
                        raise TheoryError(f"there is no rule {name}", hint=suggestion(name, self._positions))
                    if not heads[index] & heads[loser] - {None}:
                        hint = "an exception concludes `not p` where the rule concludes p, or another value"
                        raise TheoryError(f"it overrides {name}, and they conclude different things", hint=hint)
                    if provision.default and not getattr(self.statements[loser], "default", False):
                        raise TheoryError(f"a default loses to every other rule, so it cannot override {name}")
                    above.setdefault(loser, {})[index] = None
        for rules in self.rules.values():
            firm = frozenset(r.index for r in rules if not getattr(self.statements[r.index], "default", False))
            for rule in rules:
                winners = reachable(above, above.get(rule.index, ()))
                if rule.index in winners:
                    with self._reading(rule.index):
                        raise TheoryError("through `overrides`, it overrides itself")
                rule.beaten_by = frozenset(winners) if rule.index in firm else firm.union(winners)

    def _stratify(self) -> list[tuple[str, ...]]:
        reads = {
            rule: list(_reads(rule.body, rule.gives, *rule.arguments))
            for rules in self.rules.values()
            for rule in rules
        }
        self.dependencies: dict[str, dict[str, None]] = {
            name: {read: None for rule in rules for read, _ in reads[rule]}
            for name, rules in self.rules.items()
            if name
        }
        self._checked = {rule: [name for name, _ in reads[rule]] for rule in self.rules[None]}
        groups = [tuple(group) for group in components(self.dependencies)]
        group_of = {name: at for at, group in enumerate(groups) for name in group}
        self.recursive: set[str] = set()
        for rule, name, is_sealed in ((rule, *read) for rule, found in reads.items() for read in found):
            if rule.head and group_of.get(name) == group_of[rule.head]:
                self.recursive.add(rule.head)
                if is_sealed or any(each.gives is not True for each in self.rules[rule.head]):
                    cycle = " → ".join([rule.head, *shortest_path(self.dependencies, name, rule.head)])
                    hint = "only facts that no rule denies may depend on themselves; give one stage its own name"
                    with self._reading(rule.index):
                        raise TheoryError(f"{rule.head} depends on its own absence or value: {cycle}", hint=hint)
        return groups

    def _check_citations(self) -> None:
        sources = list(self._each(SourceFile))
        if sources[1:] or (sources and self.document is None):
            with self._reading(sources[-1][0]):
                hint = "open it with `Policy.load`, or give the document's text as `document`"
                raise (
                    TheoryError("a policy has one `source`")
                    if sources[1:]
                    else TheoryError("its document is not at hand", hint=hint)
                )
        if self.document is None:
            return
        stale = [(at, q) for at in range(len(self.statements)) for q in self.quotes(at) if not self.document.find(q)]
        if stale:
            shown = (f"\n  {self._label(at)}: “{quote:.200}”" for at, quote in stale[:_STALE_SHOWN])
            more = f"\n  and {len(stale) - _STALE_SHOWN:,} more" * (len(stale) > _STALE_SHOWN)
            hint = "compile it again, which keeps the other rules; or correct these by hand"
            raise TheoryError(
                f"these citations are not in the document:{''.join(shown)}{more}", self.written[stale[0][0]].place, hint
            )
        for index, source in sources:
            if source.digest not in (None, self.document.digest):
                change = (
                    f"it has “{self.unread[0].text:.200}”, which is unread" if self.unread else "its words have moved"
                )
                hint = f'compile it again; or review the rules, and write digest "{self.document.digest}"'
                with self._reading(index):
                    raise TheoryError(f"{source.path} has changed: {change}", hint=hint)

    def _label(self, index: int) -> str:
        statement = self.statements[index]
        return (
            f"{statement.role} {statement.name}"
            if type(statement) is Declared
            else "a skip"
            if type(statement) is Skip
            else self.name_of(index)
        )

    @property
    def outputs(self) -> list[s.Question]:
        """A question for each output. One with arguments asks for all that it holds of."""
        questions: list[s.Question] = []
        for each in (each for each in self.signatures.values() if each.role == "output"):
            keys = tuple(s.Variable(f"?{name}") for name in each.parameters)
            value = s.Variable("?value" if "value" not in each.parameters else f"?{each.name}_value")
            questions.append(
                s.Compare("=", s.Function(each.name, keys), value) if keys and each.value else s.Atom(each.name, keys)
            )
        return questions

    def asked(self, question: s.Question) -> Asked:
        if question not in self._asked:
            if len(self._asked) >= _QUESTIONS_KEPT:
                self._asked.clear()
            try:
                self._asked[question] = self._ask(question)
            except TheoryError as error:
                raise TheoryError(f"in the question: {error.message}", hint=error.hint) from None
        return self._asked.get(question) or self._ask(question)

    def _ask(self, question: s.Question) -> Asked:
        reader = Conditions(self._vocabulary)
        variables = tuple(variable.name for variable in free_variables(question))
        if type(question) is s.Atom and not variables:
            name, arguments = question.predicate, question.arguments
            if reader.terms.is_value(name) or (name in BUILT_IN and name not in self.signatures):
                question = s.ValueOf(s.Function(name, arguments) if arguments else name)
            elif name in OPERATIONS and name not in self.signatures:
                question = s.ValueOf(operation(name, arguments))
        tree, conditions, term, kind = rename_apart(question), [], None, None
        if isinstance(tree, s.Choose):
            raise TheoryError("a policy cannot answer `choose`", hint="ask for each option")
        if not isinstance(tree, s.ValueOf):
            conditions = reader.ordered(conjuncts(tree))
        if not reader.bound.issuperset(variables):
            raise reader.unbound(tree)
        if isinstance(tree, s.ValueOf):
            term, kind, *_ = reader.terms.typed(tree.term)
        body = s.conjoin(*(each.formula for each in conditions))
        own = reachable(self.dependencies, [name for name, _ in _reads(body, term)])
        needed = reachable(self.dependencies, [*own, *(name for names in self._checked.values() for name in names)])
        guards = tuple(
            (rule, concluded)
            for rule, names in self._checked.items()
            if (concluded := tuple(name for name in names if name in own and name in self.rules))
        )
        groups = tuple(group for group in self._groups if group[0] in needed)
        names = (each for each in (*constants(body), *constants(term)) if type(each) is str and each not in self.names)
        return Asked(
            question, tuple(conditions), body, term, kind, variables, groups, tuple(dict.fromkeys(names)), guards
        )


def _reads(*trees: object) -> Iterable[tuple[str, bool]]:
    """The names in resolved trees, each with whether it must be complete by then."""
    for tree in trees:
        if isinstance(tree, s.And | s.Or | s.Exists):
            yield from _reads(*children(tree))
            continue
        for part in subtrees(tree):
            if isinstance(part, s.Atom | s.Function):
                yield (
                    (part.predicate if isinstance(part, s.Atom) else part.name),
                    part is not tree or type(part) is s.Function,
                )
