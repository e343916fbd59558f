"""One case under a policy, and the facts that proposals build up for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ankyra.engine.policies import decide_case, sole_question
from ankyra.engine.routing import within_limits
from ankyra.explanation.glossary import Glossary
from ankyra.inquiry.cases.assuming import closing, with_fewest
from ankyra.inquiry.cases.gate import CaseGate
from ankyra.inquiry.cases.query import is_asked_for, is_value_claimed
from ankyra.inquiry.gate import Refusal
from ankyra.inquiry.inquiry import Inquiry, Proposal
from ankyra.inquiry.source import asks_for_something, excerpt, require_words, sentences, split_question
from ankyra.kernel.policy.case import Case
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.policy.facts import Fact, read_fact
from ankyra.logic.policy.names import likeness
from ankyra.logic.policy.parser import parse_policy_statement
from ankyra.logic.policy.program import Asked, PolicyProgram
from ankyra.logic.policy.rules import subject_of
from ankyra.logic.printer import show
from ankyra.logic.problem import MeaningCheck, Premise, Problem, Quote, SetAside, Source
from ankyra.logic.syntax import Complete, Question, Statement
from ankyra.logic.wording import listed
from ankyra.result import Result

# How the reason for setting words aside names an input that they bear on.
_NAMED = re.compile(r"`(\w+)")


class CaseInquiry(Inquiry):
    """Sorts proposed facts about a case, and has the policy decide from those that it accepts.

    With no `question`, it is the one in the text, or else the one of the policy's own `questions`.
    """

    gate: CaseGate

    def __init__(
        self,
        program: PolicyProgram,
        questions: Sequence[Question],
        text: str,
        question: str | None = None,
        *,
        hypotheses: bool = False,
        timeout: float | None = 30,
    ) -> None:
        self.program, self.glossary, self._questions = program, Glossary(program), questions
        # What is asked, if nobody has put a question into words.
        self.standing_query: Question | None = None
        if question is None:
            require_words("text", text)
            if any(asks_for_something(sentence.text) for sentence in sentences(text)):
                text, question = split_question(text)
            elif len(questions) == 1:
                self.standing_query, question = questions[0], self.glossary.question(questions[0])
            else:
                outputs = f"{len(questions)} ({', '.join(map(show, questions)):.300})" if questions else "none"
                raise InputError(f'the text has no question, and the policy has {outputs}: add one that ends with "?"')
        self.text, self.question = text, question
        super().__init__(text, question, hypotheses=hypotheses, timeout=timeout)
        # The case's word for what rules should conclude is among them, as a hypothesis with a quote.
        self._facts: dict[tuple[Statement, Quote], Premise] = {}
        # By likeness, the first fact with each name in free text.
        self._first_with: dict[str, Premise] = {}

    @property
    def premises(self) -> tuple[Premise, ...]:
        """In the order proposed."""
        facts = self._facts.values()
        return tuple(replace(p, check="second_look") if p.quote in self._confirmed else p for p in facts)

    def propose(self, formula: str, quote: str | None = None) -> Proposal:
        """Sorts one fact. It is "cited" if it is an input, and a "hypothesis" if the policy's rules conclude it."""
        require_string("formula", formula)
        try:
            statement: Statement = parse_policy_statement(formula)  # type: ignore[assignment]
            if quote is None:
                return self.suppose(statement)
            self.cite(statement, require_string("quote", quote))
        except TheoryError as error:
            return Proposal("rejected", f"it is not one fact in the notation: {error}")
        except Refusal as refusal:
            return Proposal("rejected", str(refusal))
        if self._fact(statement).signature.role == "input":
            return Proposal("cited")
        use = "it is assumed if the answer needs it" if self._hypotheses else "hypotheses are off, so it is set aside"
        return Proposal("hypothesis", f"the policy's rules conclude this; {use}")

    def solve(self, query: str | None = None, presupposed: Sequence[str] = ()) -> Result:
        """Decides the case as it is read so far. With no `query`, it answers the policy's one output or question."""
        if presupposed:
            raise InputError("a query under a policy presupposes nothing; state it in the query")
        question = sole_question(self._questions, None if query is None else require_string("query", query))
        asked = self.program.asked(question)
        if gap := self.reading_gap() or next((reason for _, reason in self.begged(asked)), None):
            return Result.unreadable(gap, self.gate.coverage.text(), self.unread())
        return within_limits(lambda: self._decide(question, asked))

    def cite(self, statement: Statement, quote: str, *, overrule: bool = False) -> Quote:
        try:
            signature, row, value = self._fact(statement)
            premise = Premise(statement, "cited" if signature.role == "input" else "hypothesis")
            texts = () if row is None else ((*row, value)[at] for at in signature.free_text)
            names = [likeness(each) for each in texts if type(each) is str]
            # The policy may itself give all of this input, and the case may spell a name in another way.
            namesakes = [self._first_with[name] for name in names if name in self._first_with]
            Case(self.program, (*namesakes, premise), Deadline(self._timeout))
        except TheoryError as error:
            raise Refusal(f"it is no fact in the policy's vocabulary: {error}") from None
        support = self.gate.examine(statement, quote, overrule=overrule)
        self._facts.setdefault((statement, support.quote), replace(premise, quote=support.quote, check=support.check))
        for name in names:
            self._first_with.setdefault(name, premise)
        self.gate.record(statement, support)
        return support.quote

    def suppose(self, statement: Statement) -> Proposal:
        raise Refusal("a fact of a case needs a quote; leave out what the case does not give")

    def problem(self, asked: Question, presupposed: Sequence[str] = ()) -> Problem:
        """The inputs that the case gives. It is the same whether hypotheses are on or off."""
        coverage = self.gate.coverage
        check: MeaningCheck = "second_look" if asked in self._confirmed else "unchecked"
        source = Source(coverage.text(), self.question, check, coverage.sentences_set_aside(in_part=True))
        cited = tuple(premise for premise in self.premises if premise.origin == "cited")
        return Problem(cited, asked, source=source, policy=self.program)

    def begged(self, asked: Asked) -> Iterator[tuple[Premise, str]]:
        """The facts that are quoted from the very claim that the query tests, each with the reason."""
        for premise in self._facts.values():
            statement, quote = premise.statement, premise.quote
            is_tested = is_asked_for(self._fact(statement), asked) or is_value_claimed(statement, asked)
            if is_tested and quote and self.gate.is_asked(quote.start, quote.end):
                yield premise, f"`{show(statement)}` rests on {excerpt(quote.text)}, which is what is being asked"

    def _new_gate(self, text: str, question: str) -> CaseGate:
        return CaseGate(self.program, text, question)

    def _fact(self, statement: Statement) -> Fact:
        return read_fact(self.program.signatures, statement)

    def _decide(self, question: Question, asked: Asked) -> Result:
        problem = self.problem(question)
        source = problem.source
        assert source is not None
        stated = [premise for premise in self.premises if premise.origin == "hypothesis"]
        usable = [premise for premise in stated if not is_asked_for(self._fact(premise.statement), asked)]

        def decide(hypotheses: Sequence[Premise]) -> Result:
            taken = {(each.statement, each.quote) for each in hypotheses}
            left = (each for each in stated if (each.statement, each.quote) not in taken)
            asides = (SetAside(p.quote, self._why_aside(p, p in usable)) for p in left if p.quote)
            shown = replace(source, set_aside=(*source.set_aside, *asides))
            return decide_case(self.program, (*problem.premises, *hypotheses), question, shown, self._timeout)

        def assuming() -> Result:
            spoken_of = {name for aside in source.set_aside for name in _NAMED.findall(aside.reason)}
            closed = closing(self.program, (*problem.premises, *usable), asked, spoken_of, Deadline(self._timeout))
            return with_fewest(decide, [*usable, *closed])

        if self._hypotheses:
            return assuming()
        result = decide(())
        if result.answer is not None and usable and (disputed := with_fewest(decide, usable)).answer is None:
            return disputed  # An answer that the case's own word goes against is none.
        if result.reason == "incomplete" and (assisted := assuming()).hypotheses and assisted.proof:
            return replace(result, detail=f"{result.detail}. {_offer(assisted.proof.problem.premises)}")
        return result

    def _why_aside(self, premise: Premise, is_usable: bool) -> str:
        why = "the outcome does not need it" if self._hypotheses else "hypotheses are off"
        return (
            f"it states {show(premise.statement)}, which is for the policy's rules to conclude, and "
            f"{why if is_usable else 'it is what is asked'}"
        )


def _offer(premises: Sequence[Premise]) -> str:
    hypotheses = [each for each in premises if each.origin == "hypothesis"]
    lists = [each.statement.predicate for each in hypotheses if isinstance(each.statement, Complete)]
    stated = [show(each.statement) for each in hypotheses if subject_of(each.statement)]
    offers = [f"assume that nothing is missing from {listed(lists)}"] if lists else []
    offers += [f"take the case's word for {listed(stated)}"] if stated else []
    return f"--hypotheses would {', and '.join(offers)}"
