"""Runs a policy's Datalog on every case, and sorts the cases by the way that they go."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ankyra.engine.data import Batch
from ankyra.engine.data.columns import is_bulk
from ankyra.engine.datalog.clauses import Rulebook
from ankyra.engine.datalog.database import Database, Edit
from ankyra.engine.datalog.evaluator import as_batch
from ankyra.kernel.verdict import Answer
from ankyra.logic.conditions import Relation
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.names import likeness
from ankyra.logic.policy.program import Asked, PolicyProgram
from ankyra.logic.problem import Premise
from ankyra.logic.program import Program
from ankyra.logic.syntax import Atom
from ankyra.logic.values import row_key
from ankyra.policy.bulk.lowering import EVERY_CASE, holds, unsure
from ankyra.policy.bulk.ways import Ways
from ankyra.policy.tables.cases import Cases, Part
from ankyra.policy.tables.cells import Datum


class Run:
    """Raises an AnkyraError if the engine cannot run these rules, or cannot hold all the cases."""

    def __init__(self, program: PolicyProgram, questions: Sequence[Asked], cases: Cases, deadline: Deadline) -> None:
        self._program, self._questions, self._cases = program, questions, cases
        self._ways, self._size = Ways(program, questions), len(cases.ids)
        rules = Program([Premise(each) for each in self._ways.statements], "ank", "one_way")
        if rules.unsupported or rules.has_loose_variables:
            raise UnsupportedError(rules.unsupported or "a variable gets its value in only some alternatives")
        self._database = Database(Rulebook(rules), {}, deadline)
        self._symbols = self._database.symbols
        self._is_bulk = is_bulk(self._size * len(self._ways.statements) // 8)
        if self._is_bulk:
            self._database.compile()
        self._stated = [read_fact(program.signatures, each.statement) for each in program.facts]
        with self._database.transaction():
            self._database.change(Edit(gives=list(self._inputs()), is_data=True), deadline)
        # An undefined operation drops its instance of the rule, and the probes see to the rest.
        self._database.close(deadline)

    def _inputs(self) -> Iterator[tuple[Relation, Batch]]:
        yield self._batch(EVERY_CASE, np.arange(self._size))
        closed = {fact.signature.name for fact in self._stated if not fact.row}
        for name, signature in self._program.signatures.items():
            is_lacking = np.full(
                self._size, signature.role == "input" and not signature.optional and name not in closed
            )
            for part in self._cases.parts.get(name, ()):
                owners = np.array(part.cases, np.int32)
                is_lacking[list(part.complete) if signature.columns else owners] = False
                if signature.columns or signature.value:
                    yield self._batch(holds(name), owners, *map(self._encoded, part.columns))
                else:
                    yield self._batch(holds(name), owners[[each.value is True for each in part.columns[0]] or slice(0)])
            if is_lacking.any():
                yield self._batch(unsure(name), np.flatnonzero(is_lacking))

    def _batch(self, atom: Atom, *columns: Any) -> tuple[Relation, Batch]:
        codes = [np.asarray(column, np.int32) for column in columns]
        return Relation(atom.predicate, len(codes)), Batch(self._symbols, len(codes), len(codes[0]), codes)

    def _encoded(self, column: list[Datum]) -> Any:
        distinct, codes = list(dict.fromkeys(column)), {}
        ratios = [each for each in distinct if type(each.value) is Fraction] if self._is_bulk else []
        if (parts := np.array([each.value.as_integer_ratio() for each in ratios])).dtype == np.int64:
            codes = dict(zip(ratios, self._symbols.table().encode_ratios(*parts.T).tolist(), strict=True))
        codes |= {each: self._symbols.encode(each.value) for each in distinct if each not in codes}
        return np.fromiter(map(codes.__getitem__, column), np.int32, len(column))

    def _columns(self, atom: Atom) -> list[Any]:
        relation = Relation(atom.predicate, len(atom.arguments))
        batch = as_batch(self._database.rows(relation), relation.arity, self._symbols)
        return [np.asarray(column, np.int32) for column in batch.columns]

    def leaders(self) -> list[int]:
        """For each case, the first that goes the same way."""
        probes = self._ways.probes
        words = np.zeros((len(probes) // 32 + 1, self._size), np.int64)
        for at, probe in enumerate(probes):
            words[at // 32, self._columns(probe)[0]] |= 1 << at % 32
        ways = np.zeros(self._size, np.int64)
        for word in (*words, *self._tangled(), self._alone()):
            if word.any():
                ways = np.unique(ways << 32 | word, return_inverse=True)[1]
        return np.unique(ways, return_index=True)[1][ways].tolist()  # type: ignore[no-any-return]

    def _tangled(self) -> Iterator[Any]:
        """For each input, a number for what each case gives of it, where a doubt makes that matter."""
        for name in dict.fromkeys(name for _, names in self._ways.tangles for name in names):
            parts, numbers, word = self._cases.parts.get(name, []), dict[object, int](), np.zeros(self._size, np.int64)
            marked = np.concatenate([self._columns(mark)[0] for mark, names in self._ways.tangles if name in names])
            for case in np.unique(marked).tolist() if parts else ():
                word[case] = numbers.setdefault(_given(parts, case), len(numbers))
            yield word

    def _alone(self) -> Any:
        """Cases with errors of their own, and those that may contradict what the policy states."""
        stated = (part.cases for fact in self._stated for part in self._cases.parts.get(fact.signature.name, ()))
        word = np.zeros(self._size, np.int64)
        for cases in (
            list(self._cases.faults),
            list(self._cases.clashes),
            self._with_lookalikes(),
            *dict.fromkeys(map(tuple, stated)),
        ):
            word[list(cases)] = np.array(cases, np.int64) + 1
        return word

    def _with_lookalikes(self) -> list[int]:
        """The cases that spell a name in two ways, or otherwise than a question does. The kernel refuses them."""
        parts = (part for parts in self._cases.parts.values() for part in parts)
        columns = [(part.cases, part.columns[at]) for part in parts for at in part.signature.free_text]
        asked = {name for each in self._questions for name in each.names}
        names = asked.union(each.value for _, column in columns for each in set(column))
        counts = Counter(map(likeness, names))
        suspects = {name for name in names if counts[likeness(name)] > 1}
        given: dict[int, set[str]] = {}
        for owners, column in columns if suspects else ():
            for case, each in zip(owners, column, strict=True):
                if each.value in suspects:
                    given.setdefault(case, set(asked)).add(each.value)
        return [case for case, found in given.items() if len(set(map(likeness, found))) < len(found)]

    def answers(self) -> list[list[Answer] | None]:
        """For each question that has values or rows, those of each case. They count only where the kernel is sure."""
        pairs = zip(self._ways.answers, self._questions, strict=True)
        return [None if atom is None else self._answers(atom, asked) for atom, asked in pairs]

    def _answers(self, atom: Atom, asked: Asked) -> list[Answer]:
        owners, *columns = self._columns(atom)
        values = [self._decoded(column) for column in columns]
        if asked.term is not None:
            found = np.full(self._size, None)
            found[owners] = values[0]
            return list(found)
        names, lists = [name.removeprefix("?") for name in asked.variables], [list[Any]() for _ in range(self._size)]
        for owner, *row in zip(owners.tolist(), *values, strict=True):
            lists[owner].append(dict(zip(names, row, strict=True)))
        for rows in lists:
            if rows[1:]:
                rows.sort(key=lambda row: row_key(row.values()))
        return list(lists)

    def _decoded(self, column: Any) -> Any:
        codes, places = np.unique(column, return_inverse=True)
        if not self._is_bulk:
            return np.array(self._symbols.decode_all(codes.tolist()), object)[places]
        above, below = self._symbols.table().ratios(codes)
        values = [
            top if bottom == 1 else Fraction(top, bottom) if bottom else self._symbols.decode(code)
            for code, top, bottom in zip(codes.tolist(), above.tolist(), below.tolist(), strict=True)
        ]
        return np.array(values, object)[places]


def _given(parts: list[Part], case: int) -> tuple[bool, frozenset[object]]:
    rows = frozenset(part.values(at) for part in parts for at in part.of(case))
    return any(case in part.complete for part in parts), rows
