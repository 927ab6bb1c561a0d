"""`score` and `eval` take the right columns, or stop."""

import json
from pathlib import Path

import pytest

GOLD = "Ida B-PER\nMoen I-PER\nleft O\nOslo B-LOC\n\nAcme B-ORG\ngrew O\n"


@pytest.fixture
def score(run):
    def score(*texts, flags=""):
        for name, text in zip("ab", texts, strict=False):
            Path(name).write_text(text, "utf-8")
        result = run("score", *"ab"[: len(texts)], "--json", *flags.split())
        return result.err if result.status else json.loads(result.out)

    return score


def assert_all_agree(run, model, path, *flags):
    assert run("predict", path, "-m", model, "-o", "out", *flags).status == 0
    expected = run("eval", path, "-m", model, "--json", *flags)
    assert 0 < json.loads(expected.out)["f1"] < 1
    assert run("eval", "out", "-m", model, "--json", *flags).out == expected.out
    assert run("score", "out", "--json", *flags).out == expected.out
    assert run("score", path, "out", "--json", *flags).out == expected.out
    return json.loads(expected.out)


@pytest.mark.parametrize("name", ["conll", "conllu", "jsonl", "csv"])
@pytest.mark.parametrize("scheme", ["iob2", "iob1", "bilou"])
def test_every_format_and_scheme(run, ner_model, sample, name, scheme):
    run("convert", sample / "test.conll", "--to", name, "--scheme", scheme, "-o", "gold")
    plain = json.loads(run("eval", sample / "test.conll", "-m", ner_model, "--json").out)
    assert assert_all_agree(run, ner_model, "gold")["per_label"] == plain["per_label"]


@pytest.mark.parametrize(
    "layout",
    [
        "{tag}\t{token}",
        "{token} {tag} NN",
        "{token} {tag} B-NP",
        "{token} NN B-NP {tag}",
        "{n}\t{token}\t{tag}\t-\t-",
        "{tag} {n} {token} 7",
    ],
)
def test_wherever_the_gold_column_stands(run, ner_model, sample, layout):
    lines = []
    for sentence in (sample / "test.conll").read_text("utf-8").strip().split("\n\n"):
        for n, row in enumerate(sentence.split("\n"), 1):
            token, tag = row.split("\t")
            lines.append(layout.format(n=n, token=token, tag=tag))
        lines.append("")
    Path("gold").write_text("\n".join(lines), "utf-8")
    plain = json.loads(run("eval", sample / "test.conll", "-m", ner_model, "--json").out)
    assert assert_all_agree(run, ner_model, "gold") == plain


@pytest.mark.parametrize("key", ["tags", "ner_tags", "spans"])
def test_class_numbers_and_character_spans(run, ner_model, sample, key):
    names = ["O", *(f"{prefix}-{label}" for label in ("PER", "ORG", "LOC") for prefix in "BI")]
    lines = []
    for line in run("convert", sample / "test.conll", "--to", "jsonl").out.splitlines():
        tokens, tags = json.loads(line).values()
        if key == "spans":
            starts = [len(" ".join([*tokens[:i], ""])) for i in range(len(tokens))]
            found = zip(starts, tokens, tags, strict=True)
            spans = [[at, at + len(token), tag[2:]] for at, token, tag in found if tag != "O"]
            lines.append(json.dumps({"text": " ".join(tokens), key: spans}))
        else:
            lines.append(json.dumps({"tokens": tokens, key: list(map(names.index, tags))}))
    Path("gold").write_text("\n".join(lines))
    assert_all_agree(run, ner_model, "gold", "--labels", ",".join(names))


def test_through_a_pipe(run, shell, ner_model, sample):
    out = run("predict", sample / "test.conll", "-m", ner_model).out
    assert shell("score", stdin=out).out == run("eval", sample / "test.conll", "-m", ner_model).out


def test_unrelated_columns_are_refused(run, score, ner_model):
    chunks = "a B-NP\nb I-NP\nc B-VP\nd B-NP\n\ne B-NP\nf B-VP\n"
    assert "--gold-column" in score(GOLD.replace(" ", " B-NP "))
    assert "--gold-column" in score(GOLD.replace(" ", " NN "))
    assert "--gold-column" in score(GOLD)
    assert "unrelated" in score(GOLD, GOLD.replace("-", "-X"))
    Path("chunks").write_text(chunks)
    assert "unrelated to the model's" in run("eval", "chunks", "-m", ner_model).err


@pytest.mark.parametrize("gold", [GOLD, "Ida PER\nis O\nnot O\n"])
def test_all_outside_scores_zero(run, score, gold):
    rows = gold.split("\n")
    assert score("\n".join(row and row + " O" for row in rows))["f1"] == 0
    assert score(gold, "\n".join(row and row.split()[0] + " O" for row in rows))["f1"] == 0
    assert run("score", "a", "b").err == ""


def test_two_possible_gold_columns_need_the_flag(score):
    text = "a B-X O B-X\nb O B-X O\nc B-X O B-X\n"
    assert "Choose with --gold-column" in score(text)
    assert score(text, flags="--gold-column 2")["f1"] == 1
    assert score(text, flags="--gold-column 2 --predicted-column 3")["f1"] == 0


def test_the_gold_column_is_not_sought_in_the_predicted_file(score):
    assert score(GOLD.replace(" ", " NN B-NP "), GOLD, flags="--gold-column 4")["f1"] == 1


def test_two_files_with_the_same_keys(score):
    text = json.dumps({"tokens": ["a", "b"], "tags_x": ["B", "O"], "tags_y": ["O", "B"]})
    assert score(text, text, flags="--gold-column tags_x")["f1"] == 1
    assert "--predicted-column" in score(text, text)


def test_two_files_of_character_spans(score):
    gold = json.dumps({"text": "Ida met Per", "label": [[0, 3, "PER"], [8, 11, "PER"]]})
    assert (
        score(gold, json.dumps({"text": "Ida met Per", "label": [[0, 3, "PER"]]}))["recall"] == 0.5
    )


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD.replace("left", "met").replace("grew", "x"), 'b:3: found "met" where a:3 has "left"'),
        (GOLD.replace("left O\n", "left O\n\n"), "b:4: found the end of a sentence where a:4"),
        (GOLD.partition("\n\n")[0], "a:6: b ends before this sentence"),
        (GOLD + "\nmore O\n", "b:9: a ends before this sentence"),
    ],
)
def test_two_files_stop_at_the_first_difference(score, predicted, message):
    assert message in score(GOLD, predicted)


def test_strict_drops_what_the_default_repairs(score):
    text = "-DOCSTART- O O\n\na B-X B-X\nb O O\nc B-X I-X\n"
    assert [score(text)[key] for key in ("tokens", "f1")] == [3, 1]
    assert [score(text, flags="--strict")[key] for key in ("precision", "recall")] == [1, 0.5]
