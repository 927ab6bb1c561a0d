import pytest

from tagger.errors import TaggerError
from tagger.formats import Want

IDA = [["Ida/B-PER", "left/O"], ["Oslo/B-LOC", "grew/O"]]
PLAIN = "Ida\tB-PER\nleft\tO\n\nOslo\tB-LOC\ngrew\tO\n"
SAME = {
    "stray tabs": "Ida\tB-PER\t\nleft\tO\t\t\n\nOslo\tB-LOC\ngrew\tO\t\n",
    "a space for a tab": "Ida\tB-PER\nleft O\n\nOslo\tB-LOC\ngrew\tO\n",
    "lined up with tabs": "Ida\t\tB-PER\nleft\t\tO\n\nOslo\t\tB-LOC\ngrew\t\tO\n",
    "padded cells": " Ida \t B-PER\nleft\tO \n\nOslo\tB-LOC\ngrew\tO\n",
    "indented": "  Ida B-PER\n  left O\n\n  Oslo B-LOC\n  grew O\n",
    "a header": "TOKEN\tNER_Tag\n" + PLAIN,
    "a header with a stray tab": "token\ttag\t\n" + PLAIN,
    "a header with an unknown name": "Word\tAnnotation\n" + PLAIN,
    "a header in a comment": "#token\ttag\n" + PLAIN,
    "a repeated header": "word\ttag\n" + PLAIN.replace("\n\n", "\n\n\ufeffword\ttag\n"),
    "a mark before a comment": PLAIN.replace("\n\n", "\n\n\ufeff# id = 2\n"),
    "remarks": "# by Kari\n#begin document\n" + PLAIN.replace("\t", " "),
    "a document mark as the break": PLAIN.replace("\n\n", "\n-DOCSTART-\tO\n"),
    "all quoted": '"Ida"\t"B-PER"\n"left"\t"O"\n""\t""\n"Oslo"\t"B-LOC"\n"grew"\t"O"\n',
    "a running index": "0 Ida B-PER\n1 left O\n\n2 Oslo B-LOC\n3 grew O\n",
    "offsets": "Ida 0 3 B-PER\nleft 4 8 O\n\nOslo 9 13 B-LOC\ngrew 14 18 O\n",
    "the tag in the middle": "Ida B-PER NNP\nleft O VBD\n\nOslo B-LOC NNP\ngrew O VBD\n",
    "ranges": "# global.columns = ID FORM NE\n1-2\tIdaleft\t_\n1\tIda\tB-PER\n2\tleft\tO\n\n"
    "1\tOslo\tB-LOC\n1.1\tit\t_\n2\tgrew\tO\n",
    "ten columns": "1 Ida@B-PER\n2 left@O\n\n1 Oslo@B-LOC\n2 grew@O\n".replace(" ", "\t").replace(
        "@", "\t_" * 7 + "\t"
    ),
}


@pytest.mark.parametrize("kind", SAME)
@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
def test_read_as_the_plain_file(read, kind, name):
    assert read(name, SAME[kind]) == IDA


@pytest.mark.parametrize("kind", SAME)
def test_gold_is_read_again_beside_the_prediction(run, save, ner_model, kind):
    run("predict", save("a.conll", SAME[kind]), "-m", ner_model, "-o", "out.conll")
    expected = run("eval", "a.conll", "-m", ner_model, "--json")
    assert expected.status == 0
    assert run("score", "out.conll", "--json").out == expected.out


@pytest.mark.parametrize("kind", SAME)
def test_a_new_scheme_changes_only_the_tags(run, save, kind):
    result = run("convert", save("a.conll", SAME[kind]), "--scheme", "iobes")
    assert result.out == SAME[kind].replace("B-", "S-")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("word NN\nlabel NN\n", [["word/NN", "label/NN"]]),
        ("Read\tVERB\tNoSpace\n" + "it\tPRON\t_\n" * 3, [["Read/VERB", *["it/PRON"] * 3]]),
        ("1\t1\ta\tO\n1\t1\tb\tO\n1\t2\tc\tO\n1\t2\td\tO\n", [["a/O", "b/O"], ["c/O", "d/O"]]),
        ("text O\nIda B-PER\n", [["text/O", "Ida/B-PER"]]),
        ("NNP\tIda\nVBD\tleft\n", [["Ida/NNP", "left/VBD"]]),
        ("id\ttoken\n1\tIda\n2\tleft\n", [["Ida", "left"]]),
        ("# #\n3 CD\n\nIda NNP\n", [["#/#", "3/CD"], ["Ida/NNP"]]),
        ("it O\nis O\n\n#Oslo LOC\n", [["it/O", "is/O"], ["#Oslo/LOC"]]),
        ("it\tO\nis\tO\n\n#Oslo\tLoc\n", [["it/O", "is/O"], ["#Oslo/Loc"]]),
        ("a B-X\nb O\n\n#Oslo 0\n", [["a/B-X", "b/O"], ["#Oslo/0"]]),
        ("a n\nb n\nc n\n\n#fun h\n", [["a/n", "b/n", "c/n"], ["#fun/h"]]),
        ('""""\tO\n","\tO\n"hi"\tO\n', [['"/O', ",/O", '"hi"/O']]),
        ('"\tO\n""""\tO\n', [['"/O', '""""/O']]),
        (" \tO\nIda\tB-PER\n", [[" /O", "Ida/B-PER"]]),
        ("# text = -DOCSTART-\nIda\tB-PER\n", [["Ida/B-PER"]]),
    ],
)
def test_lookalikes(read, text, expected):
    assert read("a.conll", text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a O\nNew York B-LOC\nb O\n", r"a.conll:2: .* separate the columns with tabs"),
        ("a\tO\nb\t\nc\tO\n", "a.conll:2: column 2 is empty"),
        ("a\tO\n\tO\nc\tO\n", "a.conll:2: column 1 is empty"),
        ("a\tO\nb\tO\tx\nc\tO\n", "a.conll:2: .* Remove the extra field"),
        ("a\tO\n#b\nc\tO\n", "a.conll:2: .* if it is a comment"),
        ("a\nb\n", "no column of gold tags"),
        ("Ida\u00a0B-PER\nleft\u00a0O\n", "column 1 holds tags"),
        ("Ida|B-PER\nleft|O\n", "column 1 holds tags"),
        ("Ida left Oslo today\tB-PER O B-LOC O\n", "holds whole sentences"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(TaggerError, match=message):
        read("a.conll", text, Want.GOLD)


def test_a_late_row_that_contradicts_the_layout_is_named(read):
    with pytest.raises(TaggerError, match=r"a\.conll:60001:"):
        read("a.conll", "word O\nIda B-PER\n\n" * 20_000 + "a NN O\n")


def test_of_span_columns_with_unlike_labels_the_last_is_gold(read):
    text = "Ida B-NP B-PER\nleft B-VP O\n"
    assert read("a.conll", text) == [["Ida/B-PER", "left/O"]]
    assert read("a.conll", text, tag_column=2) == [["Ida/B-NP", "left/B-VP"]]
    with pytest.raises(TaggerError, match='no column "7"'):
        read("a.conll", text, tag_column=7)


@pytest.mark.parametrize("good_sentences", [0, 10_000])
def test_row_numbers_that_restart_within_a_sentence_are_refused(read, good_sentences):
    text = "1 Ida B-PER\n2 left O\n\n" * good_sentences
    text += "1 Ida B-PER\n2 left O\n1 Oslo B-LOC\n2 grew O\n"
    with pytest.raises(TaggerError, match=f"a.conll:{3 * good_sentences + 3}: .*blank line"):
        read("a.conll", text)


def test_titles_above_a_header(read):
    assert read("a.tsv", "Names in May\t\n\t\ntoken\ttag\n" + PLAIN) == IDA


def test_predict_keeps_comments_marks_and_line_ends(run, save, ner_model):
    text = "-DOCSTART- X O\r\n\r\n# id = 1\r\nthe DT O\r\n \r\n"
    result = run("predict", save("a.conll", text), "-m", ner_model)
    assert result.out == "-DOCSTART- X O O\r\n\r\n# id = 1\r\nthe DT O O\r\n \r\n"
