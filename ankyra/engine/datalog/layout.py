"""The layout of the machine's memory.

`code` holds instructions, registers, and the descriptors of tables and indexes; an operand is an address in it.
`cells` holds the 32-bit rows, hash chains and bitmaps. Rows are numbered from 1, so that 0 ends a chain.
"""

# Values. A small integer stands for itself and a date for NO_VALUE plus its ordinal; the rest are interned.
INTERNED = 1 << 30
NO_VALUE = -(1 << 31)

# The first words of `code`: where to resume, how many facts are stored, a register that always holds 0, and a
# word for reads whose only purpose is to warm the cache.
PC, FACT_COUNT, ZERO, SINK = range(4)

# A table. Its first ARITY columns are its key. Rows are only appended, so a range of rows is a period of time.
# WAITING rows lie past its end, not yet checked for duplicates.
# SEALED is the last row that absences and aggregates see. BITS, if not 0, is a bitmap of the keys that lie in the
# BOX, which has a least value and a span for each column.
ARITY, WIDTH, SIZE, CAPACITY, ROWS, KEY_INDEX, HOLDS_FACTS, SEALED, WAITING, BITS, BOX = range(11)

# An index: hash chains from newest to oldest over the first COVERED rows. It catches up only when it is used.
TABLE, HEADS, BUCKETS, LINKS, COVERED, USED_BUCKETS, COLUMN_COUNT, COLUMNS = range(8)

# Every instruction starts with its operation, where to go on success, and where to backtrack to.
OP, NEXT, FAIL = range(3)
ADVANCE, OFFER, OPEN, TEST, COMPUTE, MOVE, INSERT, JUMP, RESUME, CLEAR, FLUSH, BEGIN_RULE, NEXT_PLAN = range(13)
YIELD, HALT = range(13, 15)

# ADVANCE finds the next row in (LOW, HIGH] that fits its keys; OPEN, whose NEXT it is, starts it afresh.
# (column, register) PAIRS follow: first the keys, then the columns to bind.
SOURCE, INDEX, LOW, HIGH, CURSOR, ROW, KEY_COUNT, BIND_COUNT, PAIRS = range(3, 12)

# INSERT stores the REGISTERS that follow in SOURCE, and fails if the key is there. OFFER leaves them waiting until
# there is a batch, or a FLUSH. CLEAR empties SOURCE.
REGISTERS = 4

# TEST and COMPUTE apply an OPERATOR. MOVE copies LEFT to TARGET. RESUME jumps to the address in LEFT.
OPERATOR, LEFT, RIGHT, TARGET = range(3, 7)
EQUAL, UNEQUAL, LESS, AT_MOST, WHOLE = range(5)
ADD, SUM, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, MODULO, REMAINDER, MINIMUM, MAXIMUM, POWER = range(11)

# NEXT_PLAN runs a rule's plans in turn; BEGIN_RULE, whose NEXT it is, first notes how far each input has grown.
# Each of the INPUTS has a table, the sizes at the rule's last run and now, a plan for the rows between, and whether
# the rule needs it to have rows. The first input is a gate, which opens when the rule must run in full.
STAMP, POSITION, INPUT_COUNT, INPUTS = range(3, 7)
INPUT_TABLE, OLD, NOW, PLAN, REQUIRED, INPUT_WIDTH = range(6)

# Why the machine stopped. It can always be resumed.
FINISHED, PAUSED, TABLE_FULL, NEEDS_PLAN, NEEDS_EXACT, FOUND = range(6)
