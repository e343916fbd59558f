"""Decides a run of problems that differ by a few premises, and keeps what it has derived between them."""

from ankyra.engine.datalog.clauses import Rulebook
from ankyra.engine.datalog.database import Database, Edit
from ankyra.engine.datalog.prover import given_facts, open_database
from ankyra.engine.routing import DEFAULT_TIMEOUT, decide
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.problem import Problem
from ankyra.logic.program import Program
from ankyra.logic.syntax import Question
from ankyra.result import Result

_Facts = dict[Relation, dict[Row, int]]


class Decider:
    """It gives the outcomes that `decide` gives, and leaves to it whatever is not rules. It is for one thread."""

    def __init__(self) -> None:
        # A problem is decided without its hypotheses and then with them, so each way has a database.
        self._kept: dict[tuple[str, str, bool], tuple[Database, _Facts]] = {}

    def decide(self, problem: Problem, timeout: float | None = DEFAULT_TIMEOUT) -> Result:
        return decide(problem, timeout, opener=self._open)

    def _open(self, program: Program, question: Question, deadline: Deadline) -> Database:
        way = program.syntax, program.meaning, any(premise.origin == "hypothesis" for premise in program.premises)
        database, before = self._kept.pop(way, None) or (None, {})
        if database is None:
            database = open_database(program, question, deadline)
            facts = given_facts(database.rulebook, question)
        else:
            rulebook = Rulebook(program, database.rulebook)
            facts = given_facts(rulebook, question)
            with database.transaction():
                database.change(Edit(_missing(before, facts), _missing(facts, before), rulebook), deadline)
        self._kept[way] = database, facts
        return database


def _missing(these: _Facts, those: _Facts) -> list[tuple[Relation, list[Row]]]:
    found = (
        (relation, [row for row in rows if row not in those.get(relation, ())]) for relation, rows in these.items()
    )
    return [(relation, rows) for relation, rows in found if rows]
