import pytest

from tagger.splitting import Splitter, token_starts


def read_sentences(path):
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line for line in lines if line.startswith("# text = "))
        rows = [line.split("\t") for line in lines]
        yield text.removeprefix("# text = "), [row[1] for row in rows if row[0].isdigit()]


def spans(text, tokens):
    return set(zip(token_starts(text, tokens), map(len, tokens), strict=True))


@pytest.mark.parametrize("part", ["dev", "test"])
def test_token_f1_on_the_english_web_treebank(corpora, part):
    splitter = Splitter()
    correct = total = 0
    for text, words in read_sentences(corpora / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu"):
        gold, found = spans(text, words), spans(text, splitter.tokens(text))
        correct += len(gold & found)
        total += len(gold) + len(found)
    assert 2 * correct / total >= 0.985
