import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.splitting import Splitter, token_starts

FRAGMENTS = [
    *"aAs1.,!?'’\"()-@#:/ \n\r。北京กำ👍🏽🇫कि्\u0301\u200b\u200c\u200d\ufeff\u00ad\ufe0f",
    *"\x00\x1c\ud800\ue000\u0600\u1100\u1161",
    *["n't", "Dr", "http://", "cannot", "\n\n"],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=30).map("".join)
splitters = st.builds(
    Splitter, st.booleans(), st.booleans(), st.booleans(), st.just(frozenset({"北京", "กก", ""}))
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(splitters, texts)
def test_tokens_and_sentences_partition_any_text(splitter, text):
    tokens = splitter.tokens(text)
    assert "".join(tokens) == "".join(text.split())
    assert all(tokens)

    boundaries = {cluster.start() for cluster in regex.finditer(r"\X", text)}
    for token, start in zip(tokens, token_starts(text, tokens), strict=True):
        assert text[start : start + len(token)] == token
        assert start in boundaries or text[start - 1].isspace()

    ends = splitter.sentence_ends(text, tokens)
    assert ends == sorted(set(ends) - {0})
    assert ends[-1:] == ([len(tokens)] if tokens else [])
