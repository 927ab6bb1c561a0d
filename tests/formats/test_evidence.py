"""A reading needs evidence. Where two fit, the command asks; what it cannot read, it names."""

import io
import json
import re
import shutil
import subprocess
import textwrap
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.formats import Landmark, Request, Want, open_corpus, read_labelled
from tagger.formats.detect import Sample, detect, shows_format

IDA = [["Ida/B-PER", "Moen/I-PER", "left/O"], ["Oslo/B-LOC", "grew/O"]]
ROWS = [[("Ida", "B-PER"), ("Moen", "I-PER"), ("left", "O")], [("Oslo", "B-LOC"), ("grew", "O")]]
NER = Landmark(("LOC", "PER"), True)
TAG_LIKE = "O I B B-PER I-PER B-cell I-95 NN NNP VERB . 1 2 _ token tag word, -X- # a=b the Ida"
PROSE = (
    "Late in the evening the prize went to Mira Holt of Norvik Steel, who has lived for many years "
    "in New York with her family and three dogs. She thanked the jury and left before the dinner "
    "was served, since the last train to the coast would not wait for anyone at all."
)


def format_of_a_pipe(line):
    request = Request(Want.TOKENS, landmark=NER, is_streaming=True)
    return detect(Sample("<stdin>", "", [line]), request).format


@given(st.lists(st.sampled_from(TAG_LIKE.split()), min_size=2, max_size=8))
def test_one_line_is_prose_whatever_its_words(words):
    line = " ".join(words)
    assert format_of_a_pipe(line) == "text"


def test_no_line_of_running_text_is_read_as_columns(corpora):
    lines = []
    for path in (corpora / "ud-english-ewt").glob("*.conllu"):
        lines += re.findall("(?m)^# text = (.*)$", path.read_text("utf-8"))
    for path in (corpora / "ncbi-disease").glob("*.iob.tsv"):
        _, sentences = read_labelled(str(path), Request(Want.GOLD))
        lines += [" ".join(sentence.tokens) for sentence in sentences]
    assert len(lines) > 23_000
    assert [line for line in lines if format_of_a_pipe(line) != "text"] == []


@pytest.mark.parametrize(
    "line", ["Ida ida NNP B-PER", "token tag", "Sentence #,Word,Tag", "Ida\tnoun", "Ida", "[", "{"]
)
def test_a_live_pipe_waits_after_a_line_that_could_open_a_table(line):
    assert not shows_format(Sample("<stdin>", "", [line]), Request(Want.TOKENS))


@pytest.mark.parametrize(
    "row",
    [
        "{tag}\t{start}\t{end}\t{word}",
        "{start}-{end}\t{word}\t{tag}",
        "{sentence}-{n}\t{start}-{end}\t{word}\t{tag}",
        "s{sentence}_t{n} {word} {tag}",
        "doc7 0 {n} {word} {tag}",
        "{n}{start}{sentence}abcdef12\t{word}\t{tag}",
        "{word}\t{lower}\t{tag}\t0.{start}",
        "NN\t{word}\t{tag}",
    ],
)
def test_the_tokens_are_the_column_that_looks_like_words(read, row):
    lines, start = [], 0
    for sentence, pairs in enumerate(ROWS, 1):
        for n, (word, tag) in enumerate(pairs, 1):
            end = start + len(word)
            fields = {"sentence": sentence, "n": n, "start": start, "end": end}
            lines.append(row.format(word=word, lower=word.lower(), tag=tag, **fields))
            start = end + 1
        lines.append("")
    assert read("a.conll", "\n".join(lines)) == IDA


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("3\n1\n6\n6\n", ["3", "1", "6", "6"]),
        ("1 fair\n6 loaded\n6 loaded\n2 fair\n3 fair\n6 fair\n", ["1/fair", "6/loaded"]),
        ("see\tO\nthe King of all the Belgians\tB-PER\nnow\tO\n", ["see/O"]),
        ("A\tA+\nC\tC-\nA\tA-\nC\tC+\n" * 9, ["A/A+"]),
        ("Hà Nội\tB-LOC\nphát triển\tO\nkinh tế\tO\n.\tO\n", ["Hà Nội/B-LOC"]),
        ("Hà Nội\tB-LOC\nrất\tO\nđẹp\tO\n", ["Hà Nội/B-LOC"]),
    ],
)
def test_dice_and_odd_tokens_are_tokens(read, text, first):
    assert read("a.conll", text)[0][: len(first)] == first


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,name\n1,Ida Moen\n2,Jon Aas\n3,Oslo\n"),
        ("a.csv", "id,sentence,label\n1,Ida left Oslo today,pos\n2,It rained all day,neg\n"),
        ("a.csv", "id,status,comment\n" + "7,open,Jon Aas moved to Lima\n" * 30),
        ("a.csv", "token,tag\n" + "".join(f"It rained on day {n},O\n" for n in range(5))),
        ("a.csv", "id,text\n1,我爱北京\n2,他去了上海\n"),
        ("a.tsv", "1\tวันนี้อากาศดีมากเราไปเที่ยวทะเลกัน\n2\tเขาทำงานที่กรุงเทพมหานคร\n"),
        ("a.jsonl", '{"text": ["Ida left Oslo today.", "It rained all day."]}\n'),
    ],
)
def test_texts_are_not_tokens(read, name, text):
    with pytest.raises(TaggerError, match=r"holds (texts|whole sentences)"):
        read(name, text, Want.TOKENS)


@pytest.mark.parametrize(
    ("name", "text", "flag"),
    [
        ("a.txt", "Acute B-cell\nChronic B-cell\n", "--from"),
        ("a.txt", "Size S\nSize M\nSize L\n", "--from"),
        ("a.conll", "Acute B-cell lymphoma was found\n", "--from"),
        ("a.txt", textwrap.fill(PROSE, 60) + "\n", "--from text"),
        ("a.conll", "H\tfair\nT\tfair\nH\tbiased\nH\tbiased\nT\tfair\n", "--token-column"),
        ("a.csv", "name,city\nIda,Bergen\nJon,Lima\n", "--token-column"),
        ("a.conll", "Norvik B-ORG B-LOC\nin O O\nOslo B-LOC O\n", "--tag-column"),
        ("a.conll", "Ida B-PER O\nleft O O\n", "--tag-column"),
        ("a.conll", "Ida PROPN NNP\nleft VERB VBD\n", "--tag-column"),
        ("a.csv", "token,ner,ner2\nOslo,B-LOC,O\nFC,O,B-LOC\n", "--tag-column"),
        ("a.conllu", "1\tIda\t_\t_\tNNP\t_\t_\t_\t_\tNE=B-PER\n", "--tag-column"),
        ("a.jsonl", '{"text": "Ida", "a": [[0, 3, "X"]], "b": [[0, 3, "Y"]]}\n', "--tag-column"),
        ("a.jsonl", '{"data": "2020", "content": "Ida left"}\n', "--token-column"),
    ],
)
def test_where_two_readings_fit_it_asks(read, name, text, flag):
    with pytest.raises(TaggerError, match=flag):
        read(name, text)


def test_a_question_mark_on_a_word_is_asked_about(run, save):
    save("a.conll", "Ida NNP\nleft ?\nOslo NNP\n? ?\n")
    assert "--unknown-tag" in run("check", "a.conll").out
    assert run("check", "a.conll", "--unknown-tag", "?").status == 0
    assert run("check", "a.conll", "--from-scheme", "none").status == 0
    assert run("check", save("b.conll", "Ida NNP\nleft VBD\n? ?\n")).status == 0


def test_lemmas_are_not_tags(read):
    assert read("a.conll", "Dogs\tdog\nbarked\tbark\n") == [["Dogs", "barked"]]


def test_a_model_knows_its_own_of_two_gold_columns(save):
    save("a.tsv", "Oslo\tB-LOC\tO\nof\tI-LOC\tO\nNorway\tI-LOC\tB-LOC\n")
    for column in (2, 3):
        request = Request(Want.GOLD, landmark=Landmark(("LOC",), True, column))
        assert open_corpus("a.tsv", request).layout.tags == column - 1
    with pytest.raises(TaggerError, match="column 2 or column 3"):
        open_corpus("a.tsv", Request(Want.GOLD, landmark=NER))
    assert open_corpus("a.tsv", Request(Want.TOKENS, landmark=NER)).layout.tags is None


@pytest.mark.parametrize("tag", ["(PER*", "(LOC)", "PER[1]", "1:VID", "B-ORG|B-LOC"])
@pytest.mark.parametrize("plain_rows", [0, 20_000])
def test_other_span_notations_are_not_plain_labels(read, tag, plain_rows):
    text = "dogs\tNOUN\n\n" * plain_rows + f"Ida\t{tag}\n"
    with pytest.raises(TaggerError, match=f"a.conll:{2 * plain_rows + 1}: .*does not read"):
        read("a.conll", text)
    assert read("a.conll", text, scheme="none")[-1] == [f"Ida/{tag}"]


@pytest.mark.parametrize("tag", ["(", "$(", "-LRB-", "S[dcl]", "N(soort,ev)", "Number[psor]=Sing"])
def test_labels_that_only_resemble_them(read, tag):
    assert read("a.conll", f"token\ttag\nIda\t{tag}\n") == [[f"Ida/{tag}"]]


TOKENS = '{"tokens": ["Ida"], "tags": ["B-PER"]}\n'
WORD = "1\tIda\t_\tPROPN\t_\t_\t_\t_\t_\tGoldUPOS=PROPN\n\n"


@pytest.mark.parametrize(
    ("name", "usual", "late", "want"),
    [
        ("a.jsonl", TOKENS, '{"tokens": ["Oslo"], "ner_tags": ["B-LOC"]}\n', Want.GOLD_IF_ANY),
        (
            "a.jsonl",
            '{"text": "It rains"}\n',
            '{"text": "Oslo", "ents": [[0, 4, "LOC"]]}\n',
            Want.GOLD_IF_ANY,
        ),
        ("a.conll", "Ida\tB-PER\nleft\tO\n\n", "B-LOC\tOslo\nO\tgrew\n", Want.TOKENS),
        ("a.csv", "Ida,B-PER\nleft,O\n,\n", "B-LOC,Oslo\nO,grew\n", Want.TOKENS),
        ("a.conllu", "# predicted = upos\n" + WORD, WORD, Want.BOTH),
    ],
)
def test_a_late_record_is_held_to_the_layout(read, name, usual, late, want):
    start = usual * (2**18 // len(usual))
    with pytest.raises(TaggerError, match=f"{name}:{start.count(chr(10)) + 1}: "):
        read(name, start + late, want)


def test_gold_that_starts_late_in_conllu_is_read(read):
    assert read("a.conllu", WORD.replace("\tPROPN", "\t_") * 9000 + WORD)[-1] == ["Ida/PROPN"]


@pytest.mark.parametrize("header", ["ticket,sentence,token,tag\n", ""])
def test_a_document_column_under_any_name(read, header):
    keys = ["7,1", "8,1", "8,2", "9,1"]
    rows = "".join(f"{key},Ida,B-PER\n{key},left,O\n" for key in keys)
    assert read("a.csv", header + rows) == [["Ida/B-PER", "left/O"]] * 4


def zipped(member):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(member, "<xml/>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (zipped("xl/workbook.xml"), "XLSX"),
        (zipped("word/document.xml"), "DOCX"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF"),
        (b"PAR1\x15\x04\x15\xc0\xff", "Parquet"),
        ("T1\tPER 0 3\tIda\n", "brat"),
        ('<?xml version="1.0"?>\n<doc>Ida left</doc>\n', "XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_known_format_is_refused_by_name_without_its_suffix(read, content, name):
    with pytest.raises(TaggerError, match=f"does not read .*{name}"):
        read("data", content)


SPANS = {"entities": [[0, 8, "PER"]]}
VALUE = {"start": 0, "end": 8, "text": "Ida Moen", "labels": ["PER"]}
TASK = {"data": {"text": "Ida Moen left"}, "annotations": [{"result": [{"value": VALUE}]}]}
CANCELLED = {"data": {"text": "No"}, "annotations": [{"was_cancelled": True, "result": []}]}
UNTAGGED = [["Ida", "Moen", "left"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps([{"text": "Ida Moen left", **SPANS}], indent=2), IDA[:1]),
        (json.dumps({"text": "Ida Moen left", **SPANS}, indent=2), IDA[:1]),
        (json.dumps([["Ida Moen left", SPANS]], indent=2), IDA[:1]),
        (json.dumps(["Ida Moen left", SPANS]), IDA[:1]),
        (json.dumps([TASK, CANCELLED, TASK | {"annotations": []}]), IDA[:1]),
        (json.dumps([{"text": "Ida Moen left", "ner": [VALUE]}]), IDA[:1]),
        (json.dumps(["Ida Moen left"]), UNTAGGED),
        (json.dumps([TASK | {"annotations": []}]), UNTAGGED),
        (json.dumps(UNTAGGED), UNTAGGED),
        ("Ida/B-PER Moen/I-PER left/O\nOslo/B-LOC grew/O\n", IDA),
    ],
)
def test_the_advice_works(read, text, expected):
    assert read("advised", as_advised(read, text)) == expected


def test_unwrapping_as_advised(read):
    paragraph = textwrap.fill(PROSE, 72).replace("\n", "\r\n")
    assert as_advised(read, f"{paragraph}\r\n\r\n{paragraph}\r\n").split("\r\n")[::2] == [PROSE] * 2


def as_advised(read, text):
    with pytest.raises(TaggerError) as refusal:
        read("data", text)
    advice = re.search(r"with: ((\w+) [^']*'.*')", str(refusal.value))
    if not shutil.which(advice[2]):
        pytest.skip(f"needs {advice[2]}")
    data = Path("data").read_bytes()
    done = subprocess.run(advice[1], shell=True, input=data, capture_output=True, check=True)
    return done.stdout.decode()


@pytest.mark.parametrize(
    "text",
    [
        "Ada Moen joined the UN (UNICEF) today.\nJon Aas came to Bergen on Monday.\n",
        "Ada left Oslo[1] today.\nJon came home again.\n",
        "Ada Moen (PhD)\nJon Aas (MD)\nIda Berg (CEO)\n",
        "Acute B-ALL\nRelapsed B-ALL\n",
        "Vitamin B\nPlan B\nType O\n",
        "Gary IN\nAnnapolis MD\n",
        "我爱北京\n你好\n下雨了\n",
    ],
)
def test_short_prose_is_prose_or_a_question(text):
    try:
        found = detect(
            Sample("a", "", text.splitlines()), Request(Want.TOKENS, landmark=NER)
        ).format
    except TaggerError as error:
        found = "text" if "--from text" in str(error) else str(error)
    assert found == "text"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("word,tag,tweet_id", "{word},{tag},{n}"),
        ("split,utt,word,tag", "train,u{n},{word},{tag}"),
        ("sent,lemma,surface,ner", "{n},{lemma},{word},{tag}"),
    ],
)
def test_other_tables_of_tokens(read, header, row):
    rows = [
        row.format(word=word, lemma=word.lower(), tag=tag, n=n)
        for n, pairs in enumerate(ROWS, 1)
        for word, tag in pairs
    ]
    assert read("a.csv", "\n".join([header, *rows])) == IDA


@pytest.mark.parametrize(
    "other", [{"hashtags": ["news"]}, {"segments": [{"start": 0, "end": 95, "type": "speech"}]}]
)
def test_other_lists_in_a_record_are_not_gold(read, other):
    record = {"text": "Oslo grew", "tokens": ["Oslo", "grew"], **other}
    assert read("a.jsonl", json.dumps(record | {"ner": ["B-LOC", "O"]})) == IDA[1:]
    assert read("a.jsonl", json.dumps({"text": "Oslo grew", **other})) == [["Oslo", "grew"]]


def test_tags_and_spans_that_disagree(read):
    record = {"text": "Oslo grew", "tokens": ["Oslo", "grew"], "tags": ["O", "O"]}
    text = json.dumps(record | {"label": [[0, 4, "LOC"]]})
    with pytest.raises(TaggerError, match=r'a\.jsonl:1: "tags" and "label" .*--tag-column'):
        read("a.jsonl", text)
    assert read("a.jsonl", text, tag_column="label") == IDA[1:]
