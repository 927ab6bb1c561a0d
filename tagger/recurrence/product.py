"""The product of a few rows with a fixed float32 matrix.

A BLAS would repack the matrix at every time step, and would round a row differently depending on
the rows beside it. Here each row is summed in one order, so that it never depends on its batch.
"""

import numpy as np

from tagger.arrays import Floats
from tagger.compiled import kernel
from tagger.recurrence.lanes import WIDTH, add_product, load, store

ROWS = 6  # 6 x 16 sums fill twelve of AVX2's sixteen registers
_FEW_ROWS = 2  # so few are quicker one by one than as a tile


@kernel
def scratch(rows: int, columns: int) -> Floats:
    """Zeros, padded to whole tiles."""
    return np.zeros((-(-rows // ROWS) * ROWS, -(-columns // WIDTH) * WIDTH), np.float32)


def pack(matrix: Floats) -> Floats:
    """Stack a matrix's panels of WIDTH columns, so that the product reads it front to back."""
    depth, columns = matrix.shape
    if columns % WIDTH:
        matrix = np.pad(matrix, ((0, 0), (0, -columns % WIDTH)))
    panels = matrix.reshape(depth, -1, WIDTH).transpose(1, 0, 2)
    return np.array(panels, np.float32, order="C").reshape(-1, WIDTH)


@kernel
def _add_row_product(left: Floats, i: int, packed: Floats, out: Floats) -> None:
    """out[i] += left[i] @ matrix, four panels at a time. Repeating the last one does no harm."""
    last = out.shape[1] // WIDTH - 1
    depth = len(packed) // (last + 1)
    for p in range(0, last + 1, 4):
        q, r, s = min(p + 1, last), min(p + 2, last), min(p + 3, last)
        a, b = load(out, i, p * WIDTH), load(out, i, q * WIDTH)
        c, d = load(out, i, r * WIDTH), load(out, i, s * WIDTH)
        for k in range(depth):
            a = add_product(a, left, i, k, load(packed, p * depth + k, 0))
            b = add_product(b, left, i, k, load(packed, q * depth + k, 0))
            c = add_product(c, left, i, k, load(packed, r * depth + k, 0))
            d = add_product(d, left, i, k, load(packed, s * depth + k, 0))
        store(out, i, p * WIDTH, a)
        store(out, i, q * WIDTH, b)
        store(out, i, r * WIDTH, c)
        store(out, i, s * WIDTH, d)


@kernel
def add_matrix_product(left: Floats, rows: int, packed: Floats, out: Floats) -> None:
    """out[:rows] += left[:rows] @ matrix. `left` and `out` come from `scratch`."""
    panels = out.shape[1] // WIDTH
    depth = len(packed) // panels
    tiled = rows if rows % ROWS > _FEW_ROWS else rows - rows % ROWS
    for i in range(tiled, rows):
        _add_row_product(left, i, packed, out)
    for panel in range(panels):
        j = panel * WIDTH
        for i in range(0, tiled, ROWS):
            a, b, c = load(out, i, j), load(out, i + 1, j), load(out, i + 2, j)
            d, e, f = load(out, i + 3, j), load(out, i + 4, j), load(out, i + 5, j)
            for k in range(depth):
                right = load(packed, panel * depth + k, 0)
                a = add_product(a, left, i, k, right)
                b = add_product(b, left, i + 1, k, right)
                c = add_product(c, left, i + 2, k, right)
                d = add_product(d, left, i + 3, k, right)
                e = add_product(e, left, i + 4, k, right)
                f = add_product(f, left, i + 5, k, right)
            store(out, i, j, a)
            store(out, i + 1, j, b)
            store(out, i + 2, j, c)
            store(out, i + 3, j, d)
            store(out, i + 4, j, e)
            store(out, i + 5, j, f)
