"""Each cure that a refusal names works at the first try, typed into a real shell as it stands."""

import re
import subprocess
import sys

import pytest
from file_tools import parse
from shops import ROWS, SALES, STAFF

from irls_xl.cli.fit import load_file
from irls_xl.files.load import load_new
from irls_xl.tables.errors import CellError, UserError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")

VALUE = r"""(?:"[^"]*"|'[^']*')+|[\w:-]+(?:\.\w+)*"""
OPTION = re.compile(
    rf"--(?:na|marks|x)(?:=(?:{VALUE})|(?: (?!--)(?:{VALUE}))+)"
    rf"|--(?:rows|decimal|dates|encoding) (?:{VALUE})"
)
WAYS_TO_ASK = [["--y", "Sales"], ["--y", "Sales", "--x", "Staff"], ["--model", "Sales ~ Staff"]]


def typed(text):
    """The arguments that a shell makes of this text. At a prompt, ! in double quotes is history."""
    assert "!" not in re.sub("'[^']*'", "", text)
    printed = subprocess.run(
        ["sh", "-c", rf"printf '%s\n' {text}"], capture_output=True, check=True
    )
    return printed.stdout.decode().splitlines()


def refusal(load, content, *options):
    with pytest.raises((CellError, UserError)) as raised:
        load(content, *options)
    return str(raised.value)


def cures_in(message):
    cures = OPTION.findall(message)
    assert cures, message
    return cures


def cured(load, content, *options):
    """The table that comes of adding every option that the refusal names."""
    cure = " ".join(cures_in(refusal(load, content, *options)))
    return load(content, *options, *typed(cure)).table


def as_text(rows):
    return "".join(";".join(map(str, row)) + "\n" for row in rows)


def shops(staff=(), sales=()):
    """The shops, with other cells from the third row on."""
    rows = [list(row) for row in ROWS]
    for column, cells in enumerate([staff, sales]):
        for row, cell in zip(rows[2:], cells, strict=False):
            row[column] = cell.format(row[column])
    return [["Staff", "Sales"], *rows]


MARKED = [
    "{} b", "{}#", "{}*", "{}!", "{} !!", "{}$a", "{}`", '{}"', "{}\\", "{} (1)", "{}[2]", "{} a)",
    "{}†", "{} est.", "{} b,c", "<{}", ">= {}", "<{} b", "${} b", "{} € p", "{} -p", "*{}", "~{}",
]  # fmt: skip
NO_VALUE = ["?", "-", "--", "---", "n.a.", "x", "no data", "!!", "$$", "#", ":", ": c", "...", "'"]


@pytest.mark.parametrize("cell", MARKED)
def test_a_mark_is_dropped(load, cell):
    table = cured(load, shops([cell]), "--y", "Sales")
    assert (table.x[:, 0].tolist(), table.y.tolist()) == (STAFF, SALES)


@pytest.mark.parametrize("cell", NO_VALUE)
def test_a_missing_value_is_skipped(load, cell):
    assert cured(load, shops([cell]), "--y", "Sales").y.tolist() == SALES[:2] + SALES[3:]


@pytest.mark.parametrize("options", WAYS_TO_ASK)
@pytest.mark.parametrize("save", [as_text, list])
@pytest.mark.parametrize("first", range(3))
def test_one_refusal_names_all_the_marks(load, options, save, first):
    cells = ["{} b", "?", "<{}", "--", "{}!"]
    cells.insert(0, cells.pop(first))
    rows = shops(cells, ["{}", "{}", "{}", "{}$e", "{}", "n.a.", "{} (1)"])
    kept = [i for i, row in enumerate(rows[1:]) if not {"?", "--", "n.a."} & set(row)]
    table = cured(load, save(rows), *options)
    assert table.x[:, 0].tolist() == [STAFF[i] for i in kept]
    assert table.y.tolist() == [SALES[i] for i in kept]


def test_a_per_cent_sign_is_not_dropped_with_the_mark_after_it(load):
    rows = [["Share", "Sales"], ["10%", 1], ["20%", 3], ["30%*", 4], ["50%", 7]]
    assert cured(load, rows, "--y", "Sales").x[:, 0].tolist() == [0.1, 0.2, 0.3, 0.5]


def test_a_level_of_a_category_is_not_offered_as_a_missing_value(load):
    rows = [[*row, sex] for row, sex in zip(shops(["M"]), ["Sex", *"MF" * 5], strict=True)]
    assert "--na" not in refusal(load, rows, "--model", "Sales ~ Staff + Sex")
    assert len(cured(load, rows, "--model", "Sales ~ Staff").y) == 9


@pytest.mark.parametrize("name", ["Area", "Floor area", "Rent in $US", 'Screen (")', "-dT", "2024"])
def test_a_column_with_a_word_is_left_out(load, name):
    rows = [[*row, i * i] for i, row in enumerate(shops(["many"]))]
    rows[0][2] = name
    assert cured(load, rows, "--y", "Sales").names == ["Intercept", name]


TOP, REST = shops()[:4], shops()[4:]
NOT_DATA = {
    "words": [*TOP, ["see", "below"], *REST],
    "a date": [*TOP, ["2026-04-03", 1], *REST],
    "a cell too many": [*TOP, [1, 2, 3], *REST],
    "two rows with a cell too many": [*TOP, [1, 2, 3], *REST, [4, 5, 6]],
}


@pytest.mark.parametrize("options", WAYS_TO_ASK)
@pytest.mark.parametrize("case", NOT_DATA)
def test_the_rows_that_are_offered_are_data(load, options, case):
    assert cured(load, as_text(NOT_DATA[case]), *options).y.tolist() == SALES[3:]


def test_the_rows_that_are_offered_between_spaces_are_data(load):
    content = as_text([*TOP, [99], *REST]).replace(";", " ")
    assert cured(load, content, "--y", "Sales").y.tolist() == SALES[3:]


@pytest.mark.parametrize("options", WAYS_TO_ASK)
@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    "more",
    [[[], *shops()], [["Sales", "Staff"], *(row[::-1] for row in ROWS)]],
    ids=["a second table", "headings in another order"],
)
def test_either_of_two_tables_can_be_chosen(load, options, count, more):
    content = as_text(shops() + more * count)
    cures = cures_in(refusal(load, content, *options))
    assert len(cures) == 2
    for cure in cures:
        table = load(content, *options, *typed(cure)).table
        assert (table.x[:, 0].tolist(), table.y.tolist()) == (STAFF, SALES)


@pytest.mark.parametrize(
    ("cells", "readings"),
    [
        (["1,250", "2,500", "4,125"], [[1250, 2500, 4125], [1.25, 2.5, 4.125]]),
        (["1/2/2026", "1/3/2026", "1/5/2026"], [[46054, 46082, 46143], [46024, 46025, 46027]]),
    ],
)
def test_either_of_two_spellings_can_be_chosen(load, cells, readings):
    content = "x\ty\n" + "".join(f"{cell}\t{i}\n" for i, cell in enumerate(cells))
    tables = [
        load(content, "--y", "y", *typed(cure)).table
        for cure in cures_in(refusal(load, content, "--y", "y"))
    ]
    assert [table.x[:, 0].tolist() for table in tables] == readings


def test_a_file_without_headings_is_read_by_the_example(load):
    message = refusal(load, as_text(ROWS), "--y", "Sales")
    assert load(as_text(ROWS), *typed(message.split("as in ")[1])).table.y.tolist() == SALES


def test_the_encoding_that_is_offered_reads_the_file(tmp_path):
    path = tmp_path / "wide.csv"
    path.write_bytes(as_text(shops()).encode("utf-16-le"))

    def load_wide(_, *options):
        return load_file(parse(path, *options))

    assert cured(load_wide, None, "--y", "Sales").y.tolist() == SALES


def test_a_file_of_new_rows_is_not_promised_an_option_that_it_lacks(load, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("Staff;Shop\n4;A\n5;B;C\n6;D\n")
    with pytest.raises(UserError, match="delete the other rows from this one"):
        load_new(path, load(as_text(shops())), None, None)


@pytest.mark.parametrize("levels", [[4, 6, "rotary"], ["big", "small", 5]])
def test_a_whole_model_is_offered_for_categories(load, levels):
    rows = [["Staff", "Sales", "Type ($)"], *([*row, levels[i % 3]] for i, row in enumerate(ROWS))]
    message = refusal(load, rows, "--y", "Sales", "--x", "Staff", "Type ($)")
    cure = re.search("give (.*) in place of --y and --x", message)[1]
    assert len(load(rows, *typed(cure)).table.names) == 4


def test_other_text_in_a_workbook_casts_doubt_on_a_thousands_point(load):
    rows = [["x", "y"], ["1.200", "1.234,5"], ["2.500", "7,25"], ["3.100", "9,5"]]
    assert "--decimal comma" in cures_in(refusal(load, rows, "--y", "y"))
    table = load(rows, "--y", "y", "--decimal", "comma").table
    assert table.x[:, 0].tolist() == [1200, 2500, 3100]
