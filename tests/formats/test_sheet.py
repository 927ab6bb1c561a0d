import pytest

from tagger.errors import TaggerError

IDA = [["Ida/B-PER", "left/O"], ["Oslo/B-LOC", "grew/O"]]
ROWS = "1,Ida,B-PER\n1,left,O\n2,Oslo,B-LOC\n2,grew,O\n"
PLAIN = "sentence,token,tag\n" + ROWS
SAME = {
    "plain": PLAIN,
    "no header": ROWS,
    "a full-width digit": PLAIN.replace("1,Ida", "１,Ida"),
    "titles": "Names,,\nsaved in May,,\n,,\n" + PLAIN,
    "a separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", ", "),
    "empty columns": PLAIN.replace("\n", ",,\n"),
    "empty rows": PLAIN.replace("1,left", ",,\n1,left") + ",,\n\n",
    "all quoted": '"' + PLAIN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "two files joined": "\ufeff" + PLAIN.replace("2,Oslo", "\ufeffsentence,token,tag\n2,Oslo"),
    "empty rows as breaks": "word,tag\nIda,B-PER\nleft,O\n,\nOslo,B-LOC\ngrew,O\n",
    "a document column": "doc,word,tag\na,Ida,B-PER\na,left,O\n,,\na,Oslo,B-LOC\na,grew,O\n",
    "numbers that restart": "doc_id,sent_id,word,tag\n"
    "a,1,Ida,B-PER\na,1,left,O\nb,1,Oslo,B-LOC\nb,1,grew,O\n",
    "a pandas index": ",sentence_id,words,labels\n"
    + "".join(f"{n},{row}\n" for n, row in enumerate(ROWS.split())),
    "a note over two lines": PLAIN.replace("tag\n", "tag,note\n").replace("PER", 'PER,"a\nb"'),
}


@pytest.mark.parametrize("kind", SAME)
def test_read_as_the_plain_sheet(read, kind):
    assert read("a.csv", SAME[kind]) == IDA


@pytest.mark.parametrize("kind", SAME)
def test_gold_is_read_again_beside_the_prediction(run, save, ner_model, kind):
    run("predict", save("a.csv", SAME[kind]), "-m", ner_model, "-o", "out.csv")
    expected = run("eval", "a.csv", "-m", ner_model, "--json")
    assert expected.status == 0
    assert run("score", "out.csv", "--json").out == expected.out


@pytest.mark.parametrize("quote", ['"', '""""'])
def test_a_quote_between_tabs_is_a_token(read, quote):
    text = f"sentence\ttoken\ttag\n1\t{quote}\tO\n1\tIda\tB-PER\n1\t{quote}\tO\n"
    assert read("a.tsv", text) == [['"/O', "Ida/B-PER", '"/O']]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "3,,,O\n", 'a.csv:6: .* Quote a cell that holds ","'),
        (PLAIN + '3,",O\n3,a,O\n3,",O\n', "a.csv:6: bad quoting"),
        (PLAIN + '3,",O\n', "a.csv:6: bad quoting"),
        (PLAIN + "3,a\n", "a.csv:6: column 3 is empty"),
        (PLAIN.replace("1,Ida", ",Ida"), "a.csv:2: the sentence cell is empty"),
        ("Ida B-PER\nleft O\n", "holds tags.*--from conll"),
        ("tokens,ner_tags\n\"['a','b']\",\"[0,0]\"\n", "whole sentences"),
        ("id,text,label\n1,Ida left Oslo today.,x\n", "whole sentences.*--from text"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(TaggerError, match=message):
        read("a.csv", text)


def test_a_row_of_tokens_is_never_taken_for_a_title(read):
    assert read("a.csv", "Ida,B-PER\nword,Loc\nleft,O\n") == [["Ida/B-PER", "word/Loc", "left/O"]]


def test_a_single_column_with_a_header(read):
    assert read("a.csv", "Token\nIda\nleft\n") == [["Ida", "left"]]


def test_a_sentence_that_comes_again_is_refused(run, read, save):
    result = run("convert", save("a.csv", PLAIN + "1,late,O\n"), "--to", "jsonl")
    assert result.status == 1
    assert 'a.csv:6: the sentence "1" of line 2 comes again' in result.err
    assert read("a.csv", PLAIN + ",,\n" + ROWS) == IDA * 2


def test_formulas_are_guarded_and_read_back(run, read, save):
    out = run("convert", save("a.conll", "=1+1 O\n- O\n@a O\n'=b O\n's O\n"), "--to", "csv").out
    cells = [row.split(",")[1] for row in out.split()[1:]]
    assert cells == ["'=1+1", "'-", "'@a", "''=b", "'s"]
    assert read("a.csv", out) == [["=1+1/O", "-/O", "@a/O", "'=b/O", "'s/O"]]


def test_cells_that_came_from_a_sheet_stay(run, save, ner_model):
    text = '\ufeffTitle;;\r\nSentence;Word;Tag\r\n1;=;O\r\n;"the";O\r\n'
    assert run("convert", save("a.csv", text), "--to", "csv").out == text
    out = run("predict", "a.csv", "-m", ner_model).out.split("\r\n")
    assert out[:2] == ["\ufeffTitle;;", "Sentence;Word;Tag;predicted"]
    assert [row.rpartition(";")[0] for row in out[2:]] == ["1;=;O", ';"the";O', ""]
