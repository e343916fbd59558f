"""The shape of a record in each published set, and the problems that it holds."""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from ankyra.evaluate import gold
from ankyra.evaluate.examples import UNKNOWN, Example, Formalisation, as_label, as_number

_TRUTH_LABELS = {"yes", "no", UNKNOWN}
_LETTERED = re.compile(r"\s*\(?([A-Za-z])[).]\s+")

# A label may be written as a JSON boolean, and a list of sentences as the lines of one string.
_Key = Annotated[str, Field(min_length=1), BeforeValidator(lambda key: str(key) if isinstance(key, bool) else key)]
_Lines = Annotated[list[str], BeforeValidator(lambda lines: lines.splitlines() if isinstance(lines, str) else lines)]
_Words = Annotated[str, Field(min_length=1)]


class _Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class Record(_Fields):
    """`examples` raises ValueError if the record makes no sense. `number` is its place in the file, from 1."""

    # A record is in the first format of which it has one of these fields.
    marks: ClassVar[tuple[str, ...]]

    def examples(self, number: int) -> Iterator[Example]:
        raise NotImplementedError


def _truth(label: str) -> str:
    if as_label(label) not in _TRUTH_LABELS:
        raise ValueError(f"the label {label!r:.40} is not True, False, Unknown or Uncertain")
    return as_label(label)


class _Question(_Fields):
    id: str | None = None
    question: _Words
    options: list[_Words] = Field(min_length=2, max_length=len(ascii_uppercase))
    answer: str

    def about(self, text: str, default_id: str) -> Example:
        letters = ascii_uppercase[: len(self.options)]
        marks = [_LETTERED.match(option) for option in self.options]
        lettered = "".join(mark[1].upper() for mark in marks if mark) == letters
        options = [_LETTERED.sub("", option, count=1) if lettered else option for option in self.options]
        by_letter = dict(zip(letters, options, strict=True))
        if (key := self.answer.upper()) not in by_letter:
            raise ValueError(f"the answer {self.answer!r:.40} is not the letter of an option")
        if _TRUTH_LABELS.issuperset(map(as_label, options)):
            # "Is the following statement true or false? Max is sour."
            claim = self.question.partition("? ")[2].strip() or self.question
            return Example(self.id or default_id, as_label(by_letter[key]), text, claim)
        question = "\n".join([self.question, *(f"{letter}) {option}" for letter, option in by_letter.items())])
        return Example(self.id or default_id, key, text, question, needs="csp")


class _MultipleChoice(Record, _Question):
    """Logic-LM's copies of ProofWriter, ProntoQA, FOLIO, LogicalDeduction and AR-LSAT."""

    marks = ("context", "options")
    context: _Words = Field(validation_alias=AliasChoices("context", "text"))

    def examples(self, number: int) -> Iterator[Example]:
        yield self.about(self.context, str(number))


class _Passage(Record):
    """AR-LSAT, as its authors publish it."""

    marks = ("passage",)
    passage: _Words
    questions: list[_Question]

    def examples(self, number: int) -> Iterator[Example]:
        for place, question in enumerate(self.questions, 1):
            yield question.about(self.passage, f"{number}.{place}")


class _ScoredOptions(Record):
    """LogicalDeduction, as BIG-bench publishes it."""

    marks = ("target_scores",)
    input: _Words
    target_scores: dict[str, float] = Field(min_length=2, max_length=len(ascii_uppercase))

    def examples(self, number: int) -> Iterator[Example]:
        scores, options = list(self.target_scores.values()), list(self.target_scores)
        key = ascii_uppercase[scores.index(max(scores))]
        yield _Question(question="Which of the following is true?", options=options, answer=key).about(
            self.input, str(number)
        )


class _Folio(Record):
    marks = ("premises", "conclusion")
    example_id: str | None = None
    premises: _Lines = Field(min_length=1)
    conclusion: _Words
    label: _Key
    premise_formulas: _Lines = Field([], alias="premises-FOL")
    conclusion_formula: str | None = Field(None, alias="conclusion-FOL")

    def examples(self, number: int) -> Iterator[Example]:
        goal = self.conclusion_formula
        formal = (gold.from_formulas(self.premise_formulas, goal),) if goal and self.premise_formulas else ()
        text = "\n".join(filter(None, self.premises))
        yield Example(self.example_id or str(number), _truth(self.label), text, self.conclusion, formal)


class _Represented(_Fields):
    representation: str


class _ProofWriterQuestion(_Represented):
    question: _Words
    answer: _Key


class _ProofWriter(Record):
    """As AI2 publishes it: a theory, with several questions."""

    marks = ("triples",)
    id: str
    theory: _Words
    triples: dict[str, _Represented]
    rules: dict[str, _Represented]
    questions: dict[str, _ProofWriterQuestion]

    def examples(self, number: int) -> Iterator[Example]:
        if "CWA" in self.id.split("-"):
            raise ValueError("its labels take what is not stated to be false; use the files in the OWA folder")
        statements = [each.representation for each in (*self.triples.values(), *self.rules.values())]
        for name, asked in self.questions.items():
            formal = gold.from_triples(statements, asked.representation)
            yield Example(f"{self.id}_{name}", _truth(asked.answer), self.theory, asked.question, (formal,))


class _Goal(_Fields):
    question: _Words
    query: _Words
    answer: _Key = "True"


class _ProntoQa(Record):
    """As the generator of ProntoQA and ProntoQA-OOD writes it. A goal that is set to be proved has no label."""

    marks = ("test_example",)
    test_example: _Goal

    def examples(self, number: int) -> Iterator[Example]:
        goal = self.test_example
        claim = re.sub(r"\A(?:Prove|True or false):\s*", "", goal.query)
        yield Example(str(number), _truth(goal.answer), goal.question, claim)


class _Reading(_Fields):
    theory: str
    query: str | None = None


class _Own(Record):
    marks = ("text", "theory", "readings")
    id: str | None = None
    key: _Key = Field(validation_alias=AliasChoices("label", "answer", "expect"))
    text: _Words | None = None
    question: _Words | None = None
    theory: str | None = None
    query: str | None = None
    readings: list[_Reading] = []
    syntax: Literal["ank", "datalog"] = "ank"
    logic: Literal["auto", "L1"] | None = None

    def examples(self, number: int) -> Iterator[Example]:
        readings = self.readings if self.theory is None else [_Reading(theory=self.theory, query=self.query)]
        if not (readings or self.text):
            raise ValueError("it has no text, theory or readings")
        formal = tuple(Formalisation(reading.theory, reading.query, self.syntax) for reading in readings)
        yield Example(self.id or str(number), self.key, self.text, self.question, formal, self.logic)


class _WordProblem(Record):
    """GSM8K. The answer is a worked solution, which ends `#### 18`."""

    marks = ("question",)
    question: _Words
    answer: str

    def examples(self, number: int) -> Iterator[Example]:
        solution, _, key = self.answer.rpartition("####")
        if (value := as_number(key)) is None:
            raise ValueError("its answer does not end with `####` and a number")
        formal = gold.from_worked_steps(solution, value)
        yield Example(str(number), key.strip(), self.question, gold=(formal,) if formal else (), needs="arithmetic")


_FORMATS = (_MultipleChoice, _Passage, _ScoredOptions, _Folio, _ProofWriter, _ProntoQa, _Own, _WordProblem)


def format_of(fields: Any) -> type[Record] | None:
    return next((each for each in _FORMATS if isinstance(fields, dict) and fields.keys() & set(each.marks)), None)
