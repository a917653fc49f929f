"""Files as people save them give the clean file's result, or a message that names the cause."""

import datetime as dt

import numpy as np
import openpyxl
import pytest
from pytest import approx
from reference import highs

RANDOM = np.random.default_rng(0)
DATES = [dt.date(2026, 1, 5) + dt.timedelta(9 * i) for i in range(15)]
SHARES = RANDOM.integers(1, 999, 15) / 1000
PRICES = (RANDOM.normal(size=15) * 900 + 4000 * SHARES).round(2)
SERIALS = [date.toordinal() - 693594 for date in DATES]
EXPECTED = highs(np.column_stack([SERIALS, SHARES]), PRICES)[1]
NAMES = ["Date", "Café", "Part é", "Price"]
SWAP = str.maketrans(",.", ".,")


def text(sep=",", date="%Y-%m-%d", share=str, price=str, top="", foot="", names=NAMES, end="\n"):
    rows = [
        [d.strftime(date), "Süd" if s > 0.5 else "Nord", share(float(s)), price(float(p))]
        for d, s, p in zip(DATES, SHARES, PRICES, strict=True)
    ]
    lines = [sep.join(f'"{c}"' if sep in c else c for c in row) for row in [names, *rows]]
    return top + end.join(lines) + end + foot


def comma(value):
    return str(value).replace(".", ",")


VARIANTS = {
    "clean": text(),
    "tabs": text("\t"),
    "semicolons and decimal commas": text(";", "%d.%m.%Y", comma, comma),
    "quoted decimal commas": text(share=comma, price=comma),
    "byte-order mark": text().encode("utf-8-sig"),
    "Windows Western": text(end="\r\n").encode("cp1252"),
    "Unicode text": text("\t", end="\r\n").encode("utf-16"),
    "old Mac line ends": text(end="\r"),
    "title": text(top="Price\nShops, spring 2026,,\n\n"),
    "title of two lines in quotes": text(top='"Shops\nin spring"\n'),
    "separator line": text(";", top="sep=;\n"),
    "empty rows": text(end="\n\n,,,\n"),
    "trailing separators": text(end=",\n"),
    "spaces after separators": text(", "),
    "case and spaces in names": text(names=[" Date", "Café ", "Part  é ", " PRICE "]),
    "a row of units": text().replace("\n", "\nday,,share,EUR\n", 1),
    "thousands": text(price="{:,.2f}".format),
    "thousands with points": text(";", share=comma, price=lambda p: f"{p:,.2f}".translate(SWAP)),
    "thousands with spaces": text(
        ";", share=comma, price=lambda p: comma(f"{p:_}").replace("_", "\xa0")
    ),
    "currency": text(price=lambda p: f"${p:,.2f}" if p > 0 else f"(${-p:,.2f})"),
    "euros": text(";", share=comma, price=lambda p: f"{comma(p)} €").encode("cp1252"),
    "percent": text(share="{:.1%}".format),
    "day first": text(date="%d/%m/%Y"),
    "month first": text(date="%m/%d/%y"),
    "month names": text(date="%d-%b-%Y"),
    "long dates": text(date="%B %d, %Y"),
    "times": text(date="%Y-%m-%dT00:00:00Z"),
    "totals and a remark": text(foot="Total,,7.5,30000\n\nSource: our shops\n"),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_a_saved_file_gives_the_clean_result(fit, content):
    result = fit(content)
    assert list(result["coefficients"]) == ["Intercept", "Date", "Part é"]
    assert list(result["coefficients"].values()) == approx(EXPECTED, rel=1e-8)
    assert result["rows_used"] == 15
    assert "Left out: Café (not numbers)." in result["notes"]


def test_a_workbook_with_a_title_real_dates_and_several_sheets(fit, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("Spring")
    for row in [["Shops"], [], NAMES, *zip(DATES, "a" * 15, SHARES, PRICES, strict=True)]:
        sheet.append([None, *row])
    book.save(tmp_path / "data.XLSX")
    for options in [], ["--sheet", "spring"]:
        result = fit(None, *options, name="data.XLSX")
        assert list(result["coefficients"].values()) == approx(EXPECTED, rel=1e-8)
    assert "The sheets are: Sheet, Spring" in fit(None, "--sheet", "Fall", name="data.XLSX")
    sheet["D6"] = "#DIV/0!"
    book.save(tmp_path / "data.XLSX")
    assert "Skipped for a missing value: row 6." in fit(None, name="data.XLSX")["notes"]
    assert "not a workbook" in fit(text(), name="text.xlsx")


def test_ambiguous_dates_name_the_option_that_settles_them(fit):
    content = "When,Price\n01/04/2026,1\n02/04/2026,2\n03/04/2026,3\n"
    assert '"01/04/2026" can be read in two ways. Give --dates dmy or --dates mdy' in fit(content)
    assert fit(content, "--dates", "dmy")["coefficients"]["When"] == approx(1)
    assert fit(content, "--dates", "mdy")["coefficients"]["When"] == approx(2 / 59)


def test_ambiguous_numbers_name_the_option_that_settles_them(fit):
    content = "x\tPrice\n1\t1.250\n2\t2.500\n3\t3.750\n"
    assert "Give --decimal point or --decimal comma" in fit(content)
    assert fit(content, "--decimal", "point")["coefficients"]["x"] == approx(1.25)
    assert fit(content, "--decimal", "comma")["coefficients"]["x"] == approx(1250)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_large_file_in_each_encoding(fit, encoding):
    rows = "".join(f"{i};{i / 2};Süd\r\n" for i in range(250_000)).replace(".", ",")
    result = fit(f"Título\r\nAño;Price;Shop\r\n{rows}".encode(encoding), "--family", "ols")
    assert (result["coefficients"]["Año"], result["rows_used"]) == (approx(0.5), 250_000)


def test_one_mistyped_cell_does_not_turn_thousands_into_decimals(fit):
    content = 'x,Price\n1,"1,250"\n2,"2,500"\n3,"3,75"\n4,"5,000"\n'
    assert "can be read in two ways" in fit(content)
    assert 'cell B4 (row 4 of "Price") holds the text "3,75"' in fit(content, "--decimal", "point")


def test_another_code_page_can_be_named(fit):
    content = "Вес,Цена\n1,2\n2,4\n3,6\n".encode("cp1251")  # noqa: RUF001
    assert fit(content, "--encoding", "cp1251", y="цена")["coefficients"]["Вес"] == 2  # noqa: RUF001


GOOD = "x,z,Price\n1,5,2\n2,3,4\n3,8,7\n4,1,8\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD.replace("3,8", "3,eight"), 'cell B4 (row 4 of "z") holds the text "eight"'),
        (GOOD.replace("3,8", "3,-"), "cell B4"),
        (GOOD + "5,2,9\n" * 300_000 + "6,?,9\n7,1,1\n", "cell B300006"),
        (GOOD.replace("3,8,7", "3,8,7,000"), "row 4 has more cells"),
        (GOOD + "5,2,9\n" * 600 + "6,1,9,000\n", "row 606 has more cells"),
        (GOOD.replace("3,8", '3,"8'), "quote"),
        (GOOD.replace("Price", "Cost"), "The headings seem to be: x, z, Cost"),
        (GOOD.replace("z", "price").replace("P", "p"), 'columns B and C are both named "Price"'),
        ("x,z,Price\n1,2,2\n2,4,4\n3,6,7\n4,8,8\n", 'predictor 2 ("z")'),
        ("name,Price\na,1\nb,2\n", "no numeric column besides Price"),
        ("x,Price\n", "nothing below"),
        ("", "empty"),
        (bytes(range(256)) * 9, "irls-xl: "),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_a_bad_file_names_the_cause(fit, content, message):
    assert message in fit(content)


def test_blank_cells_skip_their_rows_by_the_numbers_that_the_user_sees(fit):
    result = fit("Title\n" + GOOD + "5,,9\n6,2,60\n7,4,14\n8,9,16\n", "--x", "X", "--x", "z")
    assert result["notes"] == [
        "Left out what stands above the headings: row 1.",
        "Skipped for a missing value: row 7.",
    ]
    assert result["pulling_hardest"][0]["row"] == 8
