"""First-order logic and puzzles, against z3 and CP-SAT. Run `python -m benchmarks.search`."""

from functools import partial

import click

from benchmarks.contest import (
    cases_option,
    compare,
    growth,
    read_cases,
    rounds_option,
    seed_option,
    slowest_option,
    within_limits,
)
from benchmarks.cp_sat import ask_cp_sat
from benchmarks.puzzles import logic_grid, queens, sudoku
from tests.support.z3_peer import BitVectors, DefaultSolver, ask_z3

_PARTS = ("folio_gold", "ar_lsat", "queens", "grids", "limits")
_Z3 = {"z3, Int": ask_z3, "z3, bit-vectors": partial(ask_z3, encoding=BitVectors)}
_PEERS = {**_Z3, "CP-SAT": ask_cp_sat}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@cases_option
@rounds_option
@seed_option
@slowest_option
def main(parts, cases, rounds, seed, slowest):
    """Exits 1 unless Ankyra is twice as fast as z3's better encoding, and solves the large puzzles within limits."""
    parts, met = parts or _PARTS, []
    if "folio_gold" in parts:
        ratios = compare("folio_gold", read_cases(cases, "folio_gold"), {"z3": ask_z3}, rounds, slowest)
        met.append(ratios["z3"] >= 2)
    if "ar_lsat" in parts:
        peers = {"z3, default Solver": partial(ask_z3, encoding=DefaultSolver), **_PEERS}
        ratios = compare("ar_lsat", read_cases(cases, "ar_lsat"), peers, rounds, slowest)
        met.append(min(ratios[name] for name in _Z3 if name in ratios) >= 2)
    hurried = {name: partial(peer, seconds=5) for name, peer in _PEERS.items()}
    if "queens" in parts:
        growth("Placing queens", map(queens, (4, 8, 12, 16, 24, 32)), hurried, rounds)
    if "grids" in parts:
        growth("Logic grids", (logic_grid(size, seed) for size in range(3, 9)), hurried, rounds)
    if "limits" in parts:
        print("In a fresh process, with imports and the check")
        met += [within_limits(sudoku()), within_limits(logic_grid(6, seed))]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
