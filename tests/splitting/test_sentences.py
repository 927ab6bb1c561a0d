import pytest

from tagger.splitting import Splitter, token_starts


@pytest.mark.parametrize("characters", [False, True])
@pytest.mark.parametrize(
    "marked",
    [
        "It rains. |Does it?! |Yes… |Good",
        "it rains. |we stay in.",
        "Dr. J. Smith paid 3.50 in the U.S. Senate, e.g. Room No. 5. |No. |Really.",
        'He said "Go." |"Why?" she asked. |(Nobody knew.) |Fine.',
        "Well... maybe. |It ended.|Then more.",
        "Great! :) |See you! 🎉 |Bye.",
        "1. Heat the oven. |He was 25. |Er kam am 3. Mai.",
        "A title\n\n|One line\nand more.\r\n \r\n|last\n\n",
        "\n\nFirst.\n\n|) second",
        "« Bonjour ! » dit-il. |„Hallo.“ |»Ja.« |Gut.",
        "他说：“好。”|我走了！|“为什么？”|３．５米。",
        "「行く。」と言った。|はい。",
        "यह घर है। |वह आया। |كيف حالك؟\u200f |بخير.",
        "Τι κάνεις; |Καλά. |One; Two.",
    ],
)
def test_ends_at_bars(marked, characters):
    splitter, text = Splitter(characters=characters), marked.replace("|", "")
    tokens = splitter.tokens(text)
    ends = splitter.sentence_ends(text, tokens)
    starts = token_starts(text, tokens)
    cuts = [starts[end] for end in ends[:-1]]
    sentences = [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    assert sentences == marked.split("|")
    assert ends[-1] == len(tokens)


@pytest.mark.parametrize("characters", [False, True])
def test_no_tokens_no_sentences(characters):
    assert Splitter(characters=characters).sentence_ends(" \n\n", []) == []
