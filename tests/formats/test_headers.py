"""What a header row says about the columns below it."""

import json
from pathlib import Path

import pytest

from tagger.formats import Request, Want, open_corpus
from tagger.splitting import Splitter


@pytest.mark.parametrize(
    ("name", "text", "first"),
    [
        ("a.csv", "Satz;Wort;Etikett\n1;Ada;B-PER\n1;geht;O\n2;Bob;B-PER\n2;ruft;O\n", "B-PER"),
        ("a.csv", "phrase,mot,pos\n1,Ada,nom\n1,geht,verbe\n2,Bob,nom\n2,ruft,verbe\n", "nom"),
        ("a.tsv", "Wort\tEtikett\n" + "Ada\tNE\ngeht\tVVFIN\n\n" * 3, "NE"),
        ("a.csv", "Wort,POS\nAda,PROPN\ngeht,VERB\n", "PROPN"),
        ("a.csv", "obs,state\nAda,exon\ngeht,intron\n", "exon"),
        ("a.csv", "mot,étiquette\nAda,PROPN\ngeht,VERB\n", "PROPN"),
        ("a.csv", "0,1\nAda,B-PER\ngeht,O\n", "B-PER"),
        ("a.csv", "token,text,label\n0,Ada,B-PER\n1,geht,O\n", "B-PER"),
        ("a.tsv", "id\tword\ttag\n0\tAda\tB-PER\n0\tgeht\tO\n1\tBob\tB-PER\n1\truft\tO\n", "B-PER"),
        ("a.tsv", "Wort\tEtikett\nAda\tB-PER\ngeht\tO\n", "B-PER"),
    ],
)
def test_names_in_another_language(run, name, text, first):
    Path(name).write_text(text)
    result = run("convert", name, "--to", "jsonl")
    record = json.loads(result.out.split("\n")[0])
    assert (record["tokens"], record["tags"][0]) == (["Ada", "geht"], first)


@pytest.mark.parametrize(
    "names",
    ["pred\tgold", "prediction\tlabel", "system\tgold", "y_pred\ty_true", "model_output\ttag"],
)
def test_gold_may_stand_after_the_prediction(run, names):
    Path("a.tsv").write_text(f"token\t{names}\nAda\tB-PER\tB-PER\nleft\tO\tO\nOslo\tO\tB-LOC\n")
    report = json.loads(run("score", "a.tsv", "--json").out)
    assert (report["precision"], report["recall"]) == (1, 0.5)


def test_files_in_the_wrong_order_do_not_score_a_hundred(run):
    Path("p.conll").write_text("Ada\tB-PER\tB-PER\nleft\tO\tO\nOslo\tB-LOC\tO\n")
    Path("g.conll").write_text("Ada\tB-PER\nleft\tO\nOslo\tB-LOC\n")
    result = run("score", "p.conll", "g.conll")
    assert result.status == 1 and "gold file first" in result.err


@pytest.mark.parametrize(("text", "format"), [("张三\n李小四\n", "text"), ("张\n三\n", "conll")])
def test_short_lines_for_a_model_of_characters(text, format):
    Path("a.txt").write_text(text, "utf-8")
    request = Request(Want.GOLD_IF_ANY, splitter=Splitter(characters=True))
    assert open_corpus("a.txt", request).layout.format == format


@pytest.mark.parametrize("word", ["State", "Class", "label", "Tag", "Sentence", "word"])
@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("{word}\tNNP", "of\tIN\nart\tNN\nof\tIN"),
        ("{word}\tnoun", "of\tadp\nart\tnoun\nof\tadp"),
        ("Its\t{word}\tNNP", "of\tof\tIN\nart\tart\tNN\nof\tof\tIN"),
    ],
)
def test_a_first_word_that_could_name_a_column_is_a_token(read, word, first, rest):
    (sentence,) = read("a.conll", f"{first.format(word=word)}\n{rest}\n")
    assert len(sentence) == 4
