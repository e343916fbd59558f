"""The 32-bit codes of values.

A small integer stands for itself, and a date for NO_VALUE plus its ordinal. The rest are numbered from INTERNED.
"""

INTERNED = 1 << 30
NO_VALUE = -(1 << 31)
