"""Kernels that pair each lane of a batch with the rows of a band that may lie within its bounds."""

from math import inf, isnan

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.arithmetic import are_small
from ankyra.engine.datalog.compiled.cursors import is_seen
from ankyra.engine.datalog.compiled.pointers import Words, at, cells, float_view, floats, inlined, kernel, prefetch

# A key and a limit have each been rounded up to three times. The second makes room beside 0.
_ROUNDING, _TINY = 2e-15, 1e-300
# An upper limit mostly lies within this many places of the lower one.
_NEAR = 63


@kernel
def set_limits(code: Words, lanes: Words, band: Words, count: int) -> bool:
    """Returns False if the rows should be sorted first, or if some bound is no small integer."""
    size = code[band[L.TABLE] + L.SIZE]
    band[L.DEBT] += count * (size - band[L.SORTED]) * (band[L.HASTE] if code[L.REPAIRING] else 1)
    if band[L.DEBT] > band[L.PATIENCE] * size:
        return False
    for side in range(L.SIDES if band[L.SORTED] else 0):
        if band[L.BOUNDS + side]:
            bounds, limits = at(lanes, band[L.BOUNDS + side]), float_view(at(lanes, band[L.LIMITS + side]))
            if not (band[L.OF_NUMBERS] and are_small(bounds, bounds, count)):
                return False
            for lane in range(count):
                limits[lane] = bounds[lane]
    return True


@inlined
def _loosened(limit: float, way: int) -> float:
    return limit + way * (abs(limit) * _ROUNDING + _TINY)


@kernel
def _search(lanes: Words, keys: Words, starts: Words, ends: Words, found: Words, count: int) -> None:
    """For each lane, the first place from its start to its end whose key is not below its float in VERDICTS.

    All lanes take each step together, with no branch, so that their reads overlap.
    """
    limits, lengths, longest = float_view(at(lanes, L.VERDICTS)), at(lanes, L.SPARE), 0
    for lane in range(count):
        near = min(starts[lane] + _NEAR, ends[lane])
        lengths[lane] = (ends[lane] if keys[near] < limits[lane] else near) - starts[lane]
        found[lane] = starts[lane]
        longest |= lengths[lane]
    while longest:
        for lane in range(count):
            length = lengths[lane]
            is_below = (keys[found[lane] + (length >> 1)] < limits[lane]) & (length > 0)
            found[lane] += is_below * ((length >> 1) + 1)
            lengths[lane] = (length - is_below) >> 1
        longest >>= 1


@kernel
def open_band(code: Words, lanes: Words, op: Words, count: int) -> None:
    band = at(code, op[L.BAND])
    size, keys, wanted = band[L.SORTED], floats(band[L.SORT_KEYS]), float_view(at(lanes, L.VERDICTS))
    places, lasts = at(lanes, band[L.PLACE]), at(lanes, band[L.LAST])
    rests, ends = at(lanes, band[L.REST]), at(lanes, band[L.END])
    band[L.WALKING] = count = count if size else 0
    for lane in range(count):
        places[lane], ends[lane], lanes[band[L.LANE] + lane] = 0, size, lane
    for position in range(code[op[L.INDEX] + L.KEY_COUNT] if op[L.INDEX] else 0):
        probes = at(lanes, code[op[L.PROBES] + position])
        for side in range(2):
            for lane in range(count):
                wanted[lane] = probes[lane] + side
            _search(lanes, keys, places, ends, ends if side else places, count)
        keys = at(keys, size)
    for lane in range(count):
        wanted[lane], rests[lane] = inf, ends[lane]
    if band[L.HAS_UNORDERED]:
        _search(lanes, keys, places, ends, rests, count)
    for lane in range(count):
        lasts[lane] = rests[lane]
    for side in (L.LOWER, L.UPPER):
        if band[L.BOUNDS + side]:
            limits = float_view(at(lanes, band[L.LIMITS + side]))
            for lane in range(count):
                wanted[lane] = _loosened(limits[lane], 1 if side == L.UPPER else -1)
                if side == L.UPPER and isnan(wanted[lane]):
                    wanted[lane] = inf
            _search(lanes, keys, places, lasts, lasts if side == L.UPPER else places, count)
    if band[L.LEAVES]:
        # The tree would skip these rows too, but one lane at a time.
        limits = float_view(at(lanes, band[L.LIMITS + L.SECOND]))
        for lane in range(count):
            wanted[lane] = _loosened(band[L.SIGN] * limits[lane], -1)
        _search(lanes, at(keys, size), places, lasts, places, count)


@inlined
def _next_reaching(tree: Words, leaves: int, place: int, limit: float) -> int:
    """The first place from this one whose leaf is not below the limit. There is always one."""
    node = leaves + place
    while tree[node] < limit:
        while node & 1:
            node >>= 1
        node += 1
    while node < leaves:
        node = 2 * node + (tree[2 * node] < limit)
    return node - leaves


@kernel
def walk_band(code: Words, lanes: Words, op: Words) -> int:
    """As `walk_chains`. A lane goes from its PLACE to its LAST, and then from its REST to its END."""
    band, table = at(code, op[L.BAND]), at(code, op[L.SOURCE])
    places, lasts = at(lanes, band[L.PLACE]), at(lanes, band[L.LAST])
    rests, ends = at(lanes, band[L.REST]), at(lanes, band[L.END])
    walkers, limits = at(lanes, band[L.LANE]), float_view(at(lanes, band[L.LIMITS + L.SECOND]))
    order, width, has_dead = cells(band[L.ORDER]), table[L.WIDTH], table[L.DEAD] != 0
    stamps, high, also = at(cells(table[L.ROWS]), width - 1), code[op[L.HIGH]], code[op[L.ALSO]]
    tree, leaves, sign, done = floats(band[L.TREE]), band[L.LEAVES], band[L.SIGN], op[L.DONE]
    active, out = band[L.WALKING], 0
    while active and out + active <= L.BATCH:
        before, active = active, 0
        for position in range(before):
            lane = walkers[position]
            place = places[lane]
            if leaves and place < lasts[lane]:
                place = _next_reaching(tree, leaves, place, _loosened(sign * limits[lane], -1))
            place = place if place < lasts[lane] else max(place, rests[lane])
            goes_on = place < ends[lane] and not (done and lanes[done + lanes[op[L.OWNER] + lane]])
            row = order[place]
            prefetch(stamps, row * width - 1)
            places[lane], walkers[active], lanes[L.PICKED + out], lanes[L.MATCHED + out] = place + 1, lane, lane, row
            active += goes_on
            out += goes_on & (row <= high) & (not has_dead or is_seen(stamps[row * width], also))
    band[L.WALKING] = active
    return int(out)
