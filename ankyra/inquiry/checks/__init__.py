"""The rules of the gate. Each looks at a Citation, and yields what is wrong with it, worded for the proposer."""


class Firm(str):
    """An objection that stands whatever the proposer says. Any other rests on cue words, which can mislead."""
