import numpy as np
import pytest

from tagger.recurrence.lstm import tanh
from tagger.recurrence.product import add_matrix_product, pack, scratch


def test_tanh_is_good_to_float32_rounding():
    points = np.concatenate([np.linspace(-12, 12, 20_001), [1e-20, 1e30, np.inf, -np.inf]])
    found = [tanh(x) for x in points.astype(np.float32)]
    np.testing.assert_allclose(found, np.tanh(points), atol=6e-7)
    assert np.isnan(tanh(np.float32("nan")))


@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 1), (7, 5, 17), (36, 96, 384)])
def test_a_row_of_the_product_is_right_and_the_same_alone(rows, depth, columns):
    random = np.random.default_rng(0)
    left, right = random.normal(size=(rows, depth)), random.normal(size=(depth, columns))

    def product(left):
        padded, out = scratch(*left.shape), scratch(len(left), columns)
        padded[: len(left), :depth] = left
        add_matrix_product(padded, len(left), pack(right), out)
        return out[: len(left), :columns]

    np.testing.assert_allclose(product(left), left @ right, atol=1e-4)
    assert (product(left)[-1] == product(left[-1:])[0]).all()
