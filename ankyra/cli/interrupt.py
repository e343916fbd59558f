"""Ctrl-C ends a command at once, even inside native code, where Python raises nothing until the call returns."""

import os
import signal
import socket
import sys
from threading import Thread
from time import sleep

from ankyra.logic.files import discard_drafts

INTERRUPTED = 130
# For the main thread to leave its `with` blocks, if it can.
_GRACE_SECONDS = 0.5
_SHOW_CURSOR = b"\x1b[?25h"


def watch_for_interrupt() -> None:
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach(), warn_on_full_buffer=False)
    Thread(target=_end_on_interrupt, args=(listener,), daemon=True).start()
    # Raised in a callback of LLVM's, the interrupt would be printed with its traceback.
    sys.unraisablehook = lambda lost: None if lost.exc_type is KeyboardInterrupt else sys.__unraisablehook__(lost)


def _end_on_interrupt(listener: socket.socket) -> None:
    while listener.recv(1)[0] != signal.SIGINT:
        pass
    sleep(_GRACE_SECONDS)
    try:
        discard_drafts()
        if sys.stderr.isatty():
            os.write(2, _SHOW_CURSOR)  # A progress bar hides it.
    finally:
        os._exit(INTERRUPTED)
