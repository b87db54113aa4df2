"""Making Ctrl-C end the command even when Python cannot hear it.

One long call into C, such as `sum(itertools.count())`, keeps every thread and signal handler from running.
So a small second process is told of each signal, asks for a sign of life, and ends the command if none comes.
"""

from __future__ import annotations

import os
import select
import signal
import socket
import threading
from contextlib import suppress

PATIENCE = 2.0  # seconds
_LAST_WORDS = b"\nInterrupted: the procedure was stuck in one call that Python cannot stop.\n"


def watch_for_ctrl_c() -> None:
    """Call it before any thread is started. It does nothing where processes cannot fork."""
    if not hasattr(os, "fork") or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    with suppress(OSError):
        ours, theirs = socket.socketpair()
        command = os.getpid()
        if os.fork() == 0:
            try:
                ours.close()
                _watch(theirs, command)
            finally:
                os._exit(0)
        theirs.close()
        ours.setblocking(False)
        signal.set_wakeup_fd(ours.fileno(), warn_on_full_buffer=False)
        threading.Thread(target=_answer, args=(ours,), daemon=True).start()


def _answer(line: socket.socket) -> None:
    with suppress(OSError):
        while select.select([line], [], [])[0] and line.recv(1):
            line.send(b"\0")


def _watch(line: socket.socket, command: int) -> None:
    """Each byte is the number of a signal that the command got, or 0 for its sign of life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.closerange(0, 2)
    while os.getppid() == command:
        try:
            heard = line.recv(1)
        except TimeoutError:
            os.write(2, b"\x1b[?25h" * os.isatty(2) + _LAST_WORDS)  # a progress bar hides the cursor
            os.kill(command, signal.SIGKILL)
            return
        if heard in (b"", b"\0"):
            line.settimeout(None)
            if not heard:
                return
        elif heard[0] == signal.SIGINT:
            line.send(b"?")
            line.settimeout(PATIENCE)
