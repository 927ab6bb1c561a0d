"""Turn Ctrl-C and the other signals to stop into exceptions, at a point that can take one.

Python raises such an exception in whatever code is running. Where native code has called that
code and does not expect it to fail, the exception is mishandled: while torch is imported it
aborts the process, while NumPy is imported it becomes an ImportError or is lost, and in a kernel
it becomes a SystemError. There it is put off until the import or the kernel returns.
"""

import signal
import sys
from types import FrameType
from typing import Any, NoReturn

STOPS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]

_UNINTERRUPTIBLE = ("importlib", "_frozen_importlib", "numba", "llvmlite")


def handle_stops() -> None:
    """For the command's own process. A signal that it was told to ignore stays ignored."""
    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    sys.unraisablehook = _raise_lost_stop


def _stop(number: int, frame: FrameType | None) -> None:
    stop = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
    waiting = _waiting_frame(frame)
    if waiting is None:
        raise stop
    _raise_on_return_to(waiting, stop)


def _raise_lost_stop(unraisable: Any) -> None:
    """Python drops an exception in a finaliser, and the run would go on."""
    if not isinstance(unraisable.exc_value, (KeyboardInterrupt, SystemExit)):
        sys.__unraisablehook__(unraisable)
        return
    if interrupted := sys._getframe().f_back:  # there is none once the interpreter is ending
        _raise_on_return_to(_waiting_frame(interrupted) or interrupted, unraisable.exc_value)


def _waiting_frame(frame: FrameType | None) -> FrameType | None:
    """The caller of the outermost code on the stack that must not be interrupted."""
    waiting = None
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith(_UNINTERRUPTIBLE):
            waiting = frame.f_back
        frame = frame.f_back
    return waiting


def _raise_on_return_to(frame: FrameType, stop: BaseException) -> None:
    """As a debugger stops in a frame: by a trace function, which Python removes when it raises."""

    def interrupt(*_: object) -> NoReturn:
        raise stop

    frame.f_trace = interrupt
    # At the next instruction. The next line could be outside the `with` or `try` around the call.
    frame.f_trace_opcodes = True
    sys.settrace(lambda *_: None)  # switches tracing on, and traces no other frame
