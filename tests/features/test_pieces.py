"""Windows hold every token once, with the context that the docs promise."""

from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from tagger.features.pieces import Cutter
from tagger.sentence import Document, Sentence

PIECES = [
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "##x",
    "Oslo",
    "[",
    "]",
    "SEP",
    "In",
    "IN",
    "UK",
    "Uk",
    *map(str, range(1000)),
]


@pytest.fixture(scope="module")
def tokenizer():
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    made = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    made.add_special_tokens(PIECES[:3])
    return made.to_str()


def views(cutter, sentences):
    """For each token: the pieces that it sees, and its place among them."""
    passages = cutter.passages(sentences)
    assert sum(passage.sentences for passage in passages) == len(sentences)
    for window in chain.from_iterable(passage.windows for passage in passages):
        assert len(window.pieces) == window.ends[-1] <= cutter.width
        for place in window.tagged:
            end = next(end for end in window.ends if end > place)
            yield [PIECES[piece] for piece in window.pieces[:end]], place


def document(lists, size):
    sentences, own = list(map(Sentence, lists)), Document(size)
    for sentence in sentences:
        own.add(sentence)
    return sentences


@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=40), min_size=1, max_size=12),
    st.integers(0, 5),
    st.integers(10, 60),
)
def test_each_token_is_tagged_once_and_sees_the_same_in_any_batch(tokenizer, shape, context, width):
    numbers = map(str, range(1000))
    lists = [[next(numbers) + "x" * more for more in sentence] for sentence in shape]
    cutter, sentences = Cutter(tokenizer, 0, width, context), document(lists, context)
    together = list(views(cutter, sentences))
    assert [seen[place] for seen, place in together] == [t.rstrip("x") for t in chain(*lists)]
    assert together == [view for s in sentences for view in views(cutter, [s])]
    assert together == list(views(cutter, document(lists, 32)))
    assert all((seen[0], seen[-1]) == ("[CLS]", "[SEP]") for seen, _ in together)


def test_a_document_is_read_in_runs(tokenizer):
    found = views(Cutter(tokenizer, 0, 50, 2), document([[n] for n in "12345"], 2))
    assert ["".join(seen[1::2]) for seen, _ in found] == ["1", "12", "123", "4", "45"]


def test_tokens_of_a_long_sentence_are_tagged_away_from_the_cuts(tokenizer):
    found = list(views(Cutter(tokenizer, 0, 66), [Sentence(list(map(str, range(500))))]))
    assert all(8 < place <= 56 for _, place in found[8:-8])


@pytest.mark.parametrize(
    ("tokens", "pieces"),
    [
        (["[SEP]", "1x"], "[ SEP ] 1 ##x"),
        (["", "\u200b", "\ud800"], "[UNK] [UNK] [UNK]"),
        (["UK", "IN", "1"], "UK In 1"),
        (["IN", "Oslo"], "IN Oslo"),
        (["1" + "x" * 40], "1" + " ##x" * 15),
    ],
)
def test_odd_tokens(tokenizer, tokens, pieces):
    (seen, _), *others = views(Cutter(tokenizer, 0, 50), [Sentence(tokens)])
    assert " ".join(seen[1:-1]) == pieces and len(others) == len(tokens) - 1
