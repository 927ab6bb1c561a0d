"""Character offsets: how they count, when they are shifted, and how they are scored."""

import json
import random
from pathlib import Path
from unicodedata import normalize

import pytest

from tagger.errors import TaggerError

TEXT = "So Ida Moen\nleft Bergen, and\nwent to Lima today"
NAMES = {"Ida Moen": "PER", "Bergen": "LOC", "Lima": "LOC"}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def marked(text, length=len, start=0, end=0):
    """`length` measures the text up to each edge; `start` and `end` are added."""
    places = [(text.index(name), name) for name in NAMES if name in text]
    spans = [
        [length(text[:at]) + start, length(text[: at + len(name)]) + end, NAMES[name]]
        for at, name in places
    ]
    return {"text": text, "label": spans}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def entities(sentences):
    return [pair.rpartition("/")[0] for pairs in sentences for pair in pairs if pair[-2:] != "/O"]


@pytest.mark.parametrize("length", [len, units])
def test_any_mix_of_emoji_gives_the_marked_words(read, length):
    draw = random.Random(0)
    texts = [
        " ".join(f"{'🎉' * draw.randrange(3)} {word}" for word in ("Bergen", "and", "Lima", "too"))
        for _ in range(50)
    ]
    text = lines(*(marked(text, length) for text in texts))
    assert entities(read("a.jsonl", text)) == ["Bergen", "Lima"] * 50


def test_late_evidence_decides_for_the_whole_file(read, shell):
    either = {"text": "🇳🇴🇳🇴 Ida and Jon left.", "label": [[9, 12, "PER"]]}
    text = lines(either, *[{"text": "It rains", "label": []}] * 9000, marked("😀 Lima too", units))
    assert entities(read("a.jsonl", text)) == ["Ida", "Lima"]
    assert "Ida\tB-PER" in shell("convert", "--to", "conll", stdin=text).out


def test_two_ways_of_counting_in_one_file(read):
    text = lines(marked("😀 Lima too"), marked("😀 Lima too", units))
    with pytest.raises(TaggerError, match=r"a\.jsonl:2: .*UTF-16 units, and earlier ones char"):
        read("a.jsonl", text)


def test_a_spans_own_text_decides_in_an_unspaced_script(read):
    span = {"start": 3, "end": 5, "label": "LOC"}
    with pytest.raises(TaggerError, match="--offsets"):
        read("a.jsonl", lines({"text": "😀在北京工作", "spans": [span]}))
    stated = lines({"text": "😀在北京工作", "spans": [span | {"text": "北京"}]})
    assert entities(read("a.jsonl", stated)) == ["北", "京"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (marked(TEXT, end=-1), "one character short"),
        (marked(TEXT, end=1), "one character late"),
        (marked(TEXT, start=1, end=1), "from 1, not from 0"),
        (marked(TEXT, start=2, end=2), "start inside a word"),
        (marked(TEXT, start=1), "from 1, and include the end"),
        (marked(TEXT) | {"text": TEXT.replace("\n", "\r\n")}, "now has CRLF"),
        (marked(TEXT.replace("\n", "\r\n")) | {"text": TEXT}, "now has LF"),
        (marked("Så é " + TEXT) | {"text": normalize("NFD", "Så é " + TEXT)}, "decomposed"),
        (marked("Så på " + TEXT, lambda text: len(text.encode())), "bytes"),
        ({"text": "Yesterday Ida left Bergen", "label": [[1, 2, "PER"], [3, 4, "LOC"]]}, "words"),
    ],
)
def test_shifted_spans_are_refused_by_cause(read, record, cause):
    with pytest.raises(TaggerError, match=rf"a\.jsonl:1: the spans .*{cause}.*--offsets"):
        read("a.jsonl", lines(record, record))
    assert read("a.jsonl", lines(record), offsets="characters")


def test_a_shifted_export_after_a_sound_one(read):
    with pytest.raises(TaggerError, match=r"a\.jsonl:30\d: .*one character short"):
        read("a.jsonl", lines(*[marked(TEXT)] * 300, *[marked(TEXT, end=-1)] * 10))


def test_a_few_slips_and_stray_spaces_are_no_shift(read):
    slip = {"text": "Idas dog", "label": [[0, 3, "PER"]]}
    assert entities(read("a.jsonl", lines(marked(TEXT), slip, slip)))[-1] == "Ida"
    spaced = {"text": "Ida left", "label": [[0, 4, "PER"]]}
    assert entities(read("a.jsonl", lines(*[spaced] * 30))) == ["Ida"] * 30


def test_korean_particles_train_and_are_counted(run, save):
    record = {"text": "민수가 서울에 갔다", "label": [[0, 2, "PER"], [4, 6, "LOC"]]}
    report = json.loads(run("check", save("a.jsonl", lines(*[record] * 30)), "--json").out)
    assert report["files"][0]["spans_inside_tokens"] == 60 and not report["errors"]
    assert run("train", save("c.yaml", "data: {train: a.jsonl}\nmodel: {type: hmm}")).status == 0


@pytest.mark.parametrize(
    ("view", "answers", "tags"),
    [
        ("ner", [None, None], "B-PER ? B-LOC"),
        (None, ["accept", "reject"], "B-PER ? ?"),
        ("ner_manual", ["accept", "reject"], "B-PER O ?"),
        ("ner_manual", [None, None], "B-PER O B-LOC"),
    ],
)
def test_prodigys_answers_on_spans(run, save, view, answers, tags):
    spans = [{"start": 0, "end": 3, "label": "PER"}, {"start": 9, "end": 13, "label": "LOC"}]
    spans = [span | {"answer": answer} for span, answer in zip(spans, answers, strict=True)]
    save("a.jsonl", lines({"text": "Ida left Oslo", "spans": spans, "_view_id": view}))
    assert (
        run("convert", "a.jsonl", "--to", "conll", "--scheme", "iob2").out.split()[1::2]
        == tags.split()
    )


@pytest.mark.parametrize(
    "record",
    [
        marked(TEXT, end=-1),
        {"text": "😀我去北京了", "label": [[4, 6, "LOC"]]},
        {"text": TEXT, "label": [[3, 11, "PER"], [7, 11, "ORG"]]},
    ],
)
def test_predict_passes_on_faulty_gold_and_score_refuses_it(run, save, ner_model, record):
    assert (
        run("predict", save("a.jsonl", lines(record)), "-m", ner_model, "-o", "b.jsonl").status == 0
    )
    answer = json.loads(Path("b.jsonl").read_text("utf-8"))
    assert "tags" not in answer and answer["label"] == record["label"]
    assert (
        run("score", "b.jsonl").err.replace("b.jsonl", "a.jsonl")
        == run("eval", "a.jsonl", "-m", ner_model).err
    )


def test_binary_annotations_alone_are_not_scored_as_zero(run, save, ner_model):
    record = {"text": "Ida left", "spans": [[0, 3, "PER"]], "_view_id": "ner"}
    result = run("eval", save("a.jsonl", lines(record)), "-m", ner_model)
    assert result.status == 1 and "none can be scored" in result.err


def test_every_way_of_scoring_counts_character_offsets(run, ner_model, sample):
    """The oracle compares sets of offsets. Some gold spans cut tokens, and some join sentences."""
    draw = random.Random(1)
    sentences = run("convert", sample / "test.conll", "--to", "text").out.splitlines()
    Path("bare.jsonl").write_text(
        lines(*({"text": " ".join(sentences[n : n + 3])} for n in range(40)))
    )
    answers = list(map(json.loads, run("predict", "bare.jsonl", "-m", ner_model).out.splitlines()))
    found, wanted, records = set(), set(), []
    for n, answer in enumerate(answers):
        text, spans = answer["text"], []
        for entity in answer["entities"]:
            start, end = entity["start_char"], entity["end_char"]
            found.add((n, start, end, entity["label"]))
            end = min(len(text), draw.choice([end, end, end, end - 2, end + 6]))
            end = start + len(text[start:end].rstrip())
            if end > start and (not spans or spans[-1][1] <= start):
                spans.append([start, end, entity["label"]])
        wanted |= {(n, *span) for span in spans}
        records.append({"text": text, "label": spans})
    Path("gold.jsonl").write_text(lines(*records))
    expected = 2 * len(found & wanted) / (len(found) + len(wanted))
    assert 0.3 < expected < 0.8
    for source, name in (
        ("gold", "a.jsonl"),
        ("gold", "a.conll"),
        ("bare", "b.jsonl"),
        ("bare", "b.conll"),
    ):
        assert run("predict", f"{source}.jsonl", "-m", ner_model, "-o", name).status == 0
    for command in (
        ("eval", "gold.jsonl", "-m", ner_model, "--confidence", "--errors"),
        ("eval", "a.jsonl", "-m", ner_model),
        ("score", "a.jsonl"),
        ("score", "a.conll"),
        *(("score", "gold.jsonl", name) for name in ("a.jsonl", "a.conll", "b.jsonl", "b.conll")),
    ):
        result = run(*command, "--json")
        assert json.loads(result.out or "{}").get("f1") == pytest.approx(expected), (
            command,
            result.err,
        )
