"""Kernels that probe and fill indexes, a batch at a time, so that the cache misses of its lanes overlap."""

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.pointers import Words, at, cells, inlined, kernel, prefetch

_GOLDEN = -7046029254386353131
_POSITIVE = (1 << 63) - 1
_TAG_MASK = (1 << L.TAG_BITS) - 1
# How many lanes ahead a loop asks for memory.
AHEAD = 24


@inlined
def mix(digest: int, value: int) -> int:
    return (((digest ^ (digest >> 29)) + value) * _GOLDEN) & _POSITIVE


@inlined
def tag_of(digest: int, shift: int) -> int:
    return (digest >> (shift - L.TAG_BITS)) & _TAG_MASK


@inlined
def digest_of(index: Words, row: Words) -> int:
    """The hash of the row's key, or its place in the index's box."""
    digest = 0
    for position in range(index[L.KEY_COUNT]):
        key = at(index, L.KEYS + position * L.KEY_WIDTH)
        value = row[key[L.COLUMN]]
        digest = mix(digest, value) if index[L.KIND] == L.HASHED else digest * key[L.SPAN] + value - key[L.LEAST]
    return digest


@kernel
def digest_lanes(index: Words, lanes: Words, probes: Words, count: int) -> None:
    """As `digest_of`, into HASHES. A key outside the box gets the place past its end, which is always empty."""
    digests, length = at(lanes, L.HASHES), index[L.LENGTH]
    for lane in range(count):
        digests[lane] = 0
    for position in range(index[L.KEY_COUNT]):
        key, values = at(index, L.KEYS + position * L.KEY_WIDTH), at(lanes, probes[position])
        if index[L.KIND] == L.HASHED:
            for lane in range(count):
                digests[lane] = mix(digests[lane], values[lane])
        else:
            least, span = key[L.LEAST], key[L.SPAN]
            for lane in range(count):
                offset = values[lane] - least
                inside = (offset >= 0) & (offset < span) & (digests[lane] < length)
                digests[lane] = digests[lane] * span + offset if inside else length


@inlined
def seek(index: Words, rows: Words, width: int, wanted: Words, digest: int, place: int) -> int:
    """From `place` on, the hashed slot that holds the key of the row `wanted`, or else the first empty one."""
    slots, tag = cells(index[L.SLOTS]), tag_of(digest, index[L.SHIFT])
    while slots[place]:
        if slots[place] >> L.ROW_BITS == tag:
            row, differences = at(rows, (slots[place] & L.MAX_ROWS) * width), 0
            for position in range(index[L.KEY_COUNT]):
                column = index[L.KEYS + position * L.KEY_WIDTH]
                differences |= row[column] ^ wanted[column]
            if differences == 0:
                break
        place = (place + 1) & (index[L.LENGTH] - 1)
    return place


@inlined
def link(index: Words, row: int, digest: int, place: int) -> None:
    """A key's index has links only where a removed row came back, so their pages mostly take no memory."""
    slots = cells(index[L.SLOTS])
    previous = slots[place] & L.MAX_ROWS
    if not index[L.IS_KEY] or previous:
        cells(index[L.LINKS])[row] = previous
    index[L.USED] += previous == 0
    slots[place] = row | tag_of(digest, index[L.SHIFT]) << L.ROW_BITS if index[L.KIND] == L.HASHED else row


@inlined
def set_bit(index: Words, place: int, value: int) -> None:
    bits = cells(index[L.SLOTS])
    bits[place >> 5] = bits[place >> 5] & ~(1 << (place & 31)) | value << (place & 31)


@kernel
def locate(table: Words, index: Words, lanes: Words, probes: Words, count: int) -> None:
    """For each lane, the newest row with its key, or 0, into HEADS; a bitmap gives 1 for a row. Slots go to PLACES."""
    digest_lanes(index, lanes, probes, count)
    digests, heads, slots = at(lanes, L.HASHES), at(lanes, L.HEADS), cells(index[L.SLOTS])
    if index[L.KIND] == L.BITMAP:
        for lane in range(count):
            heads[lane] = (slots[digests[lane] >> 5] >> (digests[lane] & 31)) & 1
        return
    if index[L.KIND] == L.DIRECT:
        for lane in range(count):
            heads[lane] = slots[digests[lane]]
        return
    rows, width, shift, mask = cells(table[L.ROWS]), table[L.WIDTH], index[L.SHIFT], index[L.LENGTH] - 1
    places, differences, waiting = at(lanes, L.PLACES), at(lanes, L.SPARE), at(lanes, L.MATCHED)
    for lane in range(count):
        places[lane], waiting[lane] = (digests[lane] >> shift) - 1, lane
        prefetch(slots, places[lane] + 1)
    # Each pass takes the lanes that still wait one slot on. No branch depends on a slot, so none is mispredicted.
    left = count
    while left:
        before, left = left, 0
        for position in range(before):
            lane = waiting[position]
            place = (places[lane] + 1) & mask
            entry = slots[place]
            places[lane], heads[lane], waiting[left] = place, entry & L.MAX_ROWS, lane
            left += (entry != 0) & (entry >> L.ROW_BITS != tag_of(digests[lane], shift))
    for lane in range(count):
        differences[lane] = 0
        prefetch(rows, heads[lane] * width)
    for position in range(index[L.KEY_COUNT]):
        column, values = at(rows, index[L.KEYS + position * L.KEY_WIDTH]), at(lanes, probes[position])
        for lane in range(count):
            differences[lane] |= column[heads[lane] * width] ^ values[lane]
    for lane in range(count):
        if differences[lane] * heads[lane]:
            # Another key with the same tag. Row 0 is free to hold the one that is wanted.
            for position in range(index[L.KEY_COUNT]):
                rows[index[L.KEYS + position * L.KEY_WIDTH]] = lanes[probes[position] + lane]
            places[lane] = seek(index, rows, width, rows, digests[lane], places[lane])
            heads[lane] = slots[places[lane]] & L.MAX_ROWS


@inlined
def has_room(table: Words, index: Words, more: int) -> bool:
    if index[L.KIND] == L.HASHED:
        return bool(index[L.USED] + more < L.MOST_LOAD * index[L.LENGTH])
    for position in range(index[L.KEY_COUNT]):
        key = at(index, L.KEYS + position * L.KEY_WIDTH)
        bounds = at(table, L.BOX + 2 * key[L.COLUMN])
        if bounds[0] < key[L.LEAST] or bounds[1] >= key[L.LEAST] + key[L.SPAN]:
            return False
    return True


@kernel
def catch_up(table: Words, index: Words, lanes: Words, last_row: int) -> bool:
    """Returns whether there was room."""
    rows, width, digests = cells(table[L.ROWS]), table[L.WIDTH], at(lanes, L.HASHES)
    slots, shift, kind = cells(index[L.SLOTS]), index[L.SHIFT], index[L.KIND]
    while index[L.COVERED] < last_row:
        first = index[L.COVERED] + 1
        count = min(L.BATCH, last_row + 1 - first)
        if not has_room(table, index, count):
            return False
        for lane in range(count):
            digests[lane] = digest_of(index, at(rows, (first + lane) * width))
        for lane in range(AHEAD):
            prefetch(slots, digests[lane] >> shift)
        for lane in range(count):
            prefetch(slots, digests[lane + AHEAD] >> shift)
            row, place = first + lane, digests[lane]
            if kind == L.BITMAP:
                if rows[row * width + width - 1] > 0:
                    set_bit(index, place, 1)
                continue
            if kind == L.HASHED:
                place = seek(index, rows, width, at(rows, row * width), place, place >> shift)
            link(index, row, digests[lane], place)
        index[L.COVERED] += count
    return True


@kernel
def uncover(table: Words, index: Words, size: int) -> None:
    """Takes the rows past `size` out of the index. Newest first, each heads its chain, and no probe passes its slot."""
    rows, width, slots, links = cells(table[L.ROWS]), table[L.WIDTH], cells(index[L.SLOTS]), cells(index[L.LINKS])
    if index[L.IS_KEY] and table[L.DEAD]:
        # Links outlast slots that were replaced.
        for row in range(max(index[L.COVERED], size) + 1, table[L.SIZE] + 1):
            links[row] = 0
    for row in range(index[L.COVERED], size, -1):
        place = digest_of(index, at(rows, row * width))
        if index[L.KIND] == L.BITMAP:
            set_bit(index, place, 0)
            continue
        place >>= index[L.SHIFT]
        while slots[place] & L.MAX_ROWS != row:
            place = (place + 1) & (index[L.LENGTH] - 1)
        if links[row]:
            slots[place] += links[row] - row
            links[row] = 0
        else:
            slots[place] = 0
            index[L.USED] -= 1
    index[L.COVERED] = min(index[L.COVERED], size)
