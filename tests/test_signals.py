"""A signal to stop ends the command quietly, whatever code it lands in."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

# Runs the command, and signals it inside the first Python function that meets a condition.
SIGNALLED = """
import os, signal, sys
from tagger.__main__ import main

native = None  # the name of the last native function that was called

def watch(frame, event, function):
    global native
    if event == "c_call":
        native = function.__name__
    elif event == "call" and ({condition}):
        sys.setprofile(None)
        print("signalled", flush=True)
        signal.getsignal({number})({number}, frame)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
sys.setprofile(watch)
main()
"""
MOMENTS = {
    "torch starts": "native == '_c10d_init'",
    "numpy starts": "native == 'exec_dynamic' and 'numpy.linalg._umath_linalg' in sys.modules",
    "a kernel returns several arrays": (
        "frame.f_code.co_name == '_numba_unpickle' and frame.f_back.f_code.co_name == '_forward'"
    ),
    "a finaliser runs": "frame.f_code.co_name == '__del__' and 'tqdm' in frame.f_code.co_filename",
}


@pytest.mark.parametrize(
    ("moment", "number"),
    [*((moment, signal.SIGINT) for moment in MOMENTS), ("torch starts", signal.SIGTERM)],
)
def test_a_stop_is_neither_lost_nor_a_crash(sample, moment, number):
    Path("c.yaml").write_text(f"data: {{train: {sample}/dev.conll}}\ntrain: {{epochs: 2}}")
    code = SIGNALLED.format(condition=MOMENTS[moment], number=int(number))
    done = subprocess.run(
        [sys.executable, "-c", code, "train", "c.yaml"], capture_output=True, text=True, timeout=250
    )
    assert (done.returncode, done.stdout) == (128 + number, "signalled\n"), done.stderr
    assert "Traceback" not in done.stderr
