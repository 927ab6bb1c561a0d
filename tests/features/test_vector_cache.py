from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tagger.features import vector_cache


@pytest.fixture
def computed():
    return []


@pytest.fixture
def cache(monkeypatch, computed):
    def compute(forms):
        computed.extend(forms)
        return np.array([[float(form)] * 2 for form in forms], np.float32)

    monkeypatch.setattr(vector_cache, "_MOST_FORMS", 32)
    return vector_cache.VectorCache(compute, width=2)


def vectors(cache, forms):
    with cache.lend(forms) as (table, rows):
        return table[rows]


def test_lent_rows_outlast_any_other_use(cache):
    with cache.lend(["7", "8"]) as (table, rows):
        for low in range(100, 1000, 31):
            forms = [str(n) for n in range(low, low + low % 40)]
            assert vectors(cache, forms)[:, 0].tolist() == list(map(float, forms))
        assert table[rows, 0].tolist() == [7, 8]


def test_a_form_in_use_is_computed_once_while_others_come_and_go(cache, computed):
    for number in range(1, 200):
        assert vectors(cache, ["0", str(number)])[:, 0].tolist() == [0, number]
    vectors(cache, ["1", "199"])
    assert [computed.count(form) for form in ("0", "1", "199")] == [1, 2, 1]


def test_threads_get_the_right_rows(cache):
    def is_right(seed):
        numbers = np.random.default_rng(seed).permutation(100)[: seed % 60]
        return vectors(cache, [str(n) for n in numbers])[:, 1].tolist() == numbers.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(2000)))


def test_a_long_form_is_not_kept(cache, computed):
    for _ in range(2):
        vectors(cache, ["0" * 1000])
    assert len(computed) == 2
