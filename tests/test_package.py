import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import shapekin as sk
from outlines import blob

SLOW = {"PIL", "dask", "jinja2", "matplotlib", "pandas", "rich", "scipy", "skimage", "typer"}


def slow_imports(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return SLOW & set(done.stderr.split())


def test_importing_the_package_loads_no_slow_library():
    assert slow_imports("import shapekin") == set()


def test_a_search_from_the_command_line_loads_only_what_it_prints_with(tmp_path):
    with sk.ShapeDatabase(tmp_path / "db") as db:
        db.add_many(blob(seed) for seed in range(3))
    np.savetxt(tmp_path / "query.csv", blob(1), delimiter=",")
    arguments = ["match", str(tmp_path / "db"), str(tmp_path / "query.csv")]
    code = f"from shapekin._cli import main; assert main({arguments}) == 0"
    assert slow_imports(code) == {"rich", "typer"}


def test_every_public_name_is_listed_and_loads():
    assert dir(sk) == sorted([*sk._DEFINED_IN, "__version__"])
    assert all(getattr(sk, name).__name__ == name for name in sk._DEFINED_IN)
    with pytest.raises(AttributeError, match="Database"):
        sk.Database  # noqa: B018


def test_only_the_command_line_imports_the_public_names():
    # This would be a way around the layers that the import linter cannot see.
    root = Path(sk.__file__).parent
    pattern = re.compile(r"^\s*(from shapekin import|import shapekin$)", re.MULTILINE)
    users = [file for file in root.rglob("*.py") if pattern.search(file.read_text("utf-8"))]
    assert {file.relative_to(root).parts[0] for file in users} == {"_cli"}
