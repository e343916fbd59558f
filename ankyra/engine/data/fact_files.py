"""Files named after their relations: their rows as premises, and the comparison of a proof with them."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from ankyra.engine.data.batch import Batch
from ankyra.engine.data.loading import encode_file
from ankyra.engine.datalog.symbols import Symbols
from ankyra.kernel.verdict import check_proof
from ankyra.logic.conditions import Relation, Row, ground_literal
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, ProofError
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise
from ankyra.logic.program import Program
from ankyra.logic.proof import Argument, Logic, Pattern, Proof
from ankyra.logic.syntax import Closed, Complete, Syntax
from ankyra.logic.walk import atoms


def relation_name(file: str) -> str:
    return unicodedata.normalize("NFC", Path(file).stem)


class FactFiles:
    def __init__(self, files: Iterable[str], premises: Sequence[Premise], syntax: Syntax) -> None:
        arities: dict[str, set[int]] = {}
        for statement in (premise.statement for premise in premises):
            if isinstance(statement, Closed | Complete):
                arities.setdefault(statement.predicate, set()).add(statement.arity)
            for atom in atoms(statement):
                arities.setdefault(atom.predicate, set()).add(len(atom.arguments))
        self._symbols = Symbols()
        self._batches: dict[Relation, list[tuple[str, Batch]]] = {}
        for file in files:
            if (name := relation_name(file)) not in arities:
                raise InputError(f"cannot load {file}: the theory does not mention {name}")
            batch = encode_file(file, arities[name], self._symbols, syntax)
            for arity in sorted(arities[name]) if batch.arity is None else [batch.arity]:
                self._batches.setdefault(Relation(name, arity), []).append((file, batch))

    def premises(self, syntax: Syntax) -> Iterator[Premise]:
        """Every row. A relation whose files have none is declared, so that it may stand under `unless`."""
        for relation, batches in self._batches.items():
            rows = dict.fromkeys(row for _, batch in batches for row in batch.rows())
            yield from (Premise(relation.literal(row), "data") for row in rows)
            if not rows and syntax == "ank":
                yield Premise(Complete(relation.predicate, relation.arity))

    def compare(self, proof: Proof, logic: Logic | None, deadline: Deadline) -> None:
        """Raises ProofError unless the files have every row that the proof cites, and none that would overturn it."""
        problem = proof.problem
        self._require_rows(ground_literal(p.statement) for p in problem.premises if p.origin == "data")
        arguments = list(_within(proof.argument, *filter(None, [proof.baseline])))
        relied_on = [pattern for argument in arguments for pattern in argument.complete]
        # A model of anything but safe rules is checked against the premises alone, so they must hold every row.
        if logic not in ("L0", "L1") or Program(problem.premises, problem.syntax, problem.meaning).has_loose_variables:
            relied_on += [(relation, (None,) * relation.arity) for relation in self._batches]
        stated = {ground_literal(premise.statement) for premise in problem.premises}
        derived = {ground_literal(step.formula) for argument in arguments for step in argument.steps}
        further = []
        for file, relation, row in self._fitting(relied_on):
            if (relation, row) not in stated:
                if (relation, row) not in derived:
                    raise ProofError(f"{file} has {show(relation.literal(row))}, and the proof relies on its absence")
                further.append(Premise(relation.literal(row), "data"))
        # Such a row is among the steps, but only the kernel can tell that it is not there as a supposition.
        if further:
            check_proof(replace(proof, problem=replace(problem, premises=(*problem.premises, *further))), deadline)

    def _require_rows(self, facts: Iterable[tuple[Relation, Row] | None]) -> None:
        cited = list(filter(None, facts))
        found = {(relation, row) for _, relation, row in self._fitting(cited)}
        for relation, row in (fact for fact in cited if fact not in found):
            files = " or ".join(file for file, _ in self._batches.get(relation, ()))
            cause = f"it is not in {files}" if files else f"no file of {relation} was given"
            raise ProofError(f"the proof cites the row {show(relation.literal(row))}, and {cause}")

    def _fitting(self, patterns: Iterable[tuple[Relation, Pattern]]) -> Iterator[tuple[str, Relation, Row]]:
        """One pass over a file serves all the patterns that give the same columns."""
        keys: dict[tuple[Relation, tuple[int, ...]], set[tuple[int, ...]]] = {}
        for relation, pattern in patterns:
            given = {at: self._symbols.encode(value) for at, value in enumerate(pattern) if value is not None}
            keys.setdefault((relation, tuple(given)), set()).add(tuple(given.values()))
        for (relation, positions), wanted in keys.items():
            for file, batch in self._batches.get(relation, ()):
                columns = [column if isinstance(column, list) else column.tolist() for column in batch.columns]
                rows: Iterator[tuple[int, ...]] = zip(*columns, strict=True)
                if positions and batch.size:
                    rows = compress(
                        rows, map(wanted.__contains__, zip(*(columns[at] for at in positions), strict=True))
                    )
                yield from ((file, relation, tuple(map(self._symbols.decode, row))) for row in rows)


def _within(*arguments: Argument) -> Iterator[Argument]:
    for argument in arguments:
        yield argument
        yield from _within(argument.closed) if argument.closed else ()
