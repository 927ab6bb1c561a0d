"""Find features by their keys, exactly, through a hash table.

A key is a row of numbers: a template's, then those of its terms' values. Shapes: N tokens, V views,
T templates, W terms in the longest template, F features.
"""

import numpy as np

from tagger.arrays import Ints, SmallInts
from tagger.compiled import inlined, kernel

UNSEEN, EDGE = 0, 1  # the first value numbers. An edge stands beyond the ends of a sentence.
RESERVED_VALUES = 2

_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


@kernel
def keys_of(values: SmallInts, offsets: Ints, terms: Ints, template: int) -> SmallInts:
    """(N, 1 + W), from values (N, V) and terms (T, W, 2): a view, or -1 for none, and an offset."""
    keys = np.zeros((len(values), 1 + terms.shape[1]), np.int32)
    for row in range(len(keys)):
        keys[row, 0] = template
    for place in range(terms.shape[1]):
        view, shift = terms[template, place]
        for s in range(len(offsets) - 1 if view >= 0 else 0):
            low, high = offsets[s], offsets[s + 1]
            for row in range(low, high):
                keys[row, 1 + place] = (
                    values[row + shift, view] if low <= row + shift < high else EDGE
                )
    return keys


@inlined
def _slot(table: SmallInts, known: SmallInts, keys: SmallInts, row: int) -> int:
    """Where the table has keys[row], or else the empty slot where it belongs."""
    mixed = np.uint64(0)
    for place in range(keys.shape[1]):
        mixed = (mixed + np.uint64(keys[row, place])) * _MIX
        mixed ^= mixed >> np.uint64(32)
    slot = np.int64(mixed >> np.uint64(1)) & (len(table) - 1)
    while table[slot] >= 0:
        differences = 0
        for place in range(keys.shape[1]):
            differences |= known[table[slot], place] ^ keys[row, place]
        if not differences:
            break
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@kernel
def table_of(known: SmallInts) -> SmallInts:
    """A hash table with the first row of each distinct key, and -1 in its empty slots."""
    size = 2
    while size < 2 * len(known):
        size *= 2
    table = np.full(size, -1, np.int32)
    for row in range(len(known)):
        slot = _slot(table, known, known, row)
        if table[slot] < 0:
            table[slot] = row
    return table


@kernel
def find(table: SmallInts, known: SmallInts, keys: SmallInts, out: SmallInts) -> None:
    """out[i] = the row of keys[i] among the known ones, or -1."""
    for row in range(len(keys)):
        out[row] = table[_slot(table, known, keys, row)]


@kernel
def features_at(
    values: SmallInts, offsets: Ints, terms: Ints, table: SmallInts, known: SmallInts
) -> SmallInts:
    """(T, N) each template's feature at each token, or -1."""
    out = np.empty((len(terms), len(values)), np.int32)
    for template in range(len(terms)):
        find(table, known, keys_of(values, offsets, terms, template), out[template])
    return out
