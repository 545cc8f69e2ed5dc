import os
import sys

import pytest

os.environ["MPLBACKEND"] = "agg"  # no windows, here or in a subprocess


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
