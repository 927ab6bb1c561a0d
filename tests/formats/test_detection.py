import pytest

from tagger.errors import TaggerError
from tagger.formats import Request, Want, open_corpus


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada left Oslo.\n", "text"),
        ("Oslo\n", "text"),
        ("I love NYC\n", "text"),
        ("Plan B\n", "text"),
        ("So do I\n", "text"),
        ("Jackie O\n", "text"),
        ("Send Ada an e-mail\n", "text"),
        ("Take the U-Bahn\n", "text"),
        ("Take I-95\n", "text"),
        ("The word label is odd\n", "text"),
        ("I agree\nI disagree\n", "text"),
        ("# Title\n\nAda left Oslo, and Per stayed.\nIt rained.\n", "text"),
        ("1\tAda left Oslo today.\n2\tPer stayed at home.\n", "text"),
        ("Ada left Oslo.\n" * 9, "text"),
        ("王明离开了北京。\n他去了上海。\n", "text"),
        ("Ada\nleft\n\nPer\nstayed\n", "conll"),
        ("Ada B-PER\n", "text"),
        ("Ada B-PER\n\n", "conll"),
        ("Ada\tB-PER\n", "conll"),
        ("1\tHello\tO\n\n", "conll"),
        ("1 Hello hello O\n\n", "conll"),
        ("Acute B-ALL was found\n\n", "text"),
        ("Ada NNP\nleft VBD\n", "conll"),
        ("北 B\n京 E\n了 S\n", "conll"),
        ("Ada,B-PER\nleft,O\n", "csv"),
        ("1\tAda\tB-PER\n1\tleft\tO\n2\tPer\tB-PER\n2\tstayed\tO\n", "csv"),
        ('{"text": "Ada left."}\n', "jsonl"),
    ],
)
def test_a_txt_file(save, text, expected):
    assert open_corpus(save("a.txt", text), Request(Want.GOLD_IF_ANY)).layout.format == expected


def test_it_asks_where_prose_and_columns_look_alike(read):
    text = "".join(f"red{n} fox{n}\n" for n in range(9))
    with pytest.raises(TaggerError, match="--from conll or --from text"):
        read("a.txt", text)
    assert read("a.txt", text, format="tokens")[0] == ["red0", "fox0"]


def test_prose_has_no_gold_tags(read):
    with pytest.raises(TaggerError, match="holds no tags"):
        read("a.txt", "Ada left Oslo in the spring.\n", Want.GOLD)


def test_tokens_are_cut_at_spaces_and_tabs_only(read):
    assert read("a.tok", "a\u00a0b  \u3000\tc.\n\nd\n") == [["a\u00a0b", "\u3000", "c."], ["d"]]
