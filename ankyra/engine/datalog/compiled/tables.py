"""Kernels that add rows to tables, remove them, and bring them back."""

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.indexes import AHEAD, digest_lanes, digest_of, link, locate, seek, set_bit, uncover
from ankyra.engine.datalog.compiled.pointers import Words, at, cells, inlined, kernel, prefetch


@kernel
def widen_box(table: Words, lanes: Words, values: Words, count: int) -> None:
    for column in range(table[L.WIDTH] - 1):
        vector, bounds = at(lanes, values[column]), at(table, L.BOX + 2 * column)
        least, greatest = bounds[0], bounds[1]
        for lane in range(count):
            least, greatest = min(least, vector[lane]), max(greatest, vector[lane])
        bounds[0], bounds[1] = least, greatest


@kernel
def insert_by_bitmap(table: Words, guard: Words, lanes: Words, values: Words, count: int, stamp: int) -> int:
    """Appends the lanes whose key is new, and lists them in PICKED. Returns how many there are."""
    digest_lanes(guard, lanes, values, count)
    places, picked, bits, added = at(lanes, L.HASHES), at(lanes, L.PICKED), cells(guard[L.SLOTS]), 0
    for lane in range(count):
        prefetch(bits, places[lane + AHEAD] >> 5)
        place = places[lane]
        word = bits[place >> 5]
        bits[place >> 5] = word | 1 << (place & 31)
        picked[added] = lane
        added += ~(word >> (place & 31)) & 1
    append(table, lanes, values, added, stamp)
    return added


@kernel
def append(table: Words, lanes: Words, values: Words, count: int, stamp: int) -> None:
    """Writes the PICKED lanes past the table's end."""
    width, picked = table[L.WIDTH], at(lanes, L.PICKED)
    rows = at(cells(table[L.ROWS]), (table[L.SIZE] + 1) * width)
    for column in range(width - 1):
        vector = at(lanes, values[column])
        for row in range(count):
            rows[row * width + column] = vector[picked[row]]
    for row in range(count):
        rows[row * width + width - 1] = stamp


@kernel
def insert_by_hash(table: Words, guard: Words, lanes: Words, values: Words, count: int, stamp: int) -> int:
    """As `insert_by_bitmap`. Lanes that the table lacks are then taken one by one, since they may equal each other."""
    locate(table, guard, lanes, values, count)
    digests, places, heads, picked = at(lanes, L.HASHES), at(lanes, L.PLACES), at(lanes, L.HEADS), at(lanes, L.PICKED)
    rows, width, slots, size = cells(table[L.ROWS]), table[L.WIDTH], cells(guard[L.SLOTS]), table[L.SIZE]
    missing = added = 0
    for lane in range(count):
        picked[missing] = lane
        missing += rows[heads[lane] * width + width - 1] <= 0 if table[L.DEAD] else heads[lane] == 0
    for position in range(missing):
        lane = picked[position]
        row, place = at(rows, (size + added + 1) * width), places[lane]
        for column in range(width - 1):
            row[column] = lanes[values[column] + lane]
        row[width - 1] = stamp
        if slots[place]:
            place = seek(guard, rows, width, row, digests[lane], place)
            if slots[place] & L.MAX_ROWS > size:
                continue
        picked[added] = lane
        added += 1
        link(guard, size + added, digests[lane], place)
    return added


@inlined
def restamp(code: Words, table: Words, number: int, stamp: int) -> None:
    """Removes a row or brings it back, as the stamp's sign says."""
    row, guard = at(cells(table[L.ROWS]), number * table[L.WIDTH]), at(code, table[L.GUARD])
    row[table[L.WIDTH] - 1] = stamp
    table[L.DEAD] += 1 if stamp < 0 else -1
    if guard[L.KIND] == L.BITMAP and number <= guard[L.COVERED]:
        set_bit(guard, digest_of(guard, row), 1 if stamp > 0 else 0)


@kernel
def kill(code: Words, table: Words, numbers: Words, count: int) -> None:
    """Removes rows, and lists each in the table of those that are gone, followed by its number."""
    width, gone = table[L.WIDTH], at(code, table[L.GONE])
    for lane in range(count):
        row = at(cells(table[L.ROWS]), numbers[lane] * width)
        if row[width - 1] > 0:
            if table[L.GONE]:
                gone[L.SIZE] += 1
                record = at(cells(gone[L.ROWS]), gone[L.SIZE] * (width + 1))
                for column in range(width):
                    record[column] = row[column]
                record[width] = numbers[lane]
                code[L.CLOCK] += 1
            restamp(code, table, numbers[lane], code[L.DYING])


@kernel
def truncate(code: Words, table: Words, size: int) -> None:
    index = table[L.FIRST_INDEX]
    while index:
        uncover(table, at(code, index), size)
        index = code[index + L.NEXT_INDEX]
    rows, width = cells(table[L.ROWS]), table[L.WIDTH]
    for number in range(size + 1, table[L.SIZE] + 1 if table[L.DEAD] else 0):
        table[L.DEAD] -= rows[number * width + width - 1] < 0
    table[L.SIZE] = size


@kernel
def revive(code: Words, table: Words, earlier: int) -> None:
    """Brings back the rows that were removed after the first `earlier`, as far as the table still has them."""
    width, gone = table[L.WIDTH], at(code, table[L.GONE])
    for position in range(earlier + 1, gone[L.SIZE] + 1):
        record = at(cells(gone[L.ROWS]), position * (width + 1))
        if record[width] <= table[L.SIZE]:
            restamp(code, table, record[width], record[width - 1])
