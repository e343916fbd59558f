"""From a text and a question to a Problem."""

from collections.abc import Iterator
from contextlib import contextmanager

from ankyra.english.anaphora import Referent
from ankyra.english.coherence import Doubts, doubts, presupposed
from ankyra.english.errors import Refusal, Unreadable
from ankyra.english.formulas import statements
from ankyra.english.identities import Identities
from ankyra.english.meaning import SentenceMeaning
from ankyra.english.phrases import Clause, Conditional, Phrase, Relation
from ankyra.english.question_grammar import parse
from ankyra.english.survey import Survey
from ankyra.english.tokens import Word, tokenize
from ankyra.english.vocabulary import Folded, Vocabulary
from ankyra.inquiry.source import is_question, sentences
from ankyra.logic.printer import show
from ankyra.logic.problem import Meaning, Premise, Problem, Source
from ankyra.logic.syntax import Formula
from ankyra.logic.walk import free_variables


def read(text: str, question: str, meaning: Meaning = "classical") -> Problem:
    """Raises Unreadable unless every sentence, and the question, has exactly one reading."""
    quotes = sentences(text)
    reading = _Reading([*(quote.text for quote in quotes), question])
    formulas, vocabulary = reading.interpret(frozenset())
    reading.refuse(doubts(vocabulary))
    implied = list(presupposed(vocabulary))
    if folded := vocabulary.foldable():
        formulas, vocabulary = reading.interpret(folded)
    identities = Identities(vocabulary)
    reading.refuse(identities.doubts(asks_who=bool(free_variables(formulas[-1]))))
    stated = [(number, part) for number, formula in enumerate(formulas[:-1]) for part in statements(formula)]
    premises = tuple(
        Premise(statement, "cited", quote=quotes[number], check="grammar")
        for number, statement in sorted([*identities.declarations(), *stated, *implied], key=lambda pair: pair[0])
    )
    return Problem(premises, formulas[-1], meaning=meaning, source=Source(text, question, "grammar"))


class _Reading:
    """The last sentence is the question."""

    def __init__(self, texts: list[str]) -> None:
        self.sentences = texts
        self._at = 0
        self._words: list[list[Word]] = []
        self._parses: list[list[Phrase]] = []
        with self._naming_the_sentence():
            for number, sentence in enumerate(texts):
                self._at = number
                if not self._asked and is_question(sentence):
                    raise Refusal("it is a question, and only one can be asked")
                self._words.append(tokenize(sentence))
                self._parses.append(parse(self._words[-1], self._asked))
                if not self._parses[-1]:
                    raise Refusal(_why_no_parse(self._words[-1], self._asked))
        self._survey = Survey(self._words, self._parses)

    @property
    def _asked(self) -> bool:
        return self._at == len(self.sentences) - 1

    @contextmanager
    def _naming_the_sentence(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise Unreadable(self.sentences[self._at], str(refusal)) from None

    def refuse(self, found: Doubts) -> None:
        for number, why in found:
            raise Unreadable(self.sentences[number], why)

    def interpret(self, folded: Folded) -> tuple[list[Formula], Vocabulary]:
        vocabulary = Vocabulary()
        formulas = []
        earlier: list[Referent] = []
        with self._naming_the_sentence():
            for number, parses in enumerate(self._parses):
                self._at = vocabulary.sentence = number
                phrase = self._only_reading(self._survey.likeliest(parses), earlier)
                self._check_is_english(phrase)
                meaning = SentenceMeaning(self._survey, vocabulary, earlier, folded)
                formulas.append(meaning.sentence(phrase, self._asked))
                earlier = [] if isinstance(phrase, Conditional) else meaning.referents.mentioned
        return formulas, vocabulary

    def _only_reading(self, parses: list[Phrase], earlier: list[Referent]) -> Phrase:
        """A parse that is refused still counts against the others: it may be what the writer meant."""
        if len(parses) > 1:
            meanings = (
                SentenceMeaning(self._survey, Vocabulary(), earlier, frozenset()).sentence(phrase, self._asked)
                for phrase in parses
            )
            first = next(meanings)
            for other in meanings:
                if other != first:
                    raise Refusal(f"it can mean `{_shown(first)}` or `{_shown(other)}`")
        return parses[0]

    def _check_is_english(self, phrase: Phrase) -> None:
        """With no function word, no known verb and no echo in the text, any three foreign words would parse."""
        if isinstance(phrase, Clause) and isinstance(phrase.predicate, Relation):
            verb = phrase.predicate.head
            if not (verb.forms.known or any(word.role for word in self._words[self._at]) or self._survey.recurs(verb)):
                raise Refusal("it does not look like English")


def _shown(formula: Formula) -> str:
    return ". ".join(map(show, statements(formula)))


def _why_no_parse(words: list[Word], asked: bool) -> str:
    roles = [word.role for word in words]
    past = [word.text for word in words if word.forms.past and not word.forms.base_verb and not word.capital]
    if not any(role or word.forms.known for role, word in zip(roles, words, strict=True)):
        return "it does not look like English"
    if past and not {"is", "are", "has", "have"}.intersection(roles):
        return f'"{past[0]}" is not in the present tense'
    if "not both" in roles:
        return '"but not both" must end a list of two with "or"'
    for role in ("only", "some", "always", "never", "where", "his", "its", "their"):
        if role in roles:
            return f'the grammar does not cover this use of "{role}"'
    if "and" in roles and "or" in roles:
        return 'it mixes "and" with "or", or is otherwise outside the grammar'
    if asked:
        return "it is not a yes/no question, a who/what/which question or a claim that the grammar covers"
    return "it is not a fact or a rule that the grammar covers"
