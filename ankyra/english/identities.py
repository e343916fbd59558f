"""Which of a text's individuals may be one and the same. It matters only once the text counts or equates."""

from collections.abc import Iterator

from ankyra.english.vocabulary import Vocabulary
from ankyra.logic.syntax import Unknown


class Identities:
    """Different names are different things, unless the text says, supposes or asks otherwise.

    A description, such as "the cook", and the dog of "Ann has a dog" may be anything.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        # The individuals that may be anything, each with the sentence that makes it so.
        self._open: dict[str, int] = {}
        self._aliases: dict[str, str] = {}
        if not vocabulary.tells_apart:
            return
        described = {name: mention.sentence for name, mention in vocabulary.things.items() if mention.described}
        self._open = described | vocabulary.witness_sentences
        for one, other, sentence, is_fact in sorted(vocabulary.equations, key=lambda equation: not equation.is_fact):
            one, other = self._root(one), self._root(other)
            if one != other and is_fact:
                alias, name = (one, other) if one in self._open else (other, one)
                self._aliases[alias] = name
                self._open.setdefault(alias, sentence)
            elif one != other and self._open.keys().isdisjoint((one, other)):
                self._open[one] = vocabulary.things[one].sentence

    def _root(self, name: str) -> str:
        while name in self._aliases:
            name = self._aliases[name]
        return name

    def declarations(self) -> Iterator[tuple[int, Unknown]]:
        return ((sentence, Unknown(name, (), "thing")) for name, sentence in self._open.items())

    def doubts(self, asks_who: bool) -> Iterator[tuple[int, str]]:
        question = self._vocabulary.sentence
        for name, sentence in self._open.items():
            spaced = name.replace("_", " ")
            if sentence == question:
                yield question, f'the text does not say which one "{spaced}" is'
            elif asks_who and name not in self._aliases:
                yield question, f'"{spaced}" may be any of those named, or none, so they cannot be listed'
        for names, sentence in self._vocabulary.counted_among:
            if len(set(names)) < len(names) or not self._open.keys().isdisjoint(names):
                yield sentence, "two of those that it counts may be the same; list different names"
