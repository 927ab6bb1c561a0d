import json

import pytest

from tagger.errors import TaggerError
from tagger.formats import Want

TOKENS = ["Hi", "Ida", "Moen"]
TEXT = "Hi Ida Moen"
TAGS = ["O", "B-PER", "I-PER"]
EXPECTED = [["Hi/O", "Ida/B-PER", "Moen/I-PER"]]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "record",
    [
        {"words": TOKENS, "labels": TAGS},
        {"tokens": TOKENS, "pos_tags": ["UH", "NNP", "NNP"], "ner_tags": TAGS},
        {"tokens": TOKENS, "tags": TAGS, "predicted": ["O", "O", "O"]},
        {"text": TEXT, "label": [[3, 11, "PER"], [3, 11, "PER"]]},
        {"text": TEXT, "label": [[2, 11, "PER"]]},
        {"data": TEXT, "labels": [[3, 11, "PER"]]},
        {"text": TEXT, "label": [], "entities": [[3, 11, "PER"]]},
        {"text": TEXT, "entities": [{"start_offset": 3, "end_offset": 11, "label": "PER"}]},
        {
            "text": TEXT,
            "entities": [{"start": 1, "end": 3, "start_char": 3, "end_char": 11, "label": "PER"}],
        },
        {
            "text": TEXT,
            "tokens": [{"text": token} for token in TOKENS],
            "spans": [{"start": 3, "end": 11, "label": "PER"}],
            "answer": "accept",
        },
    ],
)
def test_the_usual_keys(read, record):
    assert read("a.jsonl", lines(record)) == EXPECTED


def test_class_numbers_need_their_names(read):
    text = lines({"tokens": TOKENS, "ner_tags": [0, 1, 2]})
    assert read("a.jsonl", text, labels=tuple(TAGS)) == EXPECTED
    with pytest.raises(TaggerError, match=r"a\.jsonl:1: .*--labels"):
        read("a.jsonl", text)
    with pytest.raises(TaggerError, match=r'a\.jsonl:1: the class "2" has no name'):
        read("a.jsonl", text, labels=("O", "B-PER"))


def test_a_token_is_split_at_the_edge_of_a_span(run, read):
    text = lines({"text": "😀 Oslofjord", "label": [[2, 6, "LOC"]]})
    assert read("a.jsonl", text) == [["😀/O", "Oslo/B-LOC", "fjord/O"]]
    report = json.loads(run("check", "a.jsonl", "--json").out)
    assert report["files"][0]["spans_inside_tokens"] == 1
    assert [(w["kind"], w["where"]) for w in report["warnings"]] == [
        ("span_inside_token", "a.jsonl:1")
    ]


def test_no_sentence_ends_inside_a_span(read):
    text = lines({"text": "It ended. Then more. So on.", "label": [[3, 14, "X"]]})
    assert [len(sentence) for sentence in read("a.jsonl", text)] == [6, 3]


def test_prodigy_answers(run, save):
    text = lines(
        {"text": "Ida", "spans": [{"start": 0, "end": 3, "label": "PER"}]},
        {"text": "Per", "spans": [], "answer": "reject"},
        {"text": "no"},
    )
    result = run("convert", save("a.jsonl", text), "--to", "conll")
    assert result.out == "Ida\tB-PER\n\nno\tO\n\n"
    assert 'left out 1 record answered "reject"' in result.err


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "label": [[3, 11, "PER"], [7, 11, "ORG"]]}, "overlap"),
        ({"text": TEXT, "label": [[3, 12, "PER"]]}, "does not lie within"),
        ({"text": TEXT, "label": [[2, 3, "PER"]]}, "covers no token"),
        ({"text": TEXT, "label": [[3, "PER"]]}, "is not a span"),
        ({"text": TEXT, "label": [{"start": 4, "end": 7, "label": "X", "text": "Ida"}]}, "UTF-16"),
        ({"text": TEXT}, '"label" is missing'),
        ({"label": []}, "neither"),
        ([1], "not a JSON object"),
    ],
)
def test_bad_spans_are_refused_by_line(read, record, message):
    with pytest.raises(TaggerError, match=f"a.jsonl:2: .*{message}"):
        read("a.jsonl", lines({"text": TEXT, "label": []}, record), Want.GOLD)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"tokens": TOKENS, "labels": TAGS[:2]}, "3 tokens but 2 tags"),
        ({"tokens": TOKENS, "tags": ["O", None, "O"]}, "must be a tag"),
        ({"tokens": ["a", 1], "tags": ["O", "O"]}, "must be a string"),
    ],
)
def test_bad_lists_are_refused_by_line(read, record, message):
    with pytest.raises(TaggerError, match=f"a.jsonl:1: .*{message}"):
        read("a.jsonl", lines(record))


def test_two_tag_keys_need_the_flag(read):
    text = lines({"tokens": TOKENS, "tags_a": TAGS, "tags_b": ["B-X", "O", "O"]})
    with pytest.raises(TaggerError, match=r'"tags_a" or "tags_b"\. Choose with --tag-column'):
        read("a.jsonl", text)
    assert read("a.jsonl", text, tag_column="tags_a") == EXPECTED


def test_predict_keeps_other_keys_as_typed(run, save, ner_model):
    start = '{"id": 1.50, "tokens": ["the"], "tags": ["O"]'
    out = run("predict", save("a.jsonl", start + "}\n"), "-m", ner_model).out
    assert out == start + ', "predicted": ["O"], "entities": []}\n'


def test_convert_keeps_a_prediction_with_its_tokens(run, save, ner_model):
    out = run("predict", save("a.txt", "Ida left Oslo. It rained.\n"), "-m", ner_model).out
    assert json.loads(run("convert", save("b.jsonl", out), "--to", "jsonl").out) == json.loads(out)
    refused = run("convert", "b.jsonl", "--to", "conll")
    assert refused.status == 1 and "--tag-column predicted" in refused.err
    columns = run("convert", "b.jsonl", "--to", "conll", "--tag-column", "predicted").out
    assert columns.split()[1::2] == json.loads(out)["predicted"]
