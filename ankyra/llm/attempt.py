"""A draft put through the gate and the solver. Each draft starts afresh, so the order of revisions gains nothing."""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import cached_property

from ankyra.engine import decide
from ankyra.inquiry import Inquiry
from ankyra.inquiry.checks import Firm
from ankyra.inquiry.gate import Refusal
from ankyra.inquiry.lint import notions
from ankyra.inquiry.query import query_objections
from ankyra.inquiry.source import excerpt
from ankyra.inquiry.unused import unused_numbers
from ankyra.llm.draft import QUERY, Draft, Entry, Finding, UnusedNumbers
from ankyra.llm.replies import Aside
from ankyra.logic.errors import InputError, TheoryError
from ankyra.logic.parser import parse_question, parse_theory
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem, Quote
from ankyra.logic.questions import as_meant
from ankyra.logic.syntax import Atom, Define, Question, Sort, Statement, Unknown
from ankyra.logic.walk import subtrees
from ankyra.logic.wording import in_english, question_in_english
from ankyra.result import Result

# The gate runs the solver for each one.
MAX_HYPOTHESES = 40
_DECLARED_FIRST: dict[type, int] = {Sort: 0, Unknown: 1, Define: 2}


class Attempt:
    """`kept` are the sentences that an earlier draft read soundly: a revision may not set them aside."""

    def __init__(self, inquiry: Inquiry, draft: Draft, kept: Set[Quote]) -> None:
        self.inquiry, self.query, self.entries = inquiry, draft.query, dict(draft.entries)
        self._presupposed = draft.presupposed
        # Each of these may hide an exception or another question, so there is no outcome until they are mended.
        self.faults: list[Finding] = []
        # These had no effect, and bar nothing.
        self.remarks: list[Finding] = []
        self.idle_entries: list[int] = []
        self.idle_asides: list[Aside] = []
        self.statements: dict[int, Sequence[Statement]] = {}
        self.quotes: dict[int, list[Quote]] = {}
        self.asked: Question | None = None

        sentences = inquiry.unread()
        self._parse()
        self._cite()
        self.read = set(sentences).difference(inquiry.unread())
        self._set_aside(draft.set_aside, kept - self.read)
        self._find_omissions()
        self._aim()  # The gate has to know the goal, to reject a hypothesis that assumes it.
        self._suppose()
        self._find_unused_numbers()

    @cached_property
    def problem(self) -> Problem | None:
        return None if self.asked is None else self.inquiry.problem(self.asked, self._presupposed)

    @cached_property
    def extent(self) -> tuple[object, ...]:
        """It is the same for two drafts that the gate and the solver cannot tell apart."""
        premises = frozenset((premise.statement, premise.quote) for premise in self.inquiry.premises)
        faults = frozenset((self._entry(fault.about), fault.finding) for fault in self.faults)
        return premises, faults, self.asked, tuple(self.inquiry.unread())

    @cached_property
    def query_wording(self) -> str | None:
        """Only the theory tells whether a bare name asks for a value or for a truth."""
        try:
            return question_in_english(as_meant(self.problem).question) if self.problem else None
        except TheoryError:
            return None

    def wording(self, statement: Statement) -> str:
        return in_english(statement)

    def solve(self) -> tuple[Result, list[Finding]]:
        """The outcome, and what the model should look into if it is no answer."""
        if gap := self._gap():
            return self.unreadable(gap, self.faults), self.faults
        try:
            result = self.inquiry.solve(self.query.formula, self._presupposed)
        except TheoryError as error:
            findings = [Finding(QUERY, f"the theory or the query is malformed: {error}")]
            return Result.unanswered("unreadable", f"the model's theory is malformed: {error}"), findings
        return result, list(self._findings(result))

    def unreadable(self, detail: str, faults: list[Finding]) -> Result:
        faulted = [quote for fault in faults for quote in self.quotes.get(fault.about or QUERY, ())]
        return Result.unreadable(detail, self.inquiry.gate.coverage.text(), [*self.inquiry.unread(), *faulted])

    def _findings(self, result: Result) -> Iterator[Finding]:
        if result.reason == "inconsistent":
            clash = "; ".join(dict.fromkeys(f"`{step.formula}`" for step in result.steps if step.kind == "premise"))
            yield Finding(None, f"these statements contradict each other: {clash}. Mend any that misreads the text")
        elif result.reason == "ambiguous":
            which = result.detail or "; ".join(step.wording for step in result.steps[-1:])
            yield Finding(QUERY, f"exactly one option should hold, but: {which}. Check the options and every statement")
        elif result.reason == "unsupported":
            yield Finding(QUERY, f"the solver cannot decide this form: {result.detail}. Say the same in another way")
        elif result.reason == "incomplete":
            yield Finding(None, str(result.detail))

    def _gap(self) -> str | None:
        for fault in self.faults:
            if entry := self._entry(fault.about):
                subject = "the question" if fault.about == QUERY else excerpt(entry.quote or entry.formula)
                return f"the model's reading of {subject} was rejected: {fault.finding}"
        return next((fault.finding for fault in self.faults), None) or self.inquiry.reading_gap()

    def _entry(self, about: int | None) -> Entry | None:
        return self.query if about == QUERY else None if about is None else self.entries[about]

    def _parse(self) -> None:
        for number, entry in self.entries.items():
            try:
                self.statements[number] = self._statements(entry.formula)
            except TheoryError as error:
                self._reject(number, Refusal(f"it is not in the notation: {error}"))

    def _cite(self) -> None:
        cited = [(n, s) for n, statements in self.statements.items() if self.entries[n].quote for s in statements]
        for number, statement in sorted(cited, key=lambda pair: _DECLARED_FIRST.get(type(pair[1]), 3)):
            entry = self.entries[number]
            # A statement in doubt is entered too, lest those that need it be faulted. Its own fault bars any outcome.
            for overrule in (entry.overruled is not None, True):
                try:
                    quote = self.inquiry.cite(statement, entry.quote, overrule=overrule)
                except Refusal as refusal:
                    self._reject(number, refusal, statement)
                    if refusal.disputable:
                        continue
                else:
                    self.quotes.setdefault(number, []).append(quote)
                break

    def _set_aside(self, asides: list[Aside], kept: Set[Quote]) -> None:
        for aside in asides:
            try:
                if not kept.isdisjoint(self.inquiry.gate.coverage.sentences_of(aside.sentence).values()):
                    raise InputError("it was translated before, and a repair may not drop a sentence")
                self.inquiry.set_aside(aside.sentence, aside.reason)
            except InputError as error:
                self.remarks.append(Finding(None, f"{excerpt(aside.sentence)} was not set aside: {error}"))
                self.idle_asides.append(aside)

    def _find_omissions(self) -> None:
        """Only cue words show that a sentence which is quoted whole is not read in full, so the model may insist."""
        if not self.quotes and not self.faults:
            self.faults.append(Finding(None, "the model read no statement from the text"))
        faulted = {fault.about for fault in self.faults}
        quoting = {quote: number for number, quotes in self.quotes.items() for quote in quotes}
        for sentence in self.inquiry.unread():
            number = quoting.get(sentence)
            if number is not None and number not in faulted and self.entries[number].overruled is None:
                finding = (
                    "it seems to leave out a denial, a condition or a contrast of its sentence; translate that too"
                )
                self.faults.append(Finding(number, finding, may_insist=True))

    def _find_unused_numbers(self) -> None:
        """A rejected or missing statement may be the one that uses them, so those come first."""
        if self.problem is None or self._gap():
            return
        quoting = {quote: number for number, quotes in self.quotes.items() for quote in quotes}
        unused: dict[int, list[str]] = {}
        for quote, words in unused_numbers(self.problem):
            unused.setdefault(quoting[quote], []).append(words)
        for number, listed in unused.items():
            finding = (
                f"its sentence has {' and '.join(listed)}, which no formula uses; translate that too, even if it "
                "clashes with another number. Insist only if it cannot bear on the answer"
            )
            if self.entries[number].waived != finding:
                self.faults.append(UnusedNumbers(number, finding, may_insist=True))

    def _aim(self) -> None:
        try:
            asked = parse_question(self.query.formula)
        except TheoryError as error:
            self.faults.append(Finding(QUERY, f"the query is not in the notation: {error}"))
            return
        self.asked = asked
        self.inquiry.problem(asked, self._presupposed)
        vocabulary = self.inquiry.gate.vocabulary
        is_declared = vocabulary.is_puzzle(asked) or bool(
            notions(asked, frozenset(vocabulary.declared)) and vocabulary.is_constraint(asked)
        )
        objections = [*_answers_itself(asked, is_declared)]
        objections += query_objections(asked, self.inquiry.gate.asked, vocabulary)
        self._doubt_query(objections)

    def _doubt_query(self, objections: list[str]) -> None:
        firm = [objection for objection in objections if isinstance(objection, Firm)]
        if firm or (objections and self.query.overruled is None):
            self.faults.append(Finding(QUERY, str((firm or objections)[0]), may_insist=not firm))

    def _suppose(self) -> None:
        allowed = iter(range(MAX_HYPOTHESES))
        for number, statements in self.statements.items():
            if not self.entries[number].quote:
                stands = False
                for statement in statements:
                    try:
                        if next(allowed, None) is None:
                            raise Refusal("there are too many statements without a quote")
                        stands |= self.inquiry.suppose(statement).kind == "hypothesis"
                    except Refusal as refusal:
                        self.remarks.append(Finding(None, f"`{show(statement)}` is no hypothesis: {refusal}"))
                # It may be only waiting for a quoted statement to be mended.
                if not stands and not self.faults:
                    self.idle_entries.append(number)

    def _reject(self, number: int, refusal: Refusal, statement: Statement | None = None) -> None:
        which = f"`{show(statement)}`: " if statement and self.statements[number][1:] else ""
        if self.entries[number].quote:
            self.faults.append(Finding(number, f"{which}{refusal}", refusal.disputable))
        else:
            self.remarks.append(Finding(None, f"`{self.entries[number].formula[:200]}` is no hypothesis: {refusal}"))
            self.idle_entries.append(number)

    def _statements(self, formula: str) -> Sequence[Statement]:
        theory = parse_theory(formula if formula.endswith(".") else f"{formula}\n.")
        if theory.questions or not theory.premises:
            raise TheoryError("expected one or more statements")
        return [premise.statement for premise in theory.premises]


def _answers_itself(query: Question, is_declared: bool) -> Iterator[str]:
    """A query such as `true` or `p | not p` would be the model's own answer, with a proof attached."""
    if show(query).lower() in ("yes", "no"):
        yield Firm("the query is an answer; translate the question itself")
    elif not is_declared and _is_answered_by_nothing(query):
        kind: Callable[[str], str] = str if any(isinstance(part, Atom) for part in subtrees(query)) else Firm
        yield kind("the query has the same answer whatever the text says; translate the question itself")


def _is_answered_by_nothing(query: Question) -> bool:
    try:
        return decide(Problem((), query)).status == "proven"
    except TheoryError:
        return False  # It needs names that only the theory declares.
