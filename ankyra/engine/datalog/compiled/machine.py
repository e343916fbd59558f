"""The backtracking machine that runs plans and fixpoint loops. Each instruction works on a batch of solutions.

It stops for whatever needs Python: more room, a plan, exact arithmetic, or a look at the clock. Importing this
compiles it, the first time after installing.
"""

from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit

from ankyra.engine.compiling import CAN_CACHE
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.arithmetic import accumulate, box_up, compute, count_up, test
from ankyra.engine.datalog.compiled.band_cursors import open_band, set_limits, walk_band
from ankyra.engine.datalog.compiled.cursors import bind_columns, open_cursors, scan, walk_chains
from ankyra.engine.datalog.compiled.indexes import catch_up, has_room
from ankyra.engine.datalog.compiled.names import order_names
from ankyra.engine.datalog.compiled.pointers import OPTIONS, Words, at, cells, inlined, kernel, pasted, words
from ankyra.engine.datalog.compiled.tables import (
    append,
    insert_by_bitmap,
    insert_by_hash,
    kill,
    revive,
    truncate,
    widen_box,
)
from ankyra.engine.datalog.layout import NO_VALUE

# What an instruction costs besides its lanes, and what a lane costs that reads a large table at random.
_OVERHEAD, _MISS = 8, 6


@pasted
def _run(code: Words, lanes: Words, fuel: int) -> int:
    pc, status = code[L.PC], L.PAUSED
    while status == L.PAUSED and fuel > 0:
        op = at(code, pc)
        kind, count, following = op[L.OP], code[op[L.COUNT]], op[L.NEXT]
        # How many lanes are listed in PICKED to be put out, if the instruction is of a kind that does so.
        out = -1
        if kind == L.ADVANCE:
            out = walk_band(code, lanes, op) if op[L.BAND] else 0
            if out == 0:
                out = walk_chains(code, lanes, op) if op[L.INDEX] else scan(code, lanes, op, count)
            count = out
            bind_columns(code, lanes, op, out)
        elif kind == L.OPEN:
            advance = at(code, following)
            if advance[L.OP] == L.RANGE:
                advance[L.OPERATOR] = advance[L.RIGHT] = 0
            elif not open_cursors(code, lanes, advance, count):
                status, following = L.INDEX_FULL, pc
            elif advance[L.BAND]:
                open_band(code, lanes, advance, count)
        elif kind == L.INSERT:
            out = _insert(code, lanes, op, count)
            if out < 0:
                status, following = -out, pc
        elif kind <= L.SAME:
            out = _select(lanes, op, count)
        elif kind == L.CALL:
            following = _call(code, pc)
            if following == 0:
                status, following = L.NEEDS_PLAN, pc
        elif kind == L.RETURN:
            following = code[L.RETURN_TO]
        elif kind == L.MOVE:
            code[op[L.TARGET]] = code[op[L.LEFT]]
        elif kind == L.REPEAT:
            following = following if code[op[L.LEFT]] == code[L.CLOCK] else op[L.FAIL]
        elif kind == L.RESUME:
            following = code[op[L.LEFT]]
        elif kind == L.RANGE:
            count = out = count_up(code, lanes, op, count)
        elif kind == L.MERGE:
            _carry(code, lanes, op, at(lanes, L.COUNTING), count)
            code[op[L.TARGET]], code[op[L.LEFT]] = count, op[L.FAIL]
        elif kind >= L.YIELD:
            status, following = L.FOUND if kind == L.YIELD else L.FINISHED, pc
        else:
            status = _apply(code, lanes, op, count)
            following = following if status == L.PAUSED else pc
        if out == 0:
            following = op[L.FAIL]
        elif out > 0:
            op[L.OUT] = out
            _carry(code, lanes, op, at(lanes, L.PICKED), out)
        work = _OVERHEAD + (count * _MISS if _misses_the_cache(code, op) else count)
        pc, fuel = following, fuel - work
        code[L.WORK + code[L.REPAIRING]] += work
    code[L.PC] = pc
    return status


@inlined
def _misses_the_cache(code: Words, op: Words) -> bool:
    if op[L.OP] <= L.ADVANCE:
        walk = at(code, op[L.NEXT]) if op[L.OP] == L.OPEN else op
        return bool(walk[L.OP] == L.ADVANCE and walk[L.INDEX] != 0 and code[walk[L.SOURCE] + L.SIZE] > L.CACHED_ROWS)
    if op[L.OP] == L.INSERT:
        table = at(code, op[L.SOURCE])
        return bool(
            code[op[L.MAY_REPEAT]] and table[L.SIZE] > L.CACHED_ROWS and code[table[L.GUARD] + L.KIND] == L.HASHED
        )
    return bool(op[L.OP] == L.KILL)


@inlined
def _carry(code: Words, lanes: Words, op: Words, picked: Words, count: int) -> None:
    pairs = at(code, op[L.CARRY])
    for position in range(pairs[0]):
        source, target = at(lanes, pairs[2 * position + 1]), at(lanes, pairs[2 * position + 2])
        for lane in range(count):
            target[lane] = source[picked[lane]]


@kernel
def _select(lanes: Words, op: Words, count: int) -> int:
    """SELECT keeps the lanes where LEFT is OPERATOR. SAME keeps those where the codes are EQUAL, or UNEQUAL."""
    picked, left, right, operator, out = at(lanes, L.PICKED), at(lanes, op[L.LEFT]), op[L.RIGHT], op[L.OPERATOR], 0
    if op[L.OP] == L.SELECT:
        for lane in range(count):
            picked[out] = lane
            out += left[lane] == operator
    else:
        for lane in range(count):
            picked[out] = lane
            out += (left[lane] == lanes[right + lane]) == (operator == L.EQUAL)
    return out


@inlined
def _lacks_room(code: Words, table: int, count: int) -> bool:
    code[L.SUBJECT], code[L.WANTED] = table, count
    return bool(code[table + L.SIZE] + count > code[table + L.CAPACITY])


@pasted
def _insert(code: Words, lanes: Words, op: Words, count: int) -> int:
    """How many lanes were new; or, negated, why to stop."""
    table, values, stamp = at(code, op[L.SOURCE]), at(code, op[L.VALUES]), code[op[L.STAMP]]
    if _lacks_room(code, op[L.SOURCE], count):
        return -L.TABLE_FULL
    widen_box(table, lanes, values, count)
    guard = at(code, table[L.GUARD])
    if code[op[L.MAY_REPEAT]] == 0:
        for lane in range(count):
            lanes[L.PICKED + lane] = lane
        append(table, lanes, values, count, stamp)
        added = count
    elif catch_up(table, guard, lanes, table[L.SIZE]) and has_room(table, guard, count):
        if guard[L.KIND] == L.BITMAP:
            added = insert_by_bitmap(table, guard, lanes, values, count, stamp)
        else:
            added = insert_by_hash(table, guard, lanes, values, count, stamp)
        guard[L.COVERED] += added
    else:
        code[L.SUBJECT] = table[L.GUARD]
        return -L.INDEX_FULL
    table[L.SIZE] += added
    code[L.CLOCK] += added > 0 and op[L.STAMP] == L.CLOCK
    return added


@pasted
def _apply(code: Words, lanes: Words, op: Words, count: int) -> int:
    """The instructions that put out no lanes. Returns why to stop, or PAUSED."""
    kind, decided = op[L.OP], True
    if kind == L.FILL:
        target, value = at(lanes, op[L.TARGET]), op[L.LEFT]
        for lane in range(count):
            target[lane] = value
    elif kind == L.MARK:
        owners, target = at(lanes, op[L.LEFT]), at(lanes, op[L.TARGET])
        for lane in range(count):
            target[owners[lane]] = L.YES
    elif kind == L.TEST:
        decided = test(code, lanes, op, count) or order_names(code, lanes, op, count)
    elif kind == L.LIMIT:
        decided = set_limits(code, lanes, at(code, op[L.SOURCE]), count)
    elif kind == L.COMPUTE:
        compute(code, lanes, op, count)
    elif kind == L.BOX_UP:
        decided = box_up(lanes, op, count)
    elif L.ACCUMULATE <= kind <= L.ADJUST:
        decided = accumulate(code, lanes, op, count)
    elif kind == L.STORE:
        table, totals = at(code, op[L.SOURCE]), at(lanes, op[L.VALUES])
        for lane in range(count):
            place = (table[L.SIZE] - count + lane + 2) * table[L.WIDTH] - 2
            cells(table[L.ROWS])[place] = op[L.STAMP] if totals[lane] == NO_VALUE else totals[lane]
    elif kind == L.KILL:
        table = at(code, op[L.SOURCE])
        if table[L.GONE] and _lacks_room(code, table[L.GONE], count):
            return L.TABLE_FULL
        kill(code, table, at(lanes, op[L.VALUES]), count)
    elif kind == L.CLEAR:
        truncate(code, at(code, op[L.SOURCE]), op[L.VALUES])
    elif kind == L.REVIVE:
        revive(code, at(code, op[L.SOURCE]), op[L.VALUES])
    return L.PAUSED if decided else L.NEEDS_EXACT


@kernel
def _call(code: Words, pc: int) -> int:
    """Where to go: a plan of the task, which returns here, or on. 0 if the plan at SUBJECT is not yet made.

    Semi-naive evaluation: one entry's new rows meet what the others have SEEN, so each combination is met once.
    """
    start = code[pc + L.SOURCE]
    task, first, empty = at(code, start), start + L.ENTRIES, 0
    end = first + task[L.ENTRY_COUNT] * L.ENTRY_WIDTH
    for entry in range(first, end, L.ENTRY_WIDTH):
        if task[L.FULL]:
            code[entry + L.SEEN] = code[code[entry + L.WATCHED] + L.SIZE]
        empty += code[entry + L.REQUIRED] != 0 and code[entry + L.SEEN] == 0
    if task[L.FULL] and not empty:
        code[L.SUBJECT], code[L.RETURN_TO] = start + L.FULL_PLAN, code[pc + L.NEXT]
        task[L.FULL] = task[L.FULL_PLAN] == 0
        return int(task[L.FULL_PLAN])
    task[L.FULL] = 0
    for entry in range(first + code[L.POSITION], end, L.ENTRY_WIDTH):
        size, seen = code[code[entry + L.WATCHED] + L.SIZE], code[entry + L.SEEN]
        if size > seen:
            empty -= code[entry + L.REQUIRED] != 0 and seen == 0
            if not empty and code[entry + L.PLAN] == 0:
                code[L.SUBJECT], code[L.POSITION] = entry + L.PLAN, entry - first
                return 0
            code[entry + L.BEFORE], code[entry + L.SEEN] = seen, size
            if not empty:
                code[L.RETURN_TO], code[L.POSITION] = pc, entry + L.ENTRY_WIDTH - first
                return int(code[entry + L.PLAN])
    code[L.POSITION] = 0
    return int(code[pc + L.NEXT])


def _compile(sources: str) -> Any:
    """numba's cache notices edits to this file only, but its key covers a closure: here, a digest of the others."""

    @njit("int64(int64, int64, int64)", cache=CAN_CACHE, nogil=True, **OPTIONS)
    def run(code: int, lanes: int, fuel: int) -> int:
        """Takes the addresses of the two memories. Resumes at PC, for about `fuel` lanes. Returns why it stopped."""
        _ = sources
        return _run(words(code), words(lanes), fuel)

    return run


_KERNELS = ["../layout", "../symbol_keys", "layout", "pointers", "indexes", "tables", "cursors", "band_cursors"]
_KERNELS += ["arithmetic", "dates", "names"]
run = _compile(sha256(b"".join((Path(__file__).parent / f"{name}.py").read_bytes() for name in _KERNELS)).hexdigest())
