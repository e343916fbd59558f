"""Hash chains and bitmaps over rows. This source runs as it stands on lists, and compiled by numba on arrays."""

from typing import Any, TypeAlias

from ankyra.engine.datalog.layout import (
    ARITY,
    BITS,
    BOX,
    BUCKETS,
    COLUMN_COUNT,
    COLUMNS,
    COVERED,
    FACT_COUNT,
    HEADS,
    HOLDS_FACTS,
    KEY_INDEX,
    LINKS,
    ROWS,
    SINK,
    SIZE,
    TABLE,
    USED_BUCKETS,
    WAITING,
    WIDTH,
)

Words: TypeAlias = Any

BATCH = 256
_ROWS_THAT_STAY_CACHED = 20_000


def mix(digest: int, value: int) -> int:
    """Stays below 2**63, so that Python's integers and machine words agree."""
    return (digest * 2654435761 + value) & 0x7FFFFFFF


def bucket_of(code: Words, cells: Words, index: int, start: int) -> int:
    """The address of the chain for the row that starts at `start`."""
    digest = 0
    for position in range(code[index + COLUMN_COUNT]):
        digest = mix(digest, cells[start + code[index + COLUMNS + position]])
    head: int = code[index + HEADS] + digest % code[index + BUCKETS]
    return head


def link(code: Words, cells: Words, index: int, head: int, row: int) -> None:
    if cells[head] == 0:
        code[index + USED_BUCKETS] += 1
    cells[code[index + LINKS] + row] = cells[head]
    cells[head] = row
    code[index + COVERED] = row


def catch_up(code: Words, cells: Words, index: int, last_row: int) -> None:
    table = code[index + TABLE]
    rows, width = code[table + ROWS], code[table + WIDTH]
    for row in range(code[index + COVERED] + 1, last_row + 1):
        link(code, cells, index, bucket_of(code, cells, index, rows + row * width), row)


def bit_of(code: Words, cells: Words, table: int, start: int) -> int:
    """The row's place in the table's bitmap, or -1 if it has none."""
    if code[table + BITS] == 0:
        return -1
    bit = 0
    for column in range(code[table + ARITY]):
        offset, span = cells[start + column] - code[table + BOX + 2 * column], code[table + BOX + 2 * column + 1]
        if offset < 0 or offset >= span:
            return -1
        bit = bit * span + offset
    return bit


def admit(code: Words, cells: Words, table: int, start: int) -> bool:
    """Appends the row that is written from `start` on, unless its key is there already."""
    rows, width, row = code[table + ROWS], code[table + WIDTH], code[table + SIZE] + 1
    bit = bit_of(code, cells, table, start)
    if bit >= 0:
        word = code[table + BITS] + (bit >> 5)
        if (cells[word] >> (bit & 31)) & 1:
            return False
        cells[word] |= 1 << (bit & 31)
    else:
        index, arity = code[table + KEY_INDEX], code[table + ARITY]
        if code[index + COVERED] < row - 1:
            catch_up(code, cells, index, row - 1)
        head = bucket_of(code, cells, index, start)
        other = cells[head]
        while other:
            column = 0
            while column < arity and cells[rows + other * width + column] == cells[start + column]:
                column += 1
            if column == arity:
                return False
            other = cells[code[index + LINKS] + other]
        link(code, cells, index, head, row)
    for column in range(width):
        cells[rows + row * width + column] = cells[start + column]
    code[table + SIZE] = row
    code[FACT_COUNT] += code[table + HOLDS_FACTS]
    return True


def absorb(code: Words, cells: Words, table: int, count: int) -> None:
    """Admits `count` rows written past the end of the table, and closes the gaps that duplicates leave."""
    rows, width, size = code[table + ROWS], code[table + WIDTH], code[table + SIZE]
    for first in range(size + 1, size + count + 1, BATCH):
        end = min(first + BATCH, size + count + 1)
        if code[table + BITS] == 0 and code[table + SIZE] > _ROWS_THAT_STAY_CACHED:
            warm_chains(code, cells, table, first, end)
        for row in range(first, end):
            admit(code, cells, table, rows + row * width)


def warm_chains(code: Words, cells: Words, table: int, first: int, end: int) -> None:
    """Reads what admitting these rows will read. No read here waits for the one before, so their misses overlap.

    The rows' own links are still unused, and hold how far down its chain each has got.
    """
    index, rows, width = code[table + KEY_INDEX], code[table + ROWS], code[table + WIDTH]
    heads, links, total = code[index + HEADS], code[index + LINKS], 0
    for row in range(first, end):
        cells[links + row] = bucket_of(code, cells, index, rows + row * width) - heads
    for row in range(first, end):
        cells[links + row] = cells[heads + cells[links + row]]
    for _ in range(2):
        for row in range(first, end):
            total += cells[rows + cells[links + row] * width]
            cells[links + row] = cells[links + cells[links + row]]
    code[SINK] = total


def flush(code: Words, cells: Words, table: int) -> None:
    absorb(code, cells, table, code[table + WAITING])
    code[table + WAITING] = 0


def unlink(code: Words, cells: Words, index: int, size: int) -> None:
    """Takes the rows past `size` out of an index. Each is the head of its chain when its turn comes."""
    table = code[index + TABLE]
    for row in range(code[index + COVERED], size, -1):
        head = bucket_of(code, cells, index, code[table + ROWS] + row * code[table + WIDTH])
        cells[head] = cells[code[index + LINKS] + row]
        if cells[head] == 0:
            code[index + USED_BUCKETS] -= 1
        code[index + COVERED] = row - 1


def flip_bits(code: Words, cells: Words, table: int, size: int) -> None:
    """Enters the rows past `size` in the bitmap, or takes them out again."""
    for row in range(size + 1, code[table + SIZE] + 1):
        bit = bit_of(code, cells, table, code[table + ROWS] + row * code[table + WIDTH])
        if bit >= 0:
            cells[code[table + BITS] + (bit >> 5)] ^= 1 << (bit & 31)


def truncate(code: Words, cells: Words, table: int, size: int) -> None:
    """Drops the rows past `size`. Any index but the key's must have been unlinked."""
    unlink(code, cells, code[table + KEY_INDEX], size)
    flip_bits(code, cells, table, size)
    code[FACT_COUNT] -= (code[table + SIZE] - size) * code[table + HOLDS_FACTS]
    code[table + SIZE] = size


def measure_box(code: Words, cells: Words, table: int, last_row: int) -> None:
    rows, width = code[table + ROWS], code[table + WIDTH]
    for column in range(code[table + ARITY]):
        least = greatest = cells[rows + width + column]
        for row in range(2, last_row + 1):
            value = cells[rows + row * width + column]
            least, greatest = min(least, value), max(greatest, value)
        code[table + BOX + 2 * column] = least
        code[table + BOX + 2 * column + 1] = greatest - code[table + BOX + 2 * column] + 1
