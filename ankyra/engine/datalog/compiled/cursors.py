"""Kernels that pair each lane of a batch with the rows that fit it.

They list the pairs in PICKED and MATCHED, a batch at a time, and keep their place in the instruction.
"""

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.indexes import catch_up, locate
from ankyra.engine.datalog.compiled.pointers import Words, at, cells, inlined, kernel, prefetch


@kernel
def open_cursors(code: Words, lanes: Words, op: Words, count: int) -> bool:
    """Returns False, with the index in SUBJECT, if that needs more room."""
    table, low = at(code, op[L.SOURCE]), code[op[L.LOW]]
    high = min(code[op[L.HIGH]], table[L.SIZE])
    op[L.ACTIVE], op[L.AT] = count if high > low else 0, low
    if op[L.INDEX] == 0 or high <= low:
        return True
    chosen = op[L.INDEX]
    only_asks = code[op[L.BINDS]] == 0 and low == 0 and high == table[L.SIZE]
    sees_the_living = op[L.ALSO] == L.ZERO or table[L.DEAD] == 0
    if only_asks and sees_the_living and code[chosen + L.IS_KEY]:
        chosen = table[L.GUARD]
    index = at(code, chosen)
    if not catch_up(table, index, lanes, high) or index[L.LENGTH] == 0:
        code[L.SUBJECT], code[L.WANTED] = chosen, 0
        return False
    locate(table, index, lanes, at(code, op[L.PROBES]), count)
    heads, cursors, walkers, active = at(lanes, L.HEADS), at(lanes, op[L.CURSORS]), at(lanes, op[L.WALKERS]), 0
    for lane in range(count):
        cursors[active], walkers[active] = heads[lane], lane
        active += heads[lane] > low
    op[L.ACTIVE] = active
    if index[L.KIND] == L.DIRECT and high > L.CACHED_ROWS:
        for lane in range(active):
            prefetch(cells(table[L.ROWS]), cursors[lane] * table[L.WIDTH])
    # With an index, AT says that each lane's first row is its answer.
    op[L.AT] = index[L.KIND] == L.BITMAP or (op[L.ONCE] != 0 and table[L.DEAD] == 0 and index[L.COVERED] <= high)
    return True


@inlined
def is_seen(stamp: int, also: int) -> bool:
    return (stamp > 0) | (stamp == also)


@kernel
def walk_chains(code: Words, lanes: Words, op: Words) -> int:
    """Takes every lane one row down its chain at a time, so that no read waits for the one before."""
    table, picked, matched = at(code, op[L.SOURCE]), at(lanes, L.PICKED), at(lanes, L.MATCHED)
    cursors, walkers, active = at(lanes, op[L.CURSORS]), at(lanes, op[L.WALKERS]), op[L.ACTIVE]
    if op[L.AT]:
        for lane in range(active):
            picked[lane], matched[lane] = walkers[lane], cursors[lane]
        op[L.ACTIVE] = 0
        return int(active)
    if op[L.DONE]:
        owners, done, before, active = at(lanes, op[L.OWNER]), at(lanes, op[L.DONE]), active, 0
        for lane in range(before):
            walker = walkers[lane]
            cursors[active], walkers[active] = cursors[lane], walker
            active += done[owners[walker]] == 0
    links, low, high = cells(code[op[L.INDEX] + L.LINKS]), code[op[L.LOW]], code[op[L.HIGH]]
    width, also, once, out = table[L.WIDTH], code[op[L.ALSO]], op[L.ONCE] != 0, 0
    stamps, has_dead = at(cells(table[L.ROWS]), width - 1), table[L.DEAD] != 0
    while active and out + active <= L.BATCH:
        before, active, waste = active, 0, 0
        for lane in range(before):
            row, walker = cursors[lane], walkers[lane]
            seen = row <= high
            if has_dead:
                living = is_seen(stamps[row * width], also)
                seen, waste = seen & living, waste + (not living)
            picked[out], matched[out] = walker, row
            out += seen
            following = links[0 if once & seen else row]
            prefetch(links, following)
            prefetch(stamps, following * width - 1)
            cursors[active], walkers[active] = following, walker
            active += following > low
        table[L.WASTE] += waste
    op[L.ACTIVE] = active
    return out


@kernel
def scan(code: Words, lanes: Words, op: Words, count: int) -> int:
    """ACTIVE lanes are left, and the first of them has seen the rows up to AT."""
    table, picked, matched = at(code, op[L.SOURCE]), at(lanes, L.PICKED), at(lanes, L.MATCHED)
    width, also, high = table[L.WIDTH], code[op[L.ALSO]], min(code[op[L.HIGH]], table[L.SIZE])
    stamps, out = at(cells(table[L.ROWS]), width - 1), 0
    while op[L.ACTIVE] and out < L.BATCH:
        lane, first, start = count - op[L.ACTIVE], op[L.AT] + 1, out
        length = min(high + 1 - first, 1 if op[L.ONCE] else L.BATCH - out)
        finished = op[L.DONE] != 0 and lanes[op[L.DONE] + lanes[op[L.OWNER] + lane]] != 0
        if not finished and table[L.DEAD]:
            for row in range(first, first + length):
                picked[out], matched[out] = lane, row
                out += is_seen(stamps[row * width], also)
            table[L.WASTE] += length - (out - start)
        elif not finished:
            for step in range(length):
                picked[out + step], matched[out + step] = lane, first + step
            out += length
        op[L.AT] += length
        if finished or op[L.AT] >= high or (op[L.ONCE] and out > start):
            op[L.ACTIVE], op[L.AT] = op[L.ACTIVE] - 1, code[op[L.LOW]]
    return out


@kernel
def bind_columns(code: Words, lanes: Words, op: Words, count: int) -> None:
    table, binds, matched = at(code, op[L.SOURCE]), at(code, op[L.BINDS]), at(lanes, L.MATCHED)
    width = table[L.WIDTH]
    for position in range(binds[0]):
        column, vector = binds[2 * position + 1], at(lanes, binds[2 * position + 2])
        if column == width:
            for lane in range(count):
                vector[lane] = matched[lane]
        else:
            values = at(cells(table[L.ROWS]), column)
            for lane in range(count):
                vector[lane] = values[matched[lane] * width]
