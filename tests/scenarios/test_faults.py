"""Wrong results and lost data that users met."""

import csv
import io
import json
import re
import shutil
import subprocess
import time
from pathlib import Path

GOLD = "Ida\tB-PER\nMoen\tI-PER\nmoved\tO\nto\tO\nBergen\tB-LOC\n\n"
BOTH = [("PER", "Ida Moen"), ("LOC", "Bergen")]


def test_prose_with_a_word_like_a_tag(sh):
    """A sentence that holds "B-cell" is prose, not one row of columns."""
    result = sh.predict(stdin="Acute B-cell lymphoma was found in Bergen .\n")
    assert result.records[0]["tokens"][0] == "Acute", result.out


def test_short_prose_in_capitals(sh):
    """Three short lines that end in capitals are prose, or it asks."""
    result = sh.predict(sh.write("notes.txt", "Visit NYC\nCall IBM\nJoin NATO\n"))
    assert result.refused("--from") or len(result.records) == 3, result.out


def test_a_table_of_texts(sh):
    """A CSV with a text in each row is never answered with a column of O."""
    sh.write(
        "t.csv",
        "id,status,comment\n1,open,Jon Aas moved to Lima in May .\n2,closed,We spoke to Ida Moen\n",
    )
    for flags in ([], ["--token-column", "comment"]):
        result = sh.predict("t.csv", *flags)
        assert result.refused() or "PER" in result.out, result.out


def test_offsets_before_the_word(sh):
    """In rows of tag, start, end and word, the offsets are not the tokens."""
    rows = "B-PER\t0\t3\tIda\nI-PER\t4\t8\tMoen\n"
    rows += "O\t9\t14\tmoved\nO\t15\t17\tto\nB-LOC\t18\t24\tBergen\n\n"
    result = sh("convert", sh.write("a.conll", rows), "--to", "jsonl")
    assert result.gold == BOTH, result.out


def test_webanno_export(sh):
    """A WebAnno TSV 3 file is read rightly or refused by name; its ids are not tokens."""
    head = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Entity|value\n\n\n"
    head += "#Text=Ida Moen left Bergen\n"
    rows = "1-1\t0-3\tIda\tPER[1]\t\n1-2\t4-8\tMoen\tPER[1]\t\n"
    rows += "1-3\t9-13\tleft\t_\t\n1-4\t14-20\tBergen\tLOC\t\n"
    result = sh("convert", sh.write("a.tsv", head + rows), "--to", "jsonl")
    assert result.refused("WebAnno") or result.gold == BOTH, result.out


def test_bracket_tags(sh):
    """Bracket tags, as in OntoNotes, are spans or are refused; they are not plain labels."""
    sh.write("a.conll", "Ida (PER*\nMoen *)\nmoved *\nto *\nBergen (LOC)\n\n" * 3)
    result = sh("convert", "a.conll", "--to", "jsonl", "--scheme", "iob2")
    assert result.gold == BOTH * 3 if result.code == 0 else "bracket" in result.err.lower(), (
        result.err
    )
    assert "(PER*" not in sh("check", "a.conll", "--json").out or result.refused()


def test_unspaced_sentences_as_tokens(sh):
    """Whole Chinese sentences in the token column are not taken for tokens."""
    rows = "".join(
        f"第{n}号货车在桥头撞上护栏，司机没有受伤，车辆可以继续行驶。 -X- _ B-设施\n\n"
        for n in range(30)
    )
    assert sh("check", sh.write("zh.conll", rows)).code == 1


def test_offsets_in_utf16(sh):
    """Offsets that count UTF-16 units, as doccano's do, give the entities that were marked."""
    records = [
        {"text": "😀 Ida Moen left Bergen today", "label": [[3, 11, "PER"], [17, 23, "LOC"]]},
        {"text": "🎉🎉 Ida Moen is in Bergen", "label": [[5, 13, "PER"], [20, 26, "LOC"]]},
    ]
    result = sh("convert", sh.write("a.jsonl", records), "--to", "jsonl")
    assert result.gold == BOTH * 2, result.out


def test_offsets_that_fit_either_count(sh):
    """Where both ways of counting fit the tokens and disagree, it asks."""
    sh.write("a.jsonl", [{"text": "🇳🇴🇳🇴 Ida and Jon left.", "label": [[9, 12, "PER"]]}])
    assert sh("convert", "a.jsonl", "--to", "jsonl").refused("--offsets")
    assert sh("convert", "a.jsonl", "--to", "jsonl", "--offsets", "utf16").gold == [("PER", "Ida")]


def test_every_span_one_short(sh):
    """A file whose spans all end inside a word does not train on "Ida Moe"."""
    sh.write(
        "a.jsonl",
        [
            {"text": f"Ida Moen left Bergen at {n}", "label": [[0, 7, "PER"], [14, 19, "LOC"]]}
            for n in range(40)
        ],
    )
    assert sh("check", "a.jsonl").code == 1
    assert sh.train("run", {"train": "a.jsonl"}).refused("a.jsonl")


def test_gold_edges_do_not_help_eval(sh):
    """eval cuts raw text as predict does, so both give one score."""
    records = [{"text": f"Check PUMP{n}Flow today", "label": [[6, 11, "PART"]]} for n in range(10)]
    records += [
        {"text": f"Check valve at {n} today", "label": [[6, 11, "PART"]]} for n in range(190)
    ]
    sh.write("a.jsonl", records)
    assert sh.train("run", {"train": "a.jsonl", "dev": "a.jsonl"}).code == 0
    bare = sh(
        "predict", "-m", "run", sh.write("b.jsonl", [{"text": r["text"]} for r in records])
    ).records
    found = [(e["start_char"], e["end_char"]) for record in bare for e in record["entities"]]
    f1 = 2 * found.count((6, 11)) / (len(found) + len(records))
    assert abs(json.loads(sh("eval", "a.jsonl", "-m", "run", "--json").out)["f1"] - f1) < 1e-6


def test_another_span_key_late_in_the_file(sh):
    """Two exports were joined. The later one's entities do not turn into O."""
    first = [{"text": "Ida Moen left", "spans": [{"start": 0, "end": 8, "label": "PER"}]}] * 4000
    result = sh(
        "convert",
        sh.write("a.jsonl", [*first, {"text": "in Bergen", "label": [[3, 9, "LOC"]]}]),
        "--to",
        "jsonl",
    )
    assert result.refused("a.jsonl:4001") or result.gold[-1] == ("LOC", "Bergen"), result.out[-150:]


def test_documents_that_each_start_at_sentence_one(sh):
    """Three reviews of one sentence each are three sentences, whatever the id column is called."""
    rows = "".join(f"{n},1,Ida,B-PER\n{n},1,left,O\n" for n in (71, 72, 73))
    result = sh(
        "convert", sh.write("a.csv", "review_id,sentence,token,tag\n" + rows), "--to", "jsonl"
    )
    assert result.refused() or len(result.records) == 3, result.out


def test_a_rejected_span(sh):
    """A span that Prodigy marks as rejected is not gold."""
    spans = [
        {"start": 0, "end": 8, "label": "PER", "answer": "accept"},
        {"start": 9, "end": 13, "label": "LOC", "answer": "reject"},
    ]
    result = sh(
        "convert",
        sh.write("a.jsonl", [{"text": "Ida Moen left", "spans": spans, "answer": "accept"}]),
        "--to",
        "jsonl",
    )
    assert result.gold == [("PER", "Ida Moen")], result.out


def test_a_json_array_on_standard_input(sh):
    """Indented JSON is not tagged as prose."""
    result = sh.predict(stdin=json.dumps([{"text": "Ida Moen moved to Bergen in May ."}], indent=2))
    assert result.refused() or (
        '"Ida Moen"' in result.out and '"tokens": ["["]' not in result.out
    ), result.out


def test_an_unrelated_item_in_misc(sh):
    """Translit=O in MISC is not the place for entity tags."""
    rows = "1\tO\t_\t_\t_\t_\t_\t_\t_\tTranslit=O\n2\tBergen\t_\t_\t_\t_\t_\t_\t_\tChecked\n\n"
    result = sh.predict(sh.write("a.conllu", rows))
    assert result.out.count("NER=") == 2 and "GoldTranslit" not in result.out, result.out


def test_conllu_plus_keeps_its_header_true(sh):
    """The first line of CoNLL-U Plus names every column, also after predict."""
    sh.write("a.conllup", "# global.columns = ID FORM NE\n1\tIda\tB-PER\n2\tMoen\tI-PER\n\n")
    head, *rows = sh.predict("a.conllup").out.strip().split("\n")
    assert {len(row.split("\t")) for row in rows if row[0] != "#"} == {len(head.split()) - 3}, head


def test_conllu_from_raw_text_keeps_the_text(sh):
    """CoNLL-U made from raw text has `# text` and SpaceAfter=No."""
    out = sh.predict("--to", "conllu", stdin="Ida Moen moved to Bergen, in May.\n").out
    assert (
        "# text = Ida Moen moved to Bergen, in May.\n" in out and out.count("SpaceAfter=No") >= 2
    ), out


def test_two_gold_columns(sh):
    """With an outer and an inner column, `predict | score` gives eval's figure or asks."""
    found = (
        "Norvik\tB-ORG\tB-LOC\nSteel\tI-ORG\tO\nhired\tO\tO\nPer\tB-PER\tB-PER\nLund\tI-PER\tO\n\n"
    )
    missed = "We\tO\tO\nspoke\tO\tO\nabout\tB-ORG\tO\nthe\tI-ORG\tB-ORG\nrefund\tI-ORG\tO\n\n"
    sh.write("a.tsv", (found + missed * 3) * 10)
    right = json.loads(sh("eval", "a.tsv", "-m", sh.model, "--gold-column", "2", "--json").out)[
        "f1"
    ]
    result = sh("score", "--json", stdin=sh.predict("a.tsv").out)
    assert result.refused("--gold-column") or json.loads(result.out)["f1"] == right, result.err


def test_a_score_names_its_rule(sh):
    """The JSON of a score says whether it is strict."""
    sh.write("a.conll", "a B-X I-X\nb I-X I-X\n")
    assert [
        json.loads(sh("score", "a.conll", "--json", *f).out)["strict"] for f in ([], ["--strict"])
    ] == [False, True]


def test_in_place_without_the_tags(sh):
    """Writing over the input is refused where the output would hold less."""
    for to in ("text", "tokens"):
        assert sh("convert", sh.write("a.conll", GOLD), "--to", to, "-o", "a.conll").refused()
        assert sh.read("a.conll") == GOLD
    result = sh.predict(
        sh.write("b.conll", "Ida NNP B-PER\nleft VBD O\n\n"), "--to", "jsonl", "-o", "b.conll"
    )
    assert "NNP" in sh.read("b.conll"), result.err


def test_export_over_a_corpus(sh):
    """export does not overwrite a file that it did not make."""
    assert sh("export", sh.write("a.conll", GOLD), "-m", sh.model).refused()
    assert sh.read("a.conll") == GOLD


def test_output_into_the_model(sh):
    """-o does not overwrite a file of the model."""
    shutil.copytree(sh.model, sh.folder / "m")
    assert sh("predict", "-m", "m", sh.write("a.conll", GOLD), "-o", "m/model.json").refused()


def test_convert_keeps_the_text(sh):
    """Converting a record of two sentences does not lose its text."""
    sh.write(
        "a.jsonl", [{"text": "Ida left Bergen.  She lives in Lima.", "label": [[0, 3, "PER"]]}]
    )
    out = sh("convert", "a.jsonl", "--to", "jsonl").out
    assert "Ida left Bergen." in out and "She lives in Lima." in out, out


def test_several_tables_in_one_output(sh):
    """Two CSV files give one valid table, or a refusal."""
    sh.write("a.csv", "Word,Tag\nIda,B-PER\nleft,O\n")
    result = sh.predict("a.csv", sh.write("b.csv", "Tag,Word\nB-LOC,Bergen\nO,won\n"))
    words = [row["Word"] for row in csv.DictReader(io.StringIO(result.out)) if row["Word"]]
    assert result.refused() or words == ["Ida", "left", "Bergen", "won"], result.out


def test_the_suffix_chooses_the_output(sh):
    """-o out.jsonl writes JSON Lines."""
    sh.predict(sh.write("a.conll", GOLD), "-o", "out.jsonl")
    assert json.loads(sh.read("out.jsonl"))["tokens"][0] == "Ida"


def test_the_users_keys_stay(sh):
    """--least-certain does not overwrite keys of the input."""
    sh.write("a.jsonl", [{"text": "Ida Moen left", "where": "kitchen", "probability": "high"}])
    out = sh.predict("a.jsonl", "--least-certain", "1").out
    assert "kitchen" in out and '"high"' in out, out


def test_appending_through_dev_stdout(sh):
    """-o /dev/stdout >> log appends."""
    sh.write("a.conll", GOLD)
    with (sh.folder / sh.write("log", "earlier\n")).open("a") as log:
        subprocess.run(
            [sh.tagger, "convert", "a.conll", "--to", "jsonl", "-o", "/dev/stdout"],
            cwd=sh.folder,
            stdout=log,
            check=False,
        )
    assert sh.read("log").startswith("earlier\n{"), sh.read("log")


def test_a_private_file_stays_private(sh):
    """While a private file is rewritten, its draft is private too."""
    (sh.folder / sh.write("p.conll", GOLD)).chmod(0o600)
    command = [sh.tagger, "predict", "-m", sh.model, "-o", "p.conll"]
    with subprocess.Popen(command, cwd=sh.folder, stdin=subprocess.PIPE, umask=0o022) as child:
        child.stdin.write(GOLD.encode() * 20)
        child.stdin.flush()
        while len(list(sh.folder.iterdir())) < 2 and child.poll() is None:
            time.sleep(0.05)
        modes = {oct(file.stat().st_mode & 0o077) for file in sh.folder.iterdir()}
    assert child.returncode == 0 and modes == {"0o0"}, modes


def test_a_copied_run_leaves_the_original_alone(sh):
    """Training from a copied run's config does not replace the run that it was copied from."""
    assert sh.train("first", {"train": sh.write("t.conll", sh.corpus())}).code == 0
    shutil.copytree(sh.folder / "first", sh.folder / "copy")
    before = (sh.folder / "first/weights.safetensors").read_bytes()
    sh("train", "copy/config.yaml", "--set", "train.l2=9", "--force")
    assert (sh.folder / "first/weights.safetensors").read_bytes() == before


def test_a_model_does_not_list_full_names(sh):
    """A model folder holds no list of the people in its data, and a report no absolute path."""
    assert (
        sh.train("run", {"train": sh.write("t.conll", sh.corpus())}, model={"type": "hmm"}).code
        == 0
    )
    for file in filter(Path.is_file, (sh.folder / "run").iterdir()):
        assert not re.search(rb'"Ida(?: |\\t)Moen"|\["Ida", ?"Moen"\]', file.read_bytes()), (
            file.name
        )
    assert sh("eval", "-m", "run", "--html", "report.html").code == 0
    assert str(sh.folder) not in sh.read("report.html")


def test_old_and_new_labels_together(sh):
    """Two training files may have different labels, as the advice on fine-tuning assumes."""
    new = sh.write(
        "new.conll", "A\tO\nlynx\tB-ANIMAL\nran\tO\n\nThe\tO\nheron\tB-ANIMAL\nflew\tO\n\n" * 10
    )
    data = {"train": [new, sh.write("old.conll", sh.corpus())]}
    result = sh.train("run", data, train={"init_from": str(sh.model)})
    assert result.code == 0, result.err[-150:]


def test_a_damaged_kernel_cache(sh):
    """An empty or cut file in the cache of compiled kernels is compiled again."""
    command = [
        "env",
        f"NUMBA_CACHE_DIR={sh.folder}/cache",
        sh.tagger,
        "predict",
        "-m",
        sh.model,
        sh.write("a.conll", GOLD),
    ]
    subprocess.run(command, cwd=sh.folder, capture_output=True, check=False)
    for number, file in enumerate(sorted((sh.folder / "cache").rglob("*.nb?"))):
        file.write_bytes(file.read_bytes()[: 40 * (number % 2)])
    done = subprocess.run(command, cwd=sh.folder, capture_output=True, check=False)
    assert done.returncode == 0 and b"B-PER\tB-PER" in done.stdout, done.stderr[-100:]
