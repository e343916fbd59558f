"""Puzzles of any size, written as a person would write them."""

from bisect import bisect_left
from random import Random

from benchmarks.contest import Case
from benchmarks.cp_sat import ask_cp_sat

# Arto Inkala's puzzle of 2012, which was made to be hard.
_SUDOKU = "8........ ..36..... .7..9.2.. .5...7... ....457.. ...1...3. ..1....68 ..85...1. .9....4.."
_SOLVED = "812753649 943682175 675491283 154237896 369845721 287169534 521974368 438526917 796318452"
_CLUES = {
    "{} = {}": lambda a, b: a == b,
    "{} != {}": lambda a, b: a != b,
    "{} < {}": lambda a, b: a < b,
    "{} + 1 = {}": lambda a, b: a + 1 == b,
    "abs({} - {}) = 1": lambda a, b: abs(a - b) == 1,
    "abs({} - {}) = 2": lambda a, b: abs(a - b) == 2,
}


def queens(size):
    theory = f"""sort line = 1..{size}. var column(line) in line.
        distinct(column(r) for r in line).
        distinct(column(r) + r for r in line).
        distinct(column(r) - r for r in line)."""
    return Case(f"{size} queens", theory, "could column(1) = 2", "yes")


def sudoku():
    """The question is whether every cell is as in the solution, so the solver must show that there is no other."""
    rules = """sort digit = 1..9. sort third = 0..2. sort offset = 1..3. var cell(digit, digit) in digit.
        forall r in digit distinct(cell(r, c) for c in digit).
        forall c in digit distinct(cell(r, c) for r in digit).
        forall a, b in third distinct(cell(3 * a + r, 3 * b + c) for r, c in offset)."""
    return Case(
        "9 by 9 sudoku", f"{rules} {'. '.join(_cells(_SUDOKU))}.", f"must ({' & '.join(_cells(_SOLVED))})", "yes"
    )


def _cells(grid):
    rows = enumerate(grid.split(), 1)
    return [f"cell({r}, {c}) = {digit}" for r, row in rows for c, digit in enumerate(row, 1) if digit != "."]


def logic_grid(size, seed):
    """So many houses, and as many kinds of thing in each. It has one solution, and no clue to spare."""
    random, houses = Random(seed), range(1, size + 1)
    lines, solution = [f"sort house = 1..{size}."], {}
    for kind in "abcdefghijkl"[:size]:
        lines.append(f"sort {kind} = {{{', '.join(f'{kind}{n}' for n in houses)}}}. var at_{kind}({kind}) in house.")
        lines.append(f"distinct(at_{kind}(x) for x in {kind}).")
        solution |= {
            f"at_{kind}({kind}{n})": house for n, house in zip(houses, random.sample(houses, size), strict=True)
        }
    whole = " & ".join(f"{term} = {house}" for term, house in solution.items())
    placed = [f"{term} = {house}" for term, house in solution.items()]
    related = [_true_clue(random, solution) for _ in range(8 * size * size)]
    clues = _enough("\n".join([*lines, f"not ({whole})."]), [placed[0], *dict.fromkeys(related), *placed[1:]])
    theory = "\n".join([*lines, *(f"{clue}." for clue in clues)])
    return Case(f"{size} by {size} grid, {len(clues)} clues", theory, f"must ({whole})", "yes")


def _true_clue(random, solution):
    form, holds = random.choice(list(_CLUES.items()))
    while True:
        one, other = random.sample(list(solution), 2)
        if holds(solution[one], solution[other]):
            return form.format(one, other)


def _enough(other_solutions, clues):
    """The shortest start of the list that shuts out the other solutions, less each clue that is not needed."""

    def settle(chosen):
        return ask_cp_sat(f"{other_solutions} {'. '.join(chosen)}.", "true", seconds=600) == "inconsistent"

    kept = clues[: bisect_left(range(len(clues)), True, lo=1, key=lambda count: settle(clues[:count]))]
    for clue in list(kept):
        fewer = [other for other in kept if other != clue]
        kept = fewer if settle(fewer) else kept
    return kept
