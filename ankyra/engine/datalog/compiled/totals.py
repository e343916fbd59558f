"""Keeps an aggregate's totals up to date by the tuples that came and went, so that a large group is not read again."""

from ankyra.engine.datalog.clauses import Clause
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled import plans
from ankyra.engine.datalog.compiled.planner import BEFORE, NOW, WORKING, Planner, may_repeat, totals_table, variables_of
from ankyra.logic.conditions import Absent, Fold, Lookup, names
from ankyra.logic.syntax import Variable

_TOTAL = Variable("\ud800total")


def patch(clause: Clause, fold: Fold, plan: Planner, change: plans.Change) -> None:
    """Brings the totals that are known from before the change to after it. The earlier ones are saved."""
    ((terms, body),) = fold.parts
    known, inputs = totals_table(plan.scratch, fold, NOW), tuple(map(Variable, sorted(fold.needs)))
    entry = Lookup(WORKING, (*inputs, _TOTAL, plans.STAMP, plans.NUMBER))
    plan.windows[id(entry)] = NOW.of(known)
    plan.view, other_view = (BEFORE, NOW) if change.is_removal else (NOW, BEFORE)
    plan.clause = None if change.is_removal else clause
    kept = names((*entry.terms, *terms)) - {plans.STAMP.name}
    frame = plans.solutions(plan, (entry, *body), change, kept)

    adds = fold.function in ("count", "sum")
    if adds and may_repeat(fold, plan):
        plan.sealed_views = (other_view,)
        local = variables_of(body) - kept
        frame = frame._replace(vectors={name: at for name, at in frame.vectors.items() if name not in local})
        frame = plan.body([Absent(body, frozenset(kept & variables_of(body)))], frame, kept)
    if adds:
        counted = plan.scratch((id(fold), change.is_removal), len(terms) + 2, len(terms) + 1)
        frame = plan.insert(counted, plan.terms((plans.NUMBER, *terms), frame), frame, L.GIVEN, kept)

    # An insertion that finds nothing new must not end the batch.
    outer_fail, plan.fail = plan.fail, (saved := plan.label())
    plan.insert(totals_table(plan.scratch, fold, BEFORE), plan.terms((*inputs, _TOTAL), frame), frame, L.GIVEN, set())
    plan.exhaust(saved)
    plan.fail = outer_fail

    (values,) = plan.terms([1 if fold.function == "count" else terms[0]], frame)
    if adds or not change.is_removal:
        function = "less" if change.is_removal else fold.function
        plan.calculator.adjust(plan, frame, function, known, frame.vectors[plans.NUMBER.name], values, plan.clause)
    else:
        # The least or greatest has gone, so the group will be read again.
        frame = plan.put_out(L.SAME, frame, kept, L.EQUAL, frame.vectors[_TOTAL.name], values)
        plan.emit(L.KILL, frame.size, known.address, frame.vectors[plans.NUMBER.name])
