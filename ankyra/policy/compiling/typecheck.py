"""Finds every statement that keeps the others from being a policy."""

from collections.abc import Sequence

from ankyra.logic.errors import Place, TheoryError
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import Skip, SourceFile, Written
from ankyra.policy.compiling.entries import Entry


def explained(error: TheoryError) -> str:
    return f"{error.message}; {error.hint}" if error.hint else error.message


def check_types(entries: Sequence[Entry], *, is_whole: bool) -> tuple[PolicyProgram, dict[Entry, str]]:
    """The program of those that fit, and the fault of each other.

    Unless `is_whole`, rules may be still to come or under repair, so nothing is blamed for lacking one.
    """
    faults: dict[Entry, str] = {}
    while True:
        fitting = [entry for entry in entries if entry not in faults]
        written = [
            Written(each, Place(None, at, 1, "")) for at, entry in enumerate(fitting) for each in entry.statements
        ]
        try:
            program = program_of(written, is_whole=is_whole)
        except TheoryError as error:
            if error.line is None:
                raise
            faults[fitting[error.line]] = explained(error)
            continue
        for entry, question in ((each, question) for each in fitting for question in each.questions):
            try:
                program.asked(question)
            except TheoryError as error:
                faults[entry] = explained(error)
        return program, faults


def program_of(written: Sequence[Written], *, is_whole: bool) -> PolicyProgram:
    """Without its document. A policy that has unread words may lack rules."""
    own = [each for each in written if not isinstance(each.statement, SourceFile | Skip)]
    return PolicyProgram(own if is_whole else [*own, Written(Skip(("the rest",), "it is to come", is_unread=True))])
