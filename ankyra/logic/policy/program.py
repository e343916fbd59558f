"""A whole policy as typed, stratified rules. Reading it finds every error that needs no case."""

from collections.abc import Iterator, Sequence

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.conditions import Vocabulary
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.kinds import signature_of
from ankyra.logic.policy.precedence import rank
from ankyra.logic.policy.questions import Asked, ask
from ankyra.logic.policy.rules import Draft, Rule, drafts, resolve, subject_of
from ankyra.logic.policy.slips import refuse_misspelt, refuse_parts_of_years
from ankyra.logic.policy.stages import Stages
from ankyra.logic.policy.statements import Statements
from ankyra.logic.policy.syntax import Declared, Provision, Written
from ankyra.logic.problem import Premise
from ankyra.logic.walk import atoms, constants, free_variables

__all__ = ["Asked", "PolicyProgram"]

_QUESTIONS_KEPT = 256


class PolicyProgram(Statements):
    """Raises TheoryError for a malformed policy, or one whose document has changed."""

    def __init__(self, written: Sequence[Written], document: str | None = None) -> None:
        super().__init__(written, document)
        self._vocabulary = known = Vocabulary()
        self.signatures, self.sorts, self.totals = known.signatures, known.sorts, known.totals
        self.names = known.names
        # What the policy itself says of its inputs, which holds for every case.
        self.facts: list[Premise] = []
        self.rules: dict[str | None, list[Rule]] = {None: []}
        self._asked: dict[s.Question, Asked] = {}
        self._declare()
        self._resolve(list(self._drafts()))
        self._learn_names()
        rank(self, self.rules)
        self._stages = Stages(self, self.rules)
        self.dependencies, self.recursive = self._stages.dependencies, self._stages.recursive
        self.check_citations()
        refuse_parts_of_years(self, self.rules)
        if not self.unread:
            refuse_misspelt(self, self.rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PolicyProgram) and (self.statements, self.text) == (other.statements, other.text)

    def __hash__(self) -> int:
        return hash(self.statements)

    def _declare(self) -> None:
        for kind in (s.Sort, Declared, Provision):
            taken: set[str] = set()
            for index, each in self.each(kind):
                with self.reading(index):
                    if each.name in taken:
                        raise TheoryError(f"the name {each.name} is given twice")
                    taken.add(each.name)
                    if kind is s.Sort:
                        self.sorts[each.name] = each.members
                    elif kind is Declared:
                        self.signatures[each.name] = signature_of(each, self.sorts, self.names)

    def _drafts(self) -> Iterator[Draft]:
        for index, statement in self.each(s.Formula | s.Complete | Provision):
            with self.reading(index):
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
            with self.reading(draft.index):
                resolved[id(draft)] = resolve(draft, self._vocabulary)
            queue += reversed(waiting.pop(draft.head.predicate, []) if draft.head else [])
        for name, (first, *_) in waiting.items():
            with self.reading(first.index):
                raise TheoryError(f"every rule for {name} goes round in a circle")
        for rule in (resolved[id(draft)] for draft in written):
            self.rules.setdefault(rule.head, []).append(rule)
        for index, declared in self.each(Declared):
            # While words are unread nothing is decided, and their rules may be still to come.
            if declared.role != "input" and not self.rules.setdefault(declared.name, []) and not self.unread:
                with self.reading(index):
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
        if (found := self._asked.get(question)) is None:
            if len(self._asked) >= _QUESTIONS_KEPT:
                self._asked.clear()
            try:
                found = self._asked[question] = ask(question, self._vocabulary, self._stages)
            except TheoryError as error:
                raise TheoryError(f"in the question: {error.message}", hint=error.hint) from None
        return found
