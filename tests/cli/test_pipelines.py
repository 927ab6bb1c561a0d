"""The installed command among other processes."""

import contextlib
import gzip
import json
import os
import pty
import signal
import subprocess
import sys
import threading
from pathlib import Path
from subprocess import PIPE

import pytest

COLUMNS = "Ada\nMoen\nlives\nin\nOslo\n.\n\n"
CONLLU = "1\tAda\t_\t_\t_\t_\t_\t_\t_\t_\n2\tleft\t_\t_\t_\t_\t_\t_\t_\t_\n\n"


@pytest.fixture(autouse=True)
def model(own_directory, monkeypatch, ner_model):
    monkeypatch.setenv("TAGGER_MODEL", str(ner_model))


@pytest.fixture
def start(command, ner_model):
    """Start `predict`. A process that hangs is killed, which fails the test that waits for it."""
    with contextlib.ExitStack() as stack:

        def start(*arguments, **streams):
            streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
            arguments = [*command, "predict", "-m", ner_model, *arguments]
            process = stack.enter_context(subprocess.Popen(arguments, bufsize=0, **streams))
            timer = threading.Timer(120, process.kill)
            timer.start()
            stack.callback(timer.cancel)
            stack.callback(process.kill)
            return process

        yield start


def test_predict_into_score_equals_eval(shell, sample):
    predicted = shell("predict", sample / "test.conll").out
    expected = shell("eval", sample / "test.conll", "--json").out
    assert 0.5 < json.loads(expected)["f1"] < 1
    assert shell("score", "--json", stdin=predicted).out == expected
    assert shell("eval", "-", "--json", stdin=predicted).out == expected


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize(
    ("question", "lines"),
    [
        (COLUMNS, 7),
        ("Ada NNP\nleft VBD\n\n", 3),
        (CONLLU, 4),
        ("Ada Moen lives in Oslo.\n", 1),
        ('{"tokens": ["Ada", "left"]}\n', 1),
    ],
)
def test_it_answers_while_its_input_is_open(start, question, lines, threads):
    process = start("--threads", threads)
    for _ in range(3):
        for line in question.splitlines(keepends=True):
            process.stdin.write(line.encode())
        answer = b"".join(process.stdout.readline() for _ in range(lines))
        assert b"Ada" in answer and answer.count(b"\n") == lines
    assert process.communicate() == (b"", b"") and process.returncode == 0


def test_a_closed_pipe_ends_it_in_silence(start):
    Path("big.conll").write_text(COLUMNS * 100_000)
    process = start("big.conll")
    assert process.stdout.readline() == b"Ada\tB-PER\n"
    process.stdout.close()
    assert process.stderr.read() == b"" and process.wait() == 0


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interruption_is_quiet(start, number, status):
    process = start()
    process.stdin.write(COLUMNS.encode())
    process.stdout.readline()
    process.send_signal(number)
    assert process.wait() == status and process.stderr.read().strip() == b""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_streams_that_are_full_or_closed(command):
    def redirected(how):
        line = f"echo It rains. | {command[0]} predict {how}"
        return subprocess.run(line, shell=True, capture_output=True, text=True)

    for how in (">/dev/full", ">&-"):
        done = redirected(how)
        assert done.returncode == 1 and done.stderr.split("\n")[-2].startswith(
            "error: standard output"
        )
    assert json.loads(redirected("2>&-").stdout)["text"] == "It rains."


def test_a_prediction_is_not_scored_as_its_own_gold_in_silence(shell):
    for copies, status in ((1, 0), (1000, 1)):
        result = shell("eval", "-", stdin=shell("predict", stdin=COLUMNS * copies).out)
        assert result.status == status and "its own prediction" in result.err


@pytest.mark.parametrize("name", ["eval", "score", "check", "init"])
def test_a_report_never_replaces_its_corpus(run, name):
    Path("a.conll").write_text(text := "Ada B-PER B-PER\n\nleft O O\n")
    assert run(name, "a.conll", "-o", "./a.conll").status == 1
    assert Path("a.conll").read_text() == text


def test_empty_input(shell):
    assert shell("predict")[:2] == (0, "")
    result = shell("eval", "-")
    assert (result.status, result.out) == (1, "") and "no sentences" in result.err


def test_tagging_leaves_no_usage_record_in_the_home_folder(shell, tmp_path):
    """ONNX Runtime would keep a device number and a queue of reports there."""
    hidden = ("ORT_", "XDG_", "CI")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(hidden)}
    assert shell("predict", stdin=COLUMNS, env=environment | {"HOME": str(tmp_path)}).status == 0
    assert not os.listdir(tmp_path)


def test_output_is_utf8_in_any_locale(shell):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    result = shell("predict", stdin="Ida left Tromsø.\n", env=environment)
    assert json.loads(result.out)["text"] == "Ida left Tromsø."


def test_the_output_may_be_the_input_and_appears_whole_or_not_at_all(run):
    Path("a.conll").write_text(COLUMNS)
    Path("bad.conll").write_text(COLUMNS * 9 + "one cell too many\n")
    assert run("predict", "a.conll", "bad.conll", "-o", "a.conll").status == 1
    assert Path("a.conll").read_text() == COLUMNS and len(os.listdir()) == 2
    expected = run("predict", "a.conll").out
    assert run("predict", "a.conll", "-o", "a.conll").out == ""
    assert Path("a.conll").read_text() == expected


def test_files_keep_their_order_and_their_sentences_apart(run):
    Path("a.conll").write_text("It\nrains")
    Path("b.conll.gz").write_bytes(gzip.compress(b"\nWe\nleft\n\n"))
    found = run("predict", "a.conll", "a.conll", "b.conll.gz").out
    assert found.replace("\n\n\n", "\n\n") == "It\tO\nrains\tO\n\n" * 2 + "We\tO\nleft\tO\n\n"
    Path("c.txt").write_text("It rains in Oslo.\n")
    assert "--to" in run("predict", "a.conll", "c.txt").err
    assert run("predict", "a.conll", "c.txt", "--to", "jsonl").out.count("\n") == 2


def test_another_scheme(run, pos_model):
    Path("a.conll").write_text(COLUMNS)
    tags = run("predict", "a.conll", "--scheme", "bilou").out.split()[1::2]
    assert tags == ["B-PER", "L-PER", "O", "O", "U-LOC", "O"]
    assert run("predict", "a.conll", "--scheme", "iob2", "-m", pos_model).status == 1
    assert run("predict", "a.conll", "--to", "text").status == 2


def test_a_terminal_gets_colour_and_no_control_characters_of_the_text(start):
    ours, theirs = pty.openpty()
    process = start(stdout=theirs, env={k: v for k, v in os.environ.items() if k != "NO_COLOR"})
    process.communicate(b"Ada Moen lives in Oslo. \x1b]0;title\x07\n")
    shown = os.read(ours, 4096).decode()
    for end in (ours, theirs):
        os.close(end)
    assert "m[Ada Moen PER]\x1b[0m lives in" in shown
    assert "\x1b]" not in shown and "\x07" not in shown and "title" in shown


@pytest.mark.skipif(sys.platform != "linux", reason="needs peak memory in kilobytes")
@pytest.mark.parametrize("kind", ["sentence", "token"])
def test_huge_input_is_tagged_whole_in_under_a_gigabyte(command, kind):
    tokens = [f"w{n:x}" for n in range(100_000)] if kind == "sentence" else ["a", "x" * 2**20]
    Path("huge.conll").write_text("\n".join(tokens))
    # From a fresh parent, as a child's peak starts from its parent's.
    report = "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    script = f"import resource, subprocess, sys; subprocess.run(sys.argv[1:]); {report}"
    arguments = [sys.executable, "-c", script, *command, "predict", "huge.conll", "-o", "out"]
    assert int(subprocess.run(arguments, capture_output=True).stdout) < 2**20
    assert Path("out").read_text().split()[::2] == tokens


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "rich", "yaml"}),
        (["predict"], {"torch", "tagger.config", "seqeval", "scipy.linalg", "onnx", "tqdm"}),
        (["eval"], {"torch", "onnx"}),
        (["convert", "--to", "tokens"], {"numpy", "tagger.config"}),
    ],
)
def test_a_command_imports_only_what_it_needs(shell, arguments, unwanted):
    result = shell(*arguments, stdin=COLUMNS, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.err.split("\n")}
    assert result.status == 0 and "typer" in imported and not imported & unwanted


@pytest.mark.parametrize(
    ("words", "offered"), [("tagger pre", "predict"), ("tagger convert --to js", "jsonl")]
)
def test_shell_completion(shell, words, offered):
    state = {
        "_TAGGER_COMPLETE": "complete_bash",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert shell(env=os.environ | state).out.split() == [offered]
