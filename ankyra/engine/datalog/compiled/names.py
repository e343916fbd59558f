"""The kernel that orders names by their bytes, which in UTF-8 sort as the characters do."""

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.pointers import Words, at, inlined, kernel, octets, prefetch, words
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbol_keys import LONG_RATIO, word_at

# #inf and #sup stand apart from other names.
_HASH = ord("#")


@inlined
def _is_plain(pool: Words, start: int, end: int) -> bool:
    return bool(start == end or (pool[start] < LONG_RATIO and pool[start] != _HASH))


@inlined
def _order(code: Words, one: int, other: int) -> int:
    """-1, 0, 1 or UNDECIDED, for two interned values by their numbers."""
    starts, base, pool = words(code[L.STARTS]), code[L.POOL], octets(code[L.POOL])
    left, left_end, right, right_end = starts[one], starts[one + 1], starts[other], starts[other + 1]
    if not (_is_plain(pool, left, left_end) and _is_plain(pool, right, right_end)):
        return L.UNDECIDED
    excess, place = (left_end - left) - (right_end - right), 0
    shared = min(left_end - left, right_end - right)
    while place + 8 <= shared and word_at(base + left + place) == word_at(base + right + place):
        place += 8
    while place < shared and pool[left + place] == pool[right + place]:
        place += 1
    if place < shared:
        return 1 if pool[left + place] > pool[right + place] else -1
    return int((excess > 0) - (excess < 0))


@kernel
def order_names(code: Words, lanes: Words, op: Words, count: int) -> bool:
    """Settles the UNDECIDED lanes of a test that compare two names. Returns whether that leaves none."""
    left, right, verdicts = at(lanes, op[L.LEFT]), at(lanes, op[L.RIGHT]), at(lanes, L.VERDICTS)
    starts, picked, spelled = words(code[L.STARTS]), at(lanes, L.PICKED), code[L.SPELLED]
    named = left_open = 0
    for lane in range(count if op[L.OPERATOR] >= L.LESS else 0):
        one, other, picked[named] = left[lane] - INTERNED, right[lane] - INTERNED, lane
        prefetch(starts, one)
        prefetch(starts, other)
        named += (verdicts[lane] == L.UNDECIDED) & (min(one, other) >= 0) & (max(one, other) < spelled)
    for position in range(named):
        prefetch(octets(code[L.POOL]), starts[left[picked[position]] - INTERNED])
        prefetch(octets(code[L.POOL]), starts[right[picked[position]] - INTERNED])
    for position in range(named):
        lane = picked[position]
        sign = _order(code, left[lane] - INTERNED, right[lane] - INTERNED)
        verdicts[lane] = L.UNDECIDED if sign == L.UNDECIDED else int(sign < (op[L.OPERATOR] == L.AT_MOST))
    for lane in range(count):
        left_open += verdicts[lane] == L.UNDECIDED
    return left_open == 0
