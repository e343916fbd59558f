"""The layout of the machine's memory.

`code` holds instructions and the descriptors of tables, indexes and tasks. `lanes` holds vectors of one word for each
solution of a batch. An operand is an offset into one of the two. Rows, slots and links are blocks of 32-bit cells,
which descriptors point to. Rows are numbered from 1, so that 0 ends a chain.
"""

BATCH = 512
# Vectors lie a little more than a batch apart, so that they do not compete for the same lines of the cache.
STRIDE = BATCH + 24
# About the largest table that stays in the cache.
CACHED_ROWS = 50_000

# The first words of `code`. ZERO, GIVEN and ENDLESS never change. CLOCK is the next stamp, and DYING the stamp of the
# rows that the present change removes. WORK counts lanes; REPAIR_WORK those spent on what a change takes back.
ZERO, GIVEN, ENDLESS, PC, CLOCK, DYING, WORK, REPAIR_WORK, REPAIRING = range(9)
# Where a plan returns to, and how far its task has got; and what a stop is about, and how many rows want room.
RETURN_TO, POSITION, SUBJECT, WANTED = range(9, 13)
# For each interned value, its worth as an integer and its rank; and how many values these two blocks cover.
INTEGERS, RANKS, APPRAISED = range(13, 16)
# Where names have an order: the symbol table's bytes, where each value's start, and how many values these cover.
POOL, STARTS, SPELLED, HEADER = range(16, 20)

# The first vectors, which any instruction may use. COUNTING holds 0, 1, 2 and so on.
COUNTING, PICKED, MATCHED, VERDICTS, HASHES, PLACES, HEADS, SPARE, FIRST_FREE = range(0, 9 * STRIDE, STRIDE)

# A table. Rows are only appended, so a range of rows is a period of time: those up to SETTLED have met every rule,
# and those past SEALED are supposed. A row's last cell is its stamp: GIVEN, the time at which it was derived, or
# negative once it is removed. GONE is a table that lists the removed rows. WASTE counts the times that one was passed
# over. GUARD is the index that keeps duplicates out. The BOX has each column's least and greatest value.
WIDTH, SIZE, SETTLED, SEALED, CAPACITY, ROWS, DEAD, WASTE, GONE, GUARD, FIRST_INDEX, BOX = range(12)

# An index over the first COVERED rows; it catches up when it is used. A slot holds the newest row with some key, and
# LINKS lead from each row to the one before. HASHED slots are probed in turn. DIRECT ones, and a BITMAP's bits, are
# addressed by the key's place in a box: each of the KEY_COUNT entries of KEYS has a column, a least value and a span.
TABLE, KIND, SLOTS, LENGTH, SHIFT, LINKS, COVERED, USED, IS_KEY, NEXT_INDEX, KEY_COUNT, KEYS = range(12)
COLUMN, LEAST, SPAN, KEY_WIDTH = range(4)
HASHED, DIRECT, BITMAP = range(3)
# Above its row, a hashed slot holds a few bits of the hash, which spare most reads of the row.
ROW_BITS, TAG_BITS = 26, 5
MOST_LOAD = 0.6
MAX_ROWS = (1 << ROW_BITS) - 1

# A band: the first SORTED rows of its TABLE, in an ORDER by their key columns and then by one more. SORT_KEYS has the
# floats of each of those columns in turn. Values with no order come last among their key's. Of a SECOND column, times
# SIGN, SORT_KEYS then has the greatest so far, and a TREE the greatest in each stretch. DEBT counts the pairs of a lane
# and an unsorted row, HASTE times over in a repair. At PATIENCE for each row, it is time to sort.
SORTED, ORDER, SORT_KEYS, HAS_UNORDERED, OF_NUMBERS, TREE, LEAVES, SIGN, DEBT, PATIENCE, HASTE, WALKING = range(1, 13)
# Its vectors: each lane's progress; and for each of the SIDES, any BOUNDS that the lanes give, and those as floats.
LOWER, UPPER, SECOND, SIDES = range(4)
LANE, PLACE, LAST, REST, END, LIMITS = range(13, 19)
BOUNDS = LIMITS + SIDES

# An instruction starts with its operation, where to go on, and where to backtrack to for another batch. COUNT is the
# word that says how many lanes come in. Some put OUT other lanes, to which they CARRY a list of vector pairs.
OP, NEXT, FAIL, COUNT, OUT, CARRY, OPERANDS = range(7)
OPEN, ADVANCE, INSERT, SELECT, SAME, TEST, COMPUTE, BOX_UP, FILL, MARK, MERGE, RESUME, LIMIT = range(13)
RANGE, ACCUMULATE, ADJUST, STORE, KILL, CLEAR, CALL, RETURN, JUMP, MOVE, REPEAT, REVIVE, YIELD, HALT = range(13, 27)

# ADVANCE puts out the rows in (LOW, HIGH] that fit the PROBES, and OPEN, whose NEXT it is, starts it afresh. A removed
# row is seen if its stamp is in the word ALSO. BINDS lists (column, vector) pairs; the column past the last is the
# row's number. A lane stops at its first row if ONCE is set, or when its OWNER is marked in DONE. The rows up to LOW
# may come from a BAND, for which LIMIT prepares the lanes.
SOURCE, INDEX, LOW, HIGH, ALSO, PROBES, BINDS, ONCE, OWNER, DONE, CURSORS, WALKERS, ACTIVE, AT, BAND = range(6, 21)

# INSERT stores the list of vectors VALUES in SOURCE with the stamp in the word STAMP, and puts out the new lanes.
# KILL removes the rows in VALUES. STORE writes VALUES to the newest rows, with STAMP itself for NO_VALUE.
# While the word MAY_REPEAT is 0, the lanes are known to be new and distinct, and no index is asked.
VALUES, STAMP, MAY_REPEAT = range(7, 10)

# The operands of the rest.
OPERATOR, LEFT, RIGHT, TARGET = range(6, 10)
EQUAL, UNEQUAL, LESS, AT_MOST = range(4)
ADD, SUBTRACT, MULTIPLY, SUM, REACH, DIVIDE, QUOTIENT, MODULO, REMAINDER, MINIMUM, MAXIMUM, OTHER = range(12)
NO, YES, UNDECIDED = range(3)

# While it is computed with, an integer that has no code of its own lies WIDE further from zero.
WIDE, GREATEST_INTEGER, UNKNOWN = 1 << 32, 1 << 62, (1 << 63) - 1

# A task, which CALL runs: a plan for everything if FULL is set, and a plan for the new rows of each of its ENTRIES.
# An entry's plans have seen the rows of its table up to SEEN; while one runs, it reads those after BEFORE.
FULL, FULL_PLAN, ENTRY_COUNT, ENTRIES = range(4)
WATCHED, BEFORE, SEEN, PLAN, REQUIRED, ENTRY_WIDTH = range(6)

# Why the machine stopped. It can always be resumed.
FINISHED, FOUND, PAUSED, TABLE_FULL, INDEX_FULL, NEEDS_PLAN, NEEDS_EXACT = range(7)
