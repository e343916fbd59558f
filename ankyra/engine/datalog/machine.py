"""The backtracking machine that runs join plans and the fixpoint loop. Like `tables`, it runs compiled or not.

It stops for whatever needs Python: more room, a plan, or arithmetic past small integers.
"""

from math import nan

from ankyra.engine.datalog.layout import (
    ADD,
    ADVANCE,
    AT_MOST,
    BEGIN_RULE,
    BIND_COUNT,
    BUCKETS,
    CAPACITY,
    CLEAR,
    COMPUTE,
    COVERED,
    CURSOR,
    DIVIDE,
    EQUAL,
    FACT_COUNT,
    FAIL,
    FINISHED,
    FLUSH,
    FOUND,
    HEADS,
    HIGH,
    INDEX,
    INPUT_COUNT,
    INPUT_TABLE,
    INPUT_WIDTH,
    INPUTS,
    INSERT,
    INTERNED,
    JUMP,
    KEY_COUNT,
    LEFT,
    LINKS,
    LOW,
    MAXIMUM,
    MINIMUM,
    MODULO,
    MOVE,
    MULTIPLY,
    NEEDS_EXACT,
    NEEDS_PLAN,
    NEXT,
    NEXT_PLAN,
    NO_VALUE,
    NOW,
    OFFER,
    OLD,
    OP,
    OPEN,
    OPERATOR,
    PAIRS,
    PAUSED,
    PC,
    PLAN,
    POSITION,
    POWER,
    QUOTIENT,
    REGISTERS,
    REQUIRED,
    RESUME,
    RIGHT,
    ROW,
    ROWS,
    SIZE,
    SOURCE,
    STAMP,
    SUBTRACT,
    SUM,
    TABLE_FULL,
    TARGET,
    TEST,
    UNEQUAL,
    WAITING,
    WHOLE,
    WIDTH,
    YIELD,
)
from ankyra.engine.datalog.tables import (
    BATCH,
    Words,
    absorb,
    admit,
    catch_up,
    flip_bits,
    flush,
    measure_box,
    mix,
    truncate,
    unlink,
)

ABSORB, CATCH_UP, UNLINK, TRUNCATE, MEASURE_BOX, FLIP_BITS = range(6)
_UNDECIDED = 2
_INEXACT = 1 << 62


def run(code: Words, cells: Words, ranks: Words, fuel: int) -> tuple[int, int]:
    """Resumes at PC, for at most `fuel` instructions. Returns why it stopped, and the fuel left."""
    pc, status = code[PC], PAUSED
    while fuel > 0:
        fuel -= 1
        op = code[pc + OP]
        if op == ADVANCE:
            pc = code[pc + NEXT] if advance(code, cells, pc) else code[pc + FAIL]
        elif op == OFFER:
            table = code[pc + SOURCE]
            if not has_room(code, cells, table):
                status = TABLE_FULL
                break
            write_row(code, cells, pc, table)
            code[table + WAITING] += 1
            pc = code[pc + NEXT]
        elif op == OPEN:
            pc = code[pc + NEXT]
            open_cursor(code, cells, pc)
        elif op == TEST:
            verdict = test(code[pc + OPERATOR], code[code[pc + LEFT]], code[code[pc + RIGHT]], ranks)
            if verdict == _UNDECIDED:
                status = NEEDS_EXACT
                break
            pc = code[pc + NEXT] if verdict else code[pc + FAIL]
        elif op == COMPUTE:
            value = compute(code[pc + OPERATOR], code[code[pc + LEFT]], code[code[pc + RIGHT]], ranks)
            if value == _INEXACT:
                status = NEEDS_EXACT
                break
            code[code[pc + TARGET]] = value
            pc = code[pc + NEXT]
        elif op == MOVE:
            code[code[pc + TARGET]] = code[code[pc + LEFT]]
            pc = code[pc + NEXT]
        elif op == INSERT:
            table = code[pc + SOURCE]
            if code[table + SIZE] == code[table + CAPACITY]:
                status = TABLE_FULL
                break
            pc = code[pc + NEXT] if admit(code, cells, table, write_row(code, cells, pc, table)) else code[pc + FAIL]
        elif op == FLUSH:
            flush(code, cells, code[pc + SOURCE])
            pc = code[pc + NEXT]
        elif op == JUMP:
            pc = code[pc + NEXT]
        elif op == RESUME:
            pc = code[code[pc + LEFT]]
        elif op == CLEAR:
            truncate(code, cells, code[pc + SOURCE], 0)
            pc = code[pc + NEXT]
        elif op == BEGIN_RULE:
            pc = code[pc + NEXT]
            begin_rule(code, pc)
        elif op == NEXT_PLAN:
            plan = next_plan(code, pc)
            if plan == 0:
                status = NEEDS_PLAN
                break
            pc = plan
        else:
            status = FOUND if op == YIELD else FINISHED
            break
    code[PC] = pc
    return status, fuel


def maintain(code: Words, cells: Words, task: int, subject: int, row: int) -> None:
    """One entry to the table operations that Python needs, since each compiled entry adds to the start-up time."""
    if task == ABSORB:
        absorb(code, cells, subject, row)
    elif task == CATCH_UP:
        catch_up(code, cells, subject, row)
    elif task == UNLINK:
        unlink(code, cells, subject, row)
    elif task == TRUNCATE:
        truncate(code, cells, subject, row)
    elif task == MEASURE_BOX:
        measure_box(code, cells, subject, row)
    else:
        flip_bits(code, cells, subject, row)


def has_room(code: Words, cells: Words, table: int) -> bool:
    """Whether one more row can wait. A table is full a little early, so that its last batches are not tiny."""
    capacity = code[table + CAPACITY]
    if code[table + WAITING] < BATCH and code[table + SIZE] + code[table + WAITING] < capacity:
        return True
    flush(code, cells, table)
    return bool(capacity - code[table + SIZE] > min(capacity >> 3, BATCH))


def write_row(code: Words, cells: Words, pc: int, table: int) -> int:
    width = code[table + WIDTH]
    start: int = code[table + ROWS] + (code[table + SIZE] + code[table + WAITING] + 1) * width
    for column in range(width):
        cells[start + column] = code[code[pc + REGISTERS + column]]
    return start


def open_cursor(code: Words, cells: Words, pc: int) -> None:
    index = code[pc + INDEX]
    if index == 0:
        code[pc + CURSOR] = code[code[pc + LOW]] + 1
        return
    high = min(code[code[pc + HIGH]], code[code[pc + SOURCE] + SIZE])
    if code[index + COVERED] < high:
        catch_up(code, cells, index, high)
    digest = 0
    for key in range(code[pc + KEY_COUNT]):
        digest = mix(digest, code[code[pc + PAIRS + 2 * key + 1]])
    code[pc + CURSOR] = cells[code[index + HEADS] + digest % code[index + BUCKETS]]


def advance(code: Words, cells: Words, pc: int) -> bool:
    table, index, row = code[pc + SOURCE], code[pc + INDEX], code[pc + CURSOR]
    rows, width, high = code[table + ROWS], code[table + WIDTH], code[code[pc + HIGH]]
    keys_end = pc + PAIRS + 2 * code[pc + KEY_COUNT]
    if index == 0:
        if row > high or row > code[table + SIZE]:
            return False
        code[pc + CURSOR] = row + 1
    else:
        low, links = code[code[pc + LOW]], code[index + LINKS]
        while True:
            if row <= low:
                return False
            pair = pc + PAIRS
            while pair < keys_end and cells[rows + row * width + code[pair]] == code[code[pair + 1]]:
                pair += 2
            if pair == keys_end and row <= high:
                break
            row = cells[links + row]
        code[pc + CURSOR] = cells[links + row]
    code[pc + ROW] = row
    for bind in range(code[pc + BIND_COUNT]):
        code[code[keys_end + 2 * bind + 1]] = cells[rows + row * width + code[keys_end + 2 * bind]]
    return True


def begin_rule(code: Words, pc: int) -> None:
    """Semi-naive evaluation: the rule has seen every combination of OLD rows, and now meets those up to NOW.

    A fact's stamp exceeds the stamp of every fact that derived it, which is all that rebuilding a proof needs.
    """
    code[pc + POSITION], code[pc + STAMP] = 0, code[FACT_COUNT] + 1
    for position in range(code[pc + INPUT_COUNT]):
        entry = pc + INPUTS + position * INPUT_WIDTH
        code[entry + OLD], code[entry + NOW] = code[entry + NOW], code[code[entry + INPUT_TABLE] + SIZE]
        if code[entry + REQUIRED] and code[entry + NOW] == 0:
            code[pc + POSITION] = code[pc + INPUT_COUNT]


def next_plan(code: Words, pc: int) -> int:
    """Where to go next: the plan of an input that grew, or the next rule. 0 if that plan is not yet made."""
    count = code[pc + INPUT_COUNT]
    for position in range(code[pc + POSITION], count):
        entry = pc + INPUTS + position * INPUT_WIDTH
        if code[entry + NOW] > code[entry + OLD]:
            plan: int = code[entry + PLAN]
            code[pc + POSITION] = position if plan == 0 else count if position == 0 else position + 1
            return plan
    following: int = code[pc + NEXT]
    return following


def order(left: int, right: int, ranks: Words) -> int:
    """-1, 0 or 1. A rank is a float that never contradicts the exact order; NaN leaves the matter to Python."""
    if left < INTERNED and right < INTERNED and (left < -INTERNED) == (right < -INTERNED):
        return -1 if left < right else 1 if left > right else 0
    one, other = rank(left, ranks), rank(right, ranks)
    return -1 if one < other else 1 if one > other else 0 if one == other and left == right else _UNDECIDED


def rank(value: int, ranks: Words) -> float:
    if value < INTERNED:
        return nan if value < -INTERNED else float(value)
    return float(ranks[value - INTERNED]) if value - INTERNED < len(ranks) else nan


def test(operator: int, left: int, right: int, ranks: Words) -> int:
    if operator <= UNEQUAL:
        return 1 if (left == right) == (operator == EQUAL) else 0
    if operator == WHOLE:
        return 1 if -INTERNED <= left < INTERNED else _UNDECIDED
    sign = order(left, right, ranks)
    return _UNDECIDED if sign == _UNDECIDED else 1 if sign < 0 or (sign == 0 and operator == AT_MOST) else 0


def compute(operator: int, left: int, right: int, ranks: Words) -> int:
    if MINIMUM <= operator <= MAXIMUM:
        if left == NO_VALUE:
            return right
        sign = order(left, right, ranks)
        return _INEXACT if sign == _UNDECIDED else left if (sign < 0) == (operator == MINIMUM) else right
    if operator == SUBTRACT and left < -INTERNED and right < -INTERNED:
        return left - right
    if operator == POWER or not (-INTERNED <= left < INTERNED and -INTERNED <= right < INTERNED):
        return _INEXACT
    if operator == ADD or operator == SUM:  # noqa: SIM109 (a tuple is slower, compiled or not)
        value = left + right
    elif operator == SUBTRACT:
        value = left - right
    elif operator == MULTIPLY:
        value = left * right
    elif right == 0 or (operator == DIVIDE and left % right != 0):
        return _INEXACT
    elif operator == MODULO:
        value = left % right
    else:
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        value = quotient if operator <= QUOTIENT else left - right * quotient
    return value if -INTERNED <= value < INTERNED else _INEXACT
