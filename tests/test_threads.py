"""Reading on other threads."""

import signal
import subprocess
import sys

import pytest

from stores import PATIENCE

STUCK = """
import ctypes
from shapekin._base.threads import map_ahead

def stuck(_):
    print("working", flush=True)
    ctypes.CDLL(None).pause()  # one call into a library, which never returns

list(map_ahead(stuck, range(3), lambda _: True))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl-C to one process")
@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_ends_the_program_without_waiting_for_a_reader(threads, monkeypatch):
    monkeypatch.setenv("SHAPEKIN_THREADS", threads)
    handle = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", handle + STUCK]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=PATIENCE)[1]
        finally:
            child.kill()
