"""Every public function explains its parameters, and has an example that runs as it is written."""

import doctest
import inspect
import re

import numpy as np
import pytest
from distributed import Client

import shapekin as sk
from shapekin.distributed import ShardedDatabase

EXPORTS = [getattr(sk, name) for name in sk.__all__ if name != "__version__"] + [ShardedDatabase]
METHODS = [
    member
    for owner in filter(inspect.isclass, EXPORTS)
    for name, member in inspect.getmembers(owner, inspect.isroutine)
    if not name.startswith("_")
    and callable(member)  # a cached property is a routine too, and a newer Python gives it a module
    and (getattr(member, "__module__", "") or "").startswith("shapekin")
]
PUBLIC = {item.__qualname__: item for item in [*EXPORTS, *METHODS]}
# Results and errors are made by the library, so their constructors are not for users.
CONSTRUCTED_BY_USERS = (sk.Shape, sk.ShapeDatabase, ShardedDatabase)
CALLABLES = {
    name: item
    for name, item in PUBLIC.items()
    if not inspect.isclass(item) or item in CONSTRUCTED_BY_USERS
}


@pytest.fixture(scope="module")
def client():
    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, **local) as client:
        yield client


@pytest.mark.parametrize("name", CALLABLES)
def test_the_signature_and_the_docstring_list_the_same_parameters(name):
    parameters = inspect.signature(CALLABLES[name]).parameters
    assert not any(one.kind is one.VAR_KEYWORD for one in parameters.values())
    section = re.search(r"^Parameters\n-+\n(.*?)\n\n", inspect.getdoc(CALLABLES[name]), re.M | re.S)
    headings = re.findall(r"^\*?(\w[^:\n]*)", section[1], re.M) if section else []
    documented = [word.strip() for heading in headings for word in heading.split(",")]
    assert documented == [one for one in parameters if one != "self"]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_prints_what_it_says(name, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = inspect.getdoc(PUBLIC[name]), {"np": np, "sk": sk}
    if name.startswith("ShardedDatabase"):
        names["client"] = request.getfixturevalue("client")
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0
    assert failed == 0
