"""How the reader says that it cannot read something."""

from ankyra.logic.errors import AnkyraError

_SHOWN_LENGTH = 200


class Refusal(Exception):
    """Why the sentence in hand cannot be read. The reader adds which sentence that is."""


class Unreadable(AnkyraError):
    """A sentence that the grammar cannot read in exactly one way."""

    def __init__(self, sentence: str, why: str) -> None:
        super().__init__(sentence, why)
        self.sentence, self.why = sentence, why

    def __str__(self) -> str:
        shown = "".join(character if character.isprintable() else " " for character in " ".join(self.sentence.split()))
        if len(shown) > _SHOWN_LENGTH:
            shown = shown[:_SHOWN_LENGTH] + "..."
        return (
            f'The built-in reader cannot read "{shown}": {self.why}. '
            "Reword it, or set a model with --model or ANKYRA_MODEL."
        )
