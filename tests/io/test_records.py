import pytest

import shapekin as sk
from shapekin._io.support.numbers import typed_column
from shapekin._io.support.records import read_columns

FACTS = "file,site,depth\na.png,North pit,1.5\nb.png,,2\nc.png,'=A1,3.25\n"


def saved(tmp_path, text):
    (tmp_path / "facts.csv").write_bytes(text.encode())
    return tmp_path / "facts.csv"


@pytest.mark.parametrize(
    "text",
    [
        FACTS,
        "\ufeff" + FACTS.replace("\n", "\r\n\r\n"),
        FACTS.replace(",", ";").replace("1.5", "1,5").replace("3.25", "3,25"),
        FACTS.replace(",", "\t"),
        FACTS.replace(",", " , "),
        FACTS.replace("\n", ",,\n"),
        "sep=|\n" + FACTS.replace(",", "|"),
        "Finds of 2019\n" + FACTS,
        "Finds of 2019,,\n,,\n" + FACTS + ",,\n",
        "Finds, first season, 2019\n\n" + FACTS,
        "Exported:,2019-05-01\n" + FACTS,
        "# finds\n" + FACTS + "# end\n",
    ],
)
def test_facts_are_the_same_however_they_were_saved(tmp_path, text):
    columns = read_columns(saved(tmp_path, text))
    assert {name: column.values for name, column in columns.items()} == {
        "file": ["a.png", "b.png", "c.png"],
        "site": ["North pit", None, "=A1"],
        "depth": [1.5, 2, 3.25],
    }


def test_a_column_without_a_name_gets_one(tmp_path):
    columns = read_columns(saved(tmp_path, ",site\na,N\nb,S\n"))
    assert {name: column.cells for name, column in columns.items()} == {
        "column 1": ["a", "b"],
        "site": ["N", "S"],
    }


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("a,a\n1,2\n", "named 'a'"), (FACTS + "d,e,1,5", "line 5")]
)
def test_an_unusable_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(sk.ShapeError, match=cause):
        read_columns(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "NA", "-2.5", "0.5"], [1, None, None, -2.5, 0.5]),
        (["1,5", "12"], [1.5, 12]),
        (["1,250.5", "7"], [1250.5, 7]),
        (["617700169958293503"], [617700169958293503]),
        (["007", "12"], ["007", "12"]),
        (["1,250", "3,400"], ["1,250", "3,400"]),
        (["NA", "EU", ""], ["NA", "EU", None]),
        (["1.2.3", "4"], ["1.2.3", "4"]),
    ],
)
def test_a_column_gives_numbers_only_if_it_clearly_holds_them(cells, values):
    assert repr(typed_column(cells)) == repr(values)


def test_between_semicolons_a_comma_is_a_decimal_mark(tmp_path):
    assert read_columns(saved(tmp_path, "k;w\na;1,250\nb;3,400\n"))["w"].values == [1.25, 3.4]
