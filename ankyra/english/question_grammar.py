"""The grammar of questions, and the way in to the whole grammar."""

from dataclasses import replace

from ankyra.english import words
from ankyra.english.chart import Parses
from ankyra.english.grammar import BE, DO, Grammar
from ankyra.english.noun_grammar import agrees
from ankyra.english.phrases import (
    GAP,
    UNSPOKEN_NOUNS,
    WHERE,
    Asking,
    Clause,
    Link,
    Nominal,
    Phrase,
    Relation,
    YesNo,
)
from ankyra.english.tokens import Word

_WH_WORDS = ("who", "whom", "what", "which", "where")
_QUESTION_STARTS = frozenset((*_WH_WORDS, *words.AUXILIARIES))


def parse(tokens: list[Word], asking: bool) -> list[Phrase]:
    grammar = _QuestionGrammar(tokens)
    is_question = asking and grammar.roles[0] in _QUESTION_STARTS
    found = grammar.question() if is_question else grammar.sentence()
    return [phrase for phrase, end in found if end == grammar.length]


class _QuestionGrammar(Grammar):
    def question(self) -> Parses[Phrase]:
        if self.roles[0] == "where":
            return self._asking_where()
        if self.roles[0] in _WH_WORDS:
            return self._asking(0)
        if [word.text for word in self.words[:4]] == ["is", "it", "true", "that"]:
            return iter(self.clauses(4))
        return ((YesNo(clause), end) for clause, end in self._inverted(0))

    def _asking(self, at: int) -> Parses[Asking]:
        asked = []
        if self.roles[at] != "which":
            asked.append((Nominal((), UNSPOKEN_NOUNS["thing"], False), at + 1))
        if self.roles[at] in ("which", "what"):
            asked += self.nominal(at + 1, False, True) + self.nominal(at + 1, True, True)
        for nominal, start in asked:
            for plural in (False, True) if start == at + 1 else (nominal.plural,):
                for predicate, end in self.predicates(start, plural):
                    yield Asking(nominal, Clause(GAP, predicate)), end
            if self.roles[start] in BE + DO:
                for subject, end in self.subject(start + 1):
                    if agrees(subject, self.roles[start] in ("are", "do")):
                        heads = self._verbs(end, "base") if self.roles[start] in DO else self._states(end)
                        yield from (
                            (Asking(nominal, Clause(subject, gapped)), stop) for gapped, stop in self._gap(heads)
                        )

    def _asking_where(self) -> Parses[Asking]:
        auxiliary, anything = self.roles[1], Nominal((), UNSPOKEN_NOUNS["thing"], False)
        for subject, start in self.subject(2):
            if auxiliary in BE:
                yield Asking(anything, Clause(subject, Relation("state", WHERE, links=(Link((), GAP),)))), start
            elif auxiliary in DO:
                for verb, end in self._verbs(start, "base"):
                    yield Asking(anything, Clause(subject, replace(verb, links=(Link(("where",), GAP),)))), end

    def _inverted(self, at: int) -> Parses[Clause]:
        auxiliary = self.roles[at]
        plural = auxiliary in ("are", "do", "have")
        if auxiliary in BE and self.roles[at + 1] == "there":
            yield from self._existence(at + 2)
        for subject, start in self.subject(at + 1):
            if agrees(subject, plural):
                yield from ((Clause(subject, rest), end) for rest, end in self._after_auxiliary(auxiliary, start))
