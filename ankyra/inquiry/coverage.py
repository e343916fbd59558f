"""Which sentences the accepted quotes account for, which are set aside, and which are left unread."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ankyra.inquiry.cues import CONDITIONALS, DENIALS
from ankyra.inquiry.document import Document
from ankyra.inquiry.source import sentences
from ankyra.logic.errors import InputError
from ankyra.logic.problem import MeaningCheck, Quote, SetAside

# What follows one of these may overturn the rest of its sentence.
_WEIGHTY = DENIALS | CONDITIONALS | {"but"}


class Support(NamedTuple):
    """An accepted quote, with the sentences and the weighty words that the statement accounts for."""

    quote: Quote
    check: MeaningCheck
    sentences: list[range]
    cues: list[int]


class Coverage:
    """Quotes point into the text, which the question follows as a paragraph of its own."""

    def __init__(self, document: Document, question: str) -> None:
        self._document = document
        self._words = f"{document.text}\n\n{question}"
        self.question_start = len(self._words) - len(question)
        self._cited: set[range] = set()
        self._accounted: set[int] = set()
        self._from_question: list[Quote] = []
        self._set_aside = {
            sentence: SetAside(quote, "a question states nothing")
            for sentence, quote in document.sentences.items()
            if document.asks(sentence)
        }

    def record(self, support: Support) -> None:
        self._cited.update(support.sentences)
        self._accounted.update(support.cues)
        if support.quote.start >= self.question_start:
            self._from_question.append(support.quote)

    def in_question(self, quote: Quote) -> Quote:
        """The quote whose offsets count from the start of the question."""
        start, end = self.question_start + quote.start, self.question_start + quote.end
        return Quote(start, end, self._words[start:end])

    def text(self) -> str:
        """The text, and after it the question as far as it is quoted."""
        return self._words[: max([len(self._document.text), *(quote.end for quote in self._from_question)])]

    def sentences_of(self, words: str) -> dict[range, Quote]:
        """The sentences of the text in which the words first stand."""
        spans = islice(self._document.occurrences(words), 1)
        return {
            touched: self._document.sentences[touched]
            for span in spans
            for touched in self._document.sentences_at(span)
        }

    def set_aside(self, sentence: str, reason: str) -> None:
        if not (found := self.sentences_of(sentence)):
            raise InputError(f"the sentence to set aside is not in the text: {sentence[:200]!r}")
        if not reason.strip():
            raise InputError("a sentence that is set aside needs a reason")
        for span, quote in found.items():
            self._set_aside[span] = SetAside(quote, reason.strip())

    def sentences_set_aside(self, in_part: bool = False) -> tuple[SetAside, ...]:
        """`in_part` keeps those that are quoted as well."""
        repeats = {span: SetAside(quote, "it repeats another sentence") for span, quote in self._others(repeated=True)}
        listed = sorted((repeats | self._set_aside).items(), key=lambda entry: entry[0].start)
        shown = (aside for span, aside in listed if (in_part and span in self._set_aside) or not self._is_read(span))
        return (*shown, *self._unquoted_question())

    def unread(self) -> list[Quote]:
        return [quote for _, quote in self._others(repeated=False)]

    def _others(self, repeated: bool) -> list[tuple[range, Quote]]:
        """Of the sentences not set aside, those worded like one that is dealt with, or the rest."""
        document = self._document
        done = {document.wording(span) for span in self._cited if self._is_read(span)}
        done.update(document.wording(span) for span in self._set_aside if not document.asks(span))
        return [
            (span, quote)
            for span, quote in document.sentences.items()
            if span not in self._set_aside and (document.wording(span) in done) == repeated
        ]

    def _is_read(self, sentence: range) -> bool:
        weighty = (
            place for passage in self._document.passages_at(sentence) for place in passage.find(_WEIGHTY, sentence)
        )
        return sentence in self._cited and self._accounted.issuperset(weighty)

    def _unquoted_question(self) -> Iterator[SetAside]:
        """What `text` takes in of the question, only because a later part is quoted."""
        for quote in map(self.in_question, sentences(self.text()[self.question_start :])):
            if not any(other.start < quote.end and quote.start < other.end for other in self._from_question):
                yield SetAside(quote, "it is part of the question")
