import csv
import inspect
import pickle
import shlex
from pathlib import Path

import pytest
from samples import AWKWARD, awkward, draw, families, tabulate
from typer.main import get_command

import shapekin as sk
from outlines import blob, posed
from shapekin._base.messages import Message, Option
from shapekin._cli.app import app
from shapekin._cli.messages import with_flags

COMMANDS = get_command(app).commands


@pytest.fixture
def db(run):
    tabulate("query.csv", q=posed(blob(1), 40, mirrored=True))
    with families("db") as db:
        yield db


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-k 3 --no-mirror --exact", {"k": 3, "mirror": False, "exact": True}),
        ("--method syntactic", {"method": "syntactic"}),
        ("--partial -k 2", {"partial": True, "k": 2}),
        ("--rerank --exclude 1-0", {"rerank": True, "exclude": ["1-0"]}),
        ("--max-distance 99", {"k": None, "max_distance": 99}),
        ("--max-rotation 10 --max-scale 2", {"max_rotation": 10, "max_scale": 2}),
        (
            "--where family=0 --where family=2 --where site=B",
            {"where": {"family": [0, 2], "site": "B"}},
        ),
    ],
)
def test_match_gives_what_the_library_does(run, db, flags, options):
    records = run(f"match db query.csv --json {flags}").json
    hits = db.match("query.csv", **options)
    assert len(hits) > 0
    assert [(one["key"], one["distance"], one["metadata"]) for one in records] == [
        (hit.key, hit.distance, hit.metadata) for hit in hits
    ]


def test_the_table_and_the_csv_have_the_same_hits(run, db):
    lines = run("match db query.csv -k 4 --csv hits.csv").out.splitlines()[3:]
    keys = [hit.key for hit in db.match("query.csv", 4)]
    assert [line.split()[1] for line in lines] == keys
    assert [(row["key"], row["family"]) for row in read_csv("hits.csv")] == [(k, "1") for k in keys]


def test_a_query_can_be_an_item_a_whole_file_or_a_key(run, db):
    tabulate("two#1.csv", p=blob(2), q=blob(0))
    assert "--each" in run("match db two#1.csv").error
    assert run("match db two#1.csv#q --json").json[0]["metadata"]["family"] == 0
    assert "two#1.csv#p" in run("match db two#1.csv#z").error
    each = run("match db two#1.csv --each -k 1 --json").json
    assert [(one["query"][-1], one["metadata"]["family"]) for one in each] == [("p", 2), ("q", 0)]
    kin = {one["key"] for one in run("match db 2-0 --key -k 5 --json").json}
    assert kin == {f"2-{j}" for j in range(1, 6)}


def test_correspond_needs_no_database(run, db):
    tabulate("other.csv", q=db["1-0"].points)
    expected = [part.chance for part in db.correspond("query.csv", db["1-0"]).parts]
    for arguments in ["other.csv", "1-0 --db db"]:
        parts = run(f"correspond query.csv {arguments} --json").json
        assert [part["chance"] for part in parts] == expected
    assert "mirror images" in run("correspond query.csv other.csv").out


def test_cluster_lists_every_shape_with_its_metadata(run, db):
    assert "18 shapes in 3 clusters" in run("cluster db -n 3 --csv clusters.csv").out
    rows = read_csv("clusters.csv")
    assert [row["key"] for row in rows] == list(db)
    assert len({(row["cluster"], row["family"]) for row in rows}) == 3


def test_duplicates_lists_the_copies(run, db):
    assert run("duplicates db --json").json == []
    db.add(posed(db["2-3"].points, 70, 3), "copy")
    found = run("duplicates db --json").json
    assert [(one["group"], one["key"]) for one in found] == [(0, "2-3"), (0, "copy")]


def test_info_counts_shapes_and_values(run, db):
    db.add(sk.Shape(blob(1)[:90], closed=False), metadata={"site": "B"})
    facts = run("info db --json").json
    assert (facts["shapes"], facts["closed"], facts["open"]) == (19, 18, 1)
    assert facts["fields"]["site"] == {"values": 2, "commonest": ["B", "A"]}
    assert "19 shapes" in run("info db").out


@pytest.mark.parametrize(
    "command", ["match db query.csv", "cluster db", "duplicates db", "info db"]
)
def test_an_empty_database_is_no_error(run, command):
    sk.ShapeDatabase("db").close()
    tabulate("query.csv", q=blob(1))
    assert run(command + " --html page.html" * (command != "info db")).status == 0


@pytest.mark.parametrize(
    "command",
    ["match DB a.png", "correspond a.png a --db DB", "cluster DB", "duplicates DB", "info DB"],
)
def test_only_add_creates_a_database(run, command):
    draw("a.png", 1)
    assert "no database" in run(command).error
    assert not Path("DB").exists()
    Path("DB").mkdir()
    assert "not a shapekin database" in run(command).error
    assert list(Path("DB").iterdir()) == []


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("match db nowhere.png", "nowhere.png: No such file"),
        ("match db plate.png", "--each"),
        ("match db arc.csv", "--open"),
        ("match db arc.csv --open --no-partial", "--partial"),
        ("match db nobody --key", "no key 'nobody'"),
        ("match db query.csv --max-scale 0.5", "--max-scale is a ratio"),
        ("match db query.csv --where site", "FIELD=VALUE"),
        ("match db query.csv -k 0", "-k"),
        ("match db query.csv --csv no/such.csv", "no such folder"),
        ("match db query.csv --csv query.csv", "would be lost"),
        ("cluster db --html db/catalog.sqlite", "would be lost"),
        ("cluster db -n 99", "only 18"),
        ("match db", "QUERY"),
        ("sort db", "sort"),
    ],
)
def test_an_error_is_one_line_in_the_words_of_the_command_line(run, db, command, said):
    draw("plate.png", 1, 2, 3)
    tabulate("arc.csv", a=blob(1)[:100])
    assert said in run(command).error


@pytest.mark.parametrize(
    ("option", "in_python", "as_flag"),
    [
        (Option("geographic", False), "geographic=False", "--no-geographic"),
        (Option("closed", False, "read"), "shapekin.read() with closed=False", "--open"),
        (Option("encoding", "utf-16"), "encoding='utf-16'", "--encoding 'utf-16'"),
        (Option("id_column", []), "id_column=[]", '--id-column ""'),
        (Option("where", {"closed": True}), "where={'closed': True}", "--where closed=true"),
        (Option("max_gap"), "max_gap=", "--max-gap"),
    ],
)
def test_advice_is_spelled_for_each_interface(option, in_python, as_flag):
    error = pickle.loads(pickle.dumps(sk.ShapeError("a.csv: ", Message("pass ", option))))
    assert (str(error), error.option) == (f"a.csv: pass {in_python}", option.name)
    assert with_flags(error.message) == f"a.csv: pass {as_flag}"


def test_a_file_name_that_looks_like_an_option_is_left_alone(run):
    Path("my labels=True .png").write_text("no picture")
    assert "my labels=True .png" in run("add db .").error


def test_a_bad_value_names_its_option_in_either_interface(run):
    with pytest.raises(ValueError, match=r"^max_scale is a ratio") as caught:
        sk.ShapeDatabase().distances(max_scale=0.5)
    assert caught.value.option == "max_scale"
    sk.ShapeDatabase("db").close()
    assert "--max-scale is a ratio" in run("duplicates db --max-scale 0.5").error


def test_keys_and_metadata_stay_text(run):
    awkward("db").close()
    printed = run("duplicates db --csv copies.csv").out
    assert "\x1b" not in printed
    assert all(text in printed for text in AWKWARD[:-1])
    rows = read_csv("copies.csv")
    assert [row["key"] for row in rows] == [f"'{k}" if k[0] == "=" else k for k in AWKWARD]
    assert rows[2]["'=SUM(A1:A9)"] == "'=SUM(A1:A9)"
    assert [one["key"] for one in run("duplicates db --json").json] == AWKWARD


@pytest.mark.parametrize(
    ("command", "function"),
    [
        ("add", sk.read),
        ("match", sk.ShapeDatabase.match),
        ("correspond", sk.ShapeDatabase.correspond),
        ("cluster", sk.ShapeDatabase.cluster),
        ("duplicates", sk.ShapeDatabase.duplicates),
    ],
)
def test_a_command_has_the_options_of_the_library(command, function):
    parameters = inspect.signature(function).parameters.values()
    options = {one.name for one in parameters if one.default is not one.empty} - {"include"}
    assert options <= {parameter.name for parameter in COMMANDS[command].params}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse(run, name):
    lines = [line.strip() for line in run(f"{name} --help").out.splitlines()]
    examples = [shlex.split(line) for line in lines if line.startswith(f"shapekin {name}")]
    assert examples
    for words in examples:
        COMMANDS[name].make_context(name, words[2:])


def test_the_demo_finds_its_letters_and_writes_a_report(run):
    firsts = [line.split()[1] for line in run("demo").out.splitlines() if line.startswith("   1 ")]
    assert [key[0] for key in firsts] == ["R", "S"]
    assert "<svg" in Path("shapekin-demo/report.html").read_text("utf-8")


def test_annotate_reports_what_fitted_and_a_range_selects_by_it(run):
    families("db").close()
    Path("facts.csv").write_text("depth,id\n1,0-0\n2,0-1\n4.5,1-0\n5,2-0\n3,lost\n")
    assert "--on" in run("annotate db facts.csv").error
    assert "--on is 'key'" in run("annotate db facts.csv --on key").error
    done = run("annotate db facts.csv --on id --json").json
    assert done == {"keys": ["0-0", "0-1", "1-0", "2-0"], "unmatched": ["lost"]}
    hits = run("match db 0-0 --key --where depth=2..5 --json --html hits.html").json
    assert {hit["key"] for hit in hits} == {"0-1", "1-0"}
    assert "2..5" in Path("hits.html").read_text("utf-8")


def test_export_writes_what_is_selected_and_spares_its_own_source(run):
    tabulate("finds.csv", p=blob(1), q=blob(2))
    before = Path("finds.csv").read_bytes()
    run("add db finds.csv --units mm")
    assert run("export db out.geojson --where id=q --json").json["shapes"] == 1
    [shape] = sk.read("out.geojson")
    assert (shape.key, shape.units) == ("out.geojson#finds.csv#q", "mm")
    assert shape.area == pytest.approx(sk.Shape(blob(2)).area)
    assert "would be lost" in run("export db finds.csv").error
    assert Path("finds.csv").read_bytes() == before
    assert ".geojson" in run("export db out.png").error


def test_info_gives_the_sizes_in_each_unit_and_hits_give_their_scale(run):
    with sk.ShapeDatabase("db") as db:
        db.add_many(sk.Shape([[0, 0], [4 * n, 0], [0, 3 * n]], units="mm") for n in (1, 2, 5))
        db.add([[0, 0], [1, 0], [1, 7], [0, 7]])
    assert run("info db --json").json["sizes"] == [
        {"units": "mm", "shapes": 3, "smallest": 4, "median": 8, "largest": 20},
        {"units": None, "shapes": 1, "smallest": 7, "median": 7, "largest": 7},
    ]
    assert ["mm", "3", "4", "8", "20"] in [line.split() for line in run("info db").out.splitlines()]
    _, header, _, *rows = [line.split() for line in run("match db shape-1 --key").out.splitlines()]
    assert {row[header.index("scale")] for row in rows[:2]} == {"2", "5"}
