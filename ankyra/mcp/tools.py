"""The tools. Each method's docstring is its description, and each returns the lines of its reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Annotated, Any, Literal, NamedTuple, cast

from pydantic import BaseModel, ConfigDict, Field

from ankyra.engine import solve
from ankyra.inquiry import Inquiry
from ankyra.inquiry.cases.inquiry import CaseInquiry
from ankyra.inquiry.cases.vocabulary import vocabulary_of
from ankyra.inquiry.source import split_question
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, TheoryError
from ankyra.logic.parser import parse_theory
from ankyra.logic.policy import is_policy
from ankyra.logic.policy.parser import parse_policy
from ankyra.logic.policy.printer import show_statement
from ankyra.logic.policy.syntax import SourceFile
from ankyra.logic.printer import show
from ankyra.mcp.guides import Topic, guide
from ankyra.mcp.library import Library, Shelf
from ankyra.mcp.replies import MAX_REPLY, fitted, line, result_reply, unread_reply, verdict
from ankyra.result import Result
from ankyra.stored import check_stored
from ankyra.whynot import why_not

MAX_INQUIRIES, MAX_RESULTS, MAX_AT_ONCE, MAX_PROPOSED, MAX_TEXT = 32, 64, 100, 5000, 1_000_000
_NAMES_AT_ONCE, _ENTRY, _REMINDER = 40, 900, 2000

_Text = Annotated[str, Field(max_length=MAX_TEXT)]
_Words = Annotated[str, Field(max_length=20_000)]
_Skip = Annotated[int, Field(ge=0, description="How many to leave out from the start.")]
_InquiryId = Annotated[str, Field(description="Its id, such as inquiry-1.")]
_ResultId = Annotated[str, Field(description="Its id, such as result-1.")]
_Document = Annotated[str | None, Field(description="In place of `text`, the name of one of the server's documents.")]
_Policy = Annotated[str | None, Field(description="Its name. Not needed if the server has just one.")]
_Logic = Annotated[Literal["auto", "L1"], Field(description="auto is classical; L1 reads rules one way only.")]


class Statement(BaseModel):
    # A misspelt `quote` would turn a premise into a hypothesis.
    model_config = ConfigDict(extra="forbid")
    formula: _Words
    quote: _Words | None = Field(None, description="Whole words, copied exactly. Leave it out for a hypothesis.")


class Aside(BaseModel):
    model_config = ConfigDict(extra="forbid")
    sentence: _Words
    reason: _Words


@dataclass
class _Open:
    inquiry: Inquiry
    basis: str
    proposed: int = 0
    lock: Lock = field(default_factory=Lock)


class _Kept(NamedTuple):
    result: Result
    basis: str


class Tools:
    def __init__(self, library: Library, timeout: float) -> None:
        Deadline(timeout)
        self._library, self._timeout = library, timeout
        self._inquiries = Shelf[_Open]("inquiry", MAX_INQUIRIES)
        self._results = Shelf[_Kept]("result", MAX_RESULTS)

    def notation(self, topic: Topic = "theories") -> list[str]:
        """The full guide to the notation. Read it once before you write formulas. "theories": facts, rules, puzzles,
        calculations, quotes and hypotheses. "cases": the facts of a case under a policy. "policies": writing one."""
        return guide(topic).splitlines()

    def open_inquiry(
        self,
        question: _Words | None = None,
        text: _Text | None = None,
        document: _Document = None,
        hypotheses: Annotated[bool, Field(description="False allows only what the text says.")] = True,
        logic: _Logic = "auto",
    ) -> list[str]:
        """Starts work on one question about one text, and lists the text's sentences. Copy the user's text and question
        word for word. With no `question`, it is the one in the text. Then `propose` what each sentence says,
        `set_aside` the others, and `solve`. Do not answer the question yourself."""
        words, origin = self._text(text, document)
        words, question = split_question(words) if question is None else (words, question)
        inquiry = Inquiry(words, question, logic=logic, hypotheses=hypotheses, timeout=self._timeout)
        return self._opened(inquiry, question, f"your translation of {origin}, held to its quotes")

    def open_case(
        self,
        policy: _Policy = None,
        text: _Text | None = None,
        document: _Document = None,
        question: _Words | None = None,
        hypotheses: Annotated[bool, Field(description="True lets it assume that lists are complete.")] = False,
    ) -> list[str]:
        """Starts an inquiry into one case that is given in words, under a policy. Prefer it to `decide_case`, since
        each fact is held to a quote. Copy the text word for word. With no `question`, it is the one in the text, or the
        policy's one output. Then `propose` facts in the names of `policy_inputs`, `set_aside` the other sentences, and
        `solve`. Leave out what the case does not give."""
        words, origin = self._text(text, document)
        inquiry = self._library.policy(policy).inquire(words, question, hypotheses=hypotheses, timeout=self._timeout)
        return self._opened(inquiry, inquiry.question, f"the server's policy, and your reading of {origin}")

    def _text(self, text: str | None, document: str | None) -> tuple[str, str]:
        if document is not None and text is None:
            return self._library.document(document), f"the document {line(document)}"
        if document is not None or text is None:
            raise InputError("give either `text` or `document`")
        return text, "the text that you sent"

    def _opened(self, inquiry: Inquiry, question: str, basis: str) -> list[str]:
        unread = unread_reply(inquiry)
        return [f"INQUIRY ID: {self._inquiries.put(_Open(inquiry, basis))}", f"QUESTION: {line(question)}", *unread]

    @contextmanager
    def _inquiry(self, name: str) -> Iterator[_Open]:
        opened = self._inquiries.get(name)
        if not opened.lock.acquire(timeout=self._timeout):
            raise InputError(f"{name} is still busy with an earlier call; try again when that has replied")
        try:
            yield opened
        finally:
            opened.lock.release()

    def propose(
        self, inquiry: _InquiryId, statements: Annotated[list[Statement], Field(min_length=1, max_length=MAX_AT_ONCE)]
    ) -> list[str]:
        """Proposes statements, each with the exact quote that it translates. A gate sorts each as cited, derivable,
        hypothesis or rejected; a rejection says what to mend. One with no quote is a hypothesis: only general knowledge
        of the world. What is accepted stays, so open a new inquiry to take it back. ?x ranges over everything, and what
        is not stated is unknown. Build names from the text's own words. Under a policy, state only facts, as in
        `decide_case`. `notation` has the full guide."""
        deadline, lines, rejected = Deadline(self._timeout), [], 0
        with self._inquiry(inquiry) as opened:
            formulas = [
                (number, formula, each.quote)
                for number, each in enumerate(statements, 1)
                for formula in _one_by_one(each.formula, isinstance(opened.inquiry, CaseInquiry))
            ]
            if len(formulas) > MAX_AT_ONCE:
                raise InputError(f"these are {len(formulas):,} statements; propose at most {MAX_AT_ONCE} in one call")
            if opened.proposed + len(formulas) > MAX_PROPOSED:
                raise InputError(f"an inquiry takes at most {MAX_PROPOSED:,} proposals; open a new one")
            room = min(1500, (MAX_REPLY - 2 * _REMINDER) // len(formulas) - 110)
            for number, formula, quote in formulas:
                if not deadline.remaining():
                    lines.append(f"TIME RAN OUT: from `{line(formula, 60)}` in {number} on, propose them again.")
                    break
                proposal = opened.inquiry.propose(formula, quote)
                opened.proposed, rejected = opened.proposed + 1, rejected + (proposal.kind == "rejected")
                kind = " ".join(filter(None, [proposal.kind.upper(), proposal.label]))
                reason = f": {line(proposal.reason, room)}" if proposal.reason else ""
                lines.append(f"{number}. {kind} `{line(formula, 60)}`{reason}")
            return [f"REJECTED: {rejected or 'none'}", *lines, *unread_reply(opened.inquiry, room=_REMINDER)]

    def set_aside(
        self, inquiry: _InquiryId, sentences: Annotated[list[Aside], Field(min_length=1, max_length=MAX_AT_ONCE)]
    ) -> list[str]:
        """Leaves out sentences, copied whole, that give nothing to translate or cannot bear on the question. The user
        is shown each with its reason. Never set aside a condition or an exception."""
        with self._inquiry(inquiry) as opened:
            refused = []
            for number, each in enumerate(sentences, 1):
                try:
                    opened.inquiry.set_aside(each.sentence, each.reason)
                except InputError as error:
                    refused.append(f"{number}. {line(str(error), 300)}")
            if refused:
                others = ", and the others were" * (len(refused) < len(sentences))
                raise InputError("\n".join([f"these were not set aside{others}:", *refused]))
            return [f"SET ASIDE: {len(sentences)}", *unread_reply(opened.inquiry, room=_REMINDER)]

    def unread(self, inquiry: _InquiryId, skip: _Skip = 0) -> list[str]:
        """Lists the sentences that are neither quoted nor set aside. This is how to read a long document."""
        with self._inquiry(inquiry) as opened:
            return unread_reply(opened.inquiry, skip)

    def solve(self, inquiry: _InquiryId, query: _Words | None = None) -> list[str]:
        """Decides the inquiry's question from what was accepted, with a checked proof. `query` is that question in the
        notation: a formula such as `wet(ground)` for yes or no, `owns(?who, flat)` for who or which, or a name such as
        `total` for an amount. Under a policy with one output it may be left out. "It does not follow" is a good
        outcome: never bend a statement to get an answer. Tell the user the status and all that qualifies it."""
        with self._inquiry(inquiry) as opened:
            if isinstance(opened.inquiry, CaseInquiry):
                result = opened.inquiry.solve(query)
            elif query is None:
                raise InputError("give the question in the notation, as `query`")
            else:
                result = opened.inquiry.solve(query)
            unread = unread_reply(opened.inquiry, room=_REMINDER) if opened.inquiry.unread() else []
            return [*self._kept(result, opened.basis), *unread]

    def solve_theory(
        self,
        theory: _Text,
        query: _Words | None = None,
        syntax: Literal["ank", "datalog"] = "ank",
        logic: _Logic = "auto",
    ) -> list[str]:
        """Solves a theory that is already formal, with a checked proof. It rests on NO QUOTES and passes no gate, so
        for a text use `open_inquiry`. End each statement with a full stop. Give `query`, or one `?- question.` in the
        theory. `notation` has the full guide, also for a theory that is a policy with its case."""
        if syntax == "ank" and is_policy(theory):
            for each in (each for each in parse_policy(theory)[0] if type(each.statement) is SourceFile):
                raise TheoryError("a theory that is sent here cannot name a file", each.place, "remove this line")
        result = solve(theory, query, syntax, logic, self._timeout)
        return self._kept(result, "a theory that you wrote. It rests on NO QUOTES: nothing ties it to any text")

    def policy_inputs(self, policy: _Policy = None, skip: _Skip = 0) -> list[str]:
        """Lists the inputs that a case under a policy may give, with their types, units and meanings, and the names
        that the policy concludes, which a query may ask for."""
        vocabulary = vocabulary_of(self._library.policy(policy).program)
        entries = [_entry(kind, each) for kind, listed in vocabulary.items() for each in cast(list[Any], listed)]
        page = entries[skip : skip + _NAMES_AT_ONCE]
        more = [f"... skip={skip + len(page)} lists more"] * (skip + len(page) < len(entries))
        return [f"{len(entries)} entries. An input is required unless it is `optional`.", *page, *more]

    def decide_case(self, facts: _Text, policy: _Policy = None, query: _Words | None = None) -> list[str]:
        """Decides one case under a policy, from facts that rest on NO QUOTES; for a case in words use `open_case`. End
        each fact with a full stop, and use the names of `policy_inputs`. Keep the user's units. Never guess: a missing
        input gives `incomplete`, and is named. `complete p/n` says that a list has no other rows. `query` is needed if
        the policy has several outputs."""
        result = self._library.policy(policy).solve(facts, query, timeout=self._timeout)
        return self._kept(result, "the server's policy, and facts that you gave. They rest on NO QUOTES")

    def _kept(self, result: Result, basis: str) -> list[str]:
        return result_reply(self._results.put(_Kept(result, basis)), result, basis)

    def why_not(self, result: _ResultId) -> list[str]:
        """For a result that is `no`, `independent`, `incomplete` or a tie: the conditions that failed, and the smallest
        sets of facts that would decide it. Those facts are not known to be true. Ask the user about them, and never
        propose one unless the text says it."""
        kept = self._results.get(result)
        found = why_not(kept.result, timeout=self._timeout)
        *lines, caveat = ("  " * indent + line(text) for _, indent, text in found.lines())
        return [*verdict(*kept), "", *fitted(lines, MAX_REPLY // 2), caveat]

    def check(
        self, result: Annotated[_Text, Field(description="A result's id, or a stored result's JSON.")]
    ) -> list[str]:
        """Checks a stored result with the kernel alone: that its proof holds, and that it states just what the proof
        establishes. It is an error if it does not."""
        if result.lstrip().startswith("{"):
            stored, basis = result, "the JSON that you sent. Nothing compared its text or policy with any file"
        else:
            kept = self._results.get(result)
            stored, basis = kept.result.to_json(), kept.basis
        checked = check_stored(stored, self._timeout)
        found = "its proof holds, and it states what that proves" if checked.proof else "it claims no answer"
        return [f"CHECKED: {found}.", *self._kept(checked, basis)]

    def result_json(self, result: _ResultId) -> list[str]:
        """A result with its proof, as the JSON that `ankyra check` reads, for the user to keep."""
        if len(stored := self._results.get(result).result.to_json()) > MAX_REPLY - 200:
            raise InputError(f"it has {len(stored):,} characters, and a reply holds at most {MAX_REPLY:,}")
        return [stored]


def _entry(kind: str, entry: str | dict[str, str]) -> str:
    if isinstance(entry, str):
        return line(f"name {entry}" if kind == "names" else entry, _ENTRY)
    return line(" ".join(words if part == "declared" else f"{part} “{words}”" for part, words in entry.items()), _ENTRY)


def _one_by_one(formulas: str, is_case: bool) -> list[str]:
    """Several statements may share a quote. What does not parse is left for the gate to explain."""
    try:
        if is_case:
            written, questions = parse_policy(formulas)
            parts = [show_statement(each.statement) for each in written]
        else:
            theory = parse_theory(formulas)
            parts, questions = [show(each.statement) for each in theory.premises], list(theory.questions)
    except TheoryError:
        return [formulas]
    return parts if parts[1:] and not questions else [formulas]
