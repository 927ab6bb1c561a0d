import json
from pathlib import Path

import pytest

from tagger.errors import TaggerError
from tagger.formats import Want

TEXT = """\
# sent_id = 1
1 Ida Ida PROPN NNP Case=Nom|Number=Sing 2 nsubj _ name=B-PER|Note=x
2-3 can't _ _ _ _ _ _ _ SpaceAfter=No
2 ca can AUX MD _ 0 root _ _
3 n't not PART RB Polarity=Neg 2 advmod _ _
3.1 go go VERB VB _ _ _ _ _
4 . . PUNCT . _ 2 punct _ _

""".replace(" ", "\t").replace("#\tsent_id\t=\t", "# sent_id = ")


@pytest.mark.parametrize(
    ("column", "tags"),
    [
        (None, "PROPN AUX PART PUNCT"),
        ("XPOS", "NNP MD RB ."),
        (5, "NNP MD RB ."),
        ("feats", "Case=Nom|Number=Sing _ Polarity=Neg _"),
        ("name", "B-PER O O O"),
        ("misc.Note", "x _ _ _"),
    ],
)
def test_any_column_can_be_the_tag(read, column, tags):
    pairs = zip(["Ida", "ca", "n't", "."], tags.split(), strict=True)
    assert read("a.conllu", TEXT, tag_column=column) == [list(map("/".join, pairs))]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\troot", "", "a.conllu:4: .* 9 tab-separated fields.*--from conll"),
        ("\tcan\t", "\t\t", "a.conllu:4: .* empty LEMMA"),
        ("AUX", "_", "a.conllu:4: the word has no UPOS"),
        ("3.1", "x", "a.conllu:6: .* an ID"),
        ("4\t.", "1\t.", "a.conllu:7: a new sentence starts here"),
    ],
)
def test_refusals(read, old, new, message):
    with pytest.raises(TaggerError, match=message):
        read("a.conllu", TEXT.replace(old, new), Want.GOLD)


def test_predict_moves_gold_to_misc_and_keeps_the_rest(run, save, pos_model):
    out = run("predict", save("a.conllu", TEXT), "-m", pos_model).out
    lines, given = out.split("\n"), TEXT.split("\n")
    assert lines.pop(1) == "# predicted = upos"
    assert [lines[i] for i in (0, 2, 5, 7)] == [given[i] for i in (0, 2, 5, 7)]
    assert lines[1] == given[1] + "|GoldUPOS=PROPN"
    assert lines[3] == "2\tca\tcan\tX\tMD\t_\t0\troot\t_\tGoldUPOS=AUX"
    assert run("predict", save("b.conllu", out), "-m", pos_model).out == out


def test_feats_survive_the_move_to_misc(run, read, save, pos_model):
    out = run("predict", save("a.conllu", TEXT), "-m", pos_model, "--tag-column", "feats").out
    assert read("b.conllu", out) == read("a.conllu", TEXT, tag_column="feats")


@pytest.mark.parametrize(("model", "column"), [("pos_model", "upos"), ("ner_model", "name")])
def test_eval_and_score_honour_the_mark(run, save, request, model, column):
    model = request.getfixturevalue(model)
    run("predict", save("a.conllu", TEXT), "-m", model, "-o", "b.conllu")
    assert f"# predicted = {column}\n" in Path("b.conllu").read_text()
    assert run("predict", "b.conllu", "-m", model).out == Path("b.conllu").read_text()
    reports = [
        json.loads(run(*arguments, "--json").out)
        for arguments in (
            ("eval", "a.conllu", "-m", model),
            ("eval", "b.conllu", "-m", model),
            ("score", "b.conllu"),
            ("score", "a.conllu", "b.conllu"),
        )
    ]
    assert {report["tokens"] for report in reports} == {4}
    assert all(report["per_label"] == reports[0]["per_label"] for report in reports)


def test_a_prediction_is_never_its_own_gold(run, save, pos_model):
    run("predict", save("a.txt", "Ida left.\n"), "-m", pos_model, "--to", "conllu", "-o", "b")
    for result in run("score", "b"), run("eval", "b", "-m", pos_model):
        assert result.status == 1
        assert "no gold tags" in result.err


def test_score_needs_a_mark_or_columns(run, save):
    assert "--predicted-column" in run("score", save("a.conllu", TEXT)).err


def test_predict_does_not_overwrite_the_words(run, save, pos_model):
    result = run("predict", save("a.conllu", TEXT), "-m", pos_model, "--tag-column", "form")
    assert "would overwrite FORM" in result.err


@pytest.mark.parametrize(
    "text", [TEXT, "1\tIda" + "\t_" * 8 + "\n\n", "# predicted = positive\n" + TEXT]
)
def test_convert_to_itself_changes_nothing(run, save, text):
    assert run("convert", save("a.conllu", text), "--to", "conllu").out == text
