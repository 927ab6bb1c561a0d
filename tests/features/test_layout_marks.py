"""A soft hyphen, or a like invisible mark, changes no tag and stays in the output."""

from pathlib import Path

import pytest

from tagger import Tagger
from tagger.features.marks import Marker, entry_key
from tagger.features.spelling import clean
from tagger.sentence import Sentence
from tagger.splitting import Splitter

KEPT = Path(__file__).parent.parent / "models" / "kept" / "version1"
MARKS = "\u00ad\u200b\u2060\ufeff\u200e\u200f\u061c\u202b\u202c\u2068\u2069"
TEXT = "Ingrid Solberg can't leave Lisbon. Dr. Moen of Norvik Bank saw Ada."
LISTS = [["Ingrid", "Solberg", "left", "Lisbon"], ["ADA", "SAW", "THE", "PEOPLE"], ["Oslo" * 12]]


def marked(text, mark):
    """With the mark between every two characters of each word."""
    return " ".join(mark.join(word) for word in text.split(" "))


@pytest.mark.parametrize("kind", ["neural", "vectors", "linear", "hmm", "transformer"])
def test_every_kind_of_model_scores_alike(kind):
    tagger = Tagger.load(KEPT / kind)

    def predictions(mark):
        lists = [[mark.join(token) for token in tokens] for tokens in LISTS]
        found = tagger.tag(lists, context=[], confidence=True)
        (of_text,) = tagger.tag_text([marked(TEXT, mark)], confidence=True)
        assert [prediction.tokens for prediction in found] == lists
        assert "".join(of_text.tokens) == marked(TEXT, mark).replace(" ", "")
        return [*found, of_text]

    for mark in MARKS:
        for plain, other in zip(predictions(""), predictions(mark), strict=True):
            assert other.tags == plain.tags
            assert other.confidence == pytest.approx(plain.confidence, abs=1e-5)


@pytest.mark.parametrize("mark", MARKS)
def test_gazetteers_and_earlier_mentions_match(mark):
    entries = {entry_key(["New", f"Yo{mark}rk"]): "LOC", entry_key(["Oslo"]): "LOC"}
    sentence = Sentence([f"{mark}New", "York", f"Os{mark}lo"], context=[["in", f"Ne{mark}w"]])
    ((listed, _, before, _),) = Marker(gazetteers=[entries], context=1).marks([sentence])
    assert listed == ["B LOC", "E LOC", "S LOC"] and before == ["in", "", ""]


@pytest.mark.parametrize(
    "text",
    [TEXT, "See Art. 5 now.", "Er kam vom 13. Mai an.", "Cafe\u0301s open... and close.", "हिंदी है"],
)
def test_raw_text_is_cut_alike(text):
    def cut(text):
        tokens = Splitter().tokens(text)
        return list(map(clean, tokens)), Splitter().sentence_ends(text, tokens)

    for mark in MARKS:
        assert cut(marked(text, mark)) == cut(text)


@pytest.mark.parametrize("token", ["می\u200cروم", "👩\u200d🔬", "ᠬᠠᠷ\u180eᠠ", "\u00ad"])
def test_marks_that_carry_meaning_or_stand_alone_stay(token):
    assert clean(token) == token
