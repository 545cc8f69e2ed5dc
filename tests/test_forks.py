"""A fork copies no lock that Rust holds, whatever other threads are doing."""

import os
import subprocess
import sys

import pytest

# The script runs in a process in which Rust has not yet run. One thread makes the first calls, in
# which tables and thread pools are made, while another forks children that make the same calls.
SCRIPT = """
import os, signal, sys, threading
import numpy as np
from shapekin._core import correspond, search, shape

def first_calls():
    packed = shape.pack([np.array([[0.0, 0], [4, 0], [0, 3]])], True)
    correspond.part_codes(packed)
    search.part_codes(packed)
    search.SegmentBuilder().add_shapes([0], [(packed, 0, 0.0)])

def in_child(work):
    if not (child := os.fork()):
        signal.alarm(60)
        status = 1
        try:
            status = int(bool(work()))
        finally:
            os._exit(status)
    return child

def trial():
    sys.setswitchinterval(1e-6)
    thread = threading.Thread(target=first_calls)
    thread.start()
    children = [in_child(first_calls) for _ in range(4)]
    return any([os.waitpid(child, 0)[1] for child in children])

sys.exit(trial())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_during_another_threads_first_call_does_not_hang():
    for _ in range(12):
        subprocess.run([sys.executable, "-W", "ignore", "-c", SCRIPT], check=True)
