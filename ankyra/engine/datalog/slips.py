"""Reports undefined operations that rules met: an error in the notation, and a warning in Datalog."""

import warnings

from ankyra.engine.datalog.certificate import FetchingTables
from ankyra.engine.datalog.database import Database
from ankyra.kernel.rules.theory import Theory
from ankyra.logic.collector import collector_paused
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import TheoryWarning
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import TRUE
from ankyra.logic.values import UndefinedError


def report_slips(database: Database) -> None:
    program, slips = database.program, database.slips
    if slips and program.syntax == "ank":
        # The plan may have met the operation before the condition that guards it. The kernel's join can tell.
        theory = Theory(Problem(tuple(program.premises), TRUE), program, FetchingTables(database), database.deadline)
        checked: set[int] = set()
        while unchecked := slips.keys() - checked:
            checked.add(premise := min(unchecked))
            try:
                for clause in theory.clauses[premise]:
                    for _ in theory.derived.solutions(clause.goals, {}):
                        pass
            except UndefinedError as fault:
                hint = "correct the fact, or add a condition that rules this case out"
                raise program.error(premise, f"in this rule, {fault}", hint) from None
    elif slips:
        for premise, undefined in sorted(slips.items()):
            place = program.premises[premise].place
            warnings.warn(f"{place}: {undefined}; that instance of the rule is dropped", TheoryWarning, stacklevel=2)
    slips.clear()


def close(database: Database, deadline: Deadline) -> None:
    if not database.is_closed:
        with collector_paused(), ReportingSlips(database):
            database.close(deadline)


class ReportingSlips:
    """Conclusions that may rest on a slip are dropped, so that it is met again unless it has been mended."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if error is None:
                report_slips(self._database)
        finally:
            if self._database.slips:
                self._database.reopen()
