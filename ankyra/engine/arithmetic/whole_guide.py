"""Asks HiGHS for whole values. They are only a suggestion.

It runs as a process of its own, because HiGHS's integer solver can print to standard output whatever its options.
"""

import json
import os
import subprocess
import sys
from math import inf
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ankyra.engine.arithmetic.constraints import Constraints

NODES = 2000  # Not a time, so that the same calls give the same results.
STRICT_GAP = 1e-5


def suggest(constraints: "Constraints", objective: dict[int, int]) -> dict[int, int] | None:
    column = {v: position for position, v in enumerate(constraints.unknowns)}
    variables = [v for v in constraints.bounded() if constraints.terms(v)]
    try:
        problem = {
            "costs": [float(objective.get(v, 0)) for v in column],
            "whole": [v in constraints.whole for v in column],
            "entries": [
                (float(a), row, column[u]) for row, v in enumerate(variables) for u, a in constraints.terms(v).items()
            ],
            "sides": [
                [side[v][0] + STRICT_GAP * side[v][1] if v in side else end for v in variables]
                for side, end in zip(constraints.sides, (-inf, inf), strict=True)
            ],
        }
        seconds = min(constraints.deadline.remaining(), 1e6)
        command = [sys.executable, "-P", __file__]
        answer = subprocess.run(
            command, input=json.dumps(problem), capture_output=True, text=True, timeout=seconds
        ).stdout
    except (OverflowError, OSError, subprocess.TimeoutExpired):
        return None
    return (
        {v: round(x) for v, x in zip(column, json.loads(answer), strict=True) if v in constraints.whole}
        if answer
        else None
    )


def _answer() -> None:
    from scipy.optimize import milp
    from scipy.sparse import csr_array

    problem = json.load(sys.stdin)
    entries, rows, columns = zip(*problem["entries"], strict=True)
    matrix = csr_array((entries, (rows, columns)), shape=(len(problem["sides"][0]), len(problem["costs"])))
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)
        options = {"node_limit": NODES, "mip_rel_gap": 0}
        constraints = (matrix, *problem["sides"])
        found = milp(
            problem["costs"], integrality=problem["whole"], bounds=(-inf, inf), constraints=constraints, options=options
        )
        if found.x is not None:
            json.dump(found.x.tolist(), output)


if __name__ == "__main__":
    _answer()
