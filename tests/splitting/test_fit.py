from collections import Counter

import pytest

from tagger.splitting import Splitter


@pytest.mark.parametrize(
    ("corpus", "expected"),
    [
        ("", Splitter()),
        ("nothing to go by", Splitter()),
        ("Ada 's well - known e-mail is n't here", Splitter()),
        ("Ada 's well-known cat - asleep", Splitter(keep_hyphens=True)),
        ("Ada’s cat isn't here", Splitter(keep_clitics=True)),
        ("l'eau est froide", Splitter(keep_clitics=True)),
        ("l' eau aujourd'hui", Splitter()),
        ("我 在 北 京 用 G P U e\u0301", Splitter(characters=True)),
        ("我 在 北京 用 GPU ， 2020年", Splitter(lexicon=frozenset({"北京"}))),
    ],
)
def test_fit(corpus, expected):
    assert Splitter.fit(Counter(corpus.split())) == expected
