"""A table gives one report, whether it comes as cells, a DataFrame, a CSV file or a workbook."""

import csv
import datetime as dt
import json
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest
from cell_tools import cells_of, fails
from file_tools import workbook
from pytest import approx
from reference import with_ones
from tools import FILES

import irls_xl as xl
from irls_xl.cli.main import main

WIDE = str.maketrans("0123456789.-", "".join(chr(0xFEE0 + ord(c)) for c in "0123456789.-"))
DATE_SPELLINGS = {
    "cells": lambda date: date,
    "ISO days": lambda date: date.strftime("%Y-%m-%d"),
    "ISO months": lambda date: date.strftime("%Y-%m"),
    "yyyymm": lambda date: int(date.strftime("%Y%m")),
    "yyyymmdd": lambda date: int(date.strftime("%Y%m%d")),
}


@pytest.fixture
def command(tmp_path, capsys):
    """The JSON of `irls-xl fit` for rows that are saved as a file, or its refusal."""

    def run(rows, *options, suffix=".csv"):
        path = tmp_path / f"data{suffix}"
        if suffix == ".xlsx":
            workbook({"Data": rows}).save(path)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
        code = main(["fit", str(path), *options, "--json"])
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run


def frame_of(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def random_table(seed):
    """The rows as a user has them, a model, and the x and y that they stand for."""
    chance = random.Random(seed)
    spell_date = chance.choice(list(DATE_SPELLINGS.values()))
    is_yes_no, is_wide = chance.random() < 0.3, chance.random() < 0.3
    rows, meant = [["ID", chance.choice(["Month", "Date"]), "Size", "Kind", "Outcome"]], []
    for i in range(chance.randint(45, 70)):
        date, kind = (
            dt.datetime(2019 + i // 12, 1 + i % 12, 1),
            chance.choice(["ash", "elm", "oak"]),
        )
        size = round(chance.uniform(-5, 20), 2)
        y = round(size / 10 + (kind == "oak") + i / 40 + chance.gauss(0, 2), 3)
        row = [
            1000 + i,
            spell_date(date),
            str(size).translate(WIDE) if is_wide and chance.random() < 0.5 else size,
            chance.choice([kind, kind, kind.upper(), f"{kind.title()} "]),
            ("yes" if y > 2 else "no") if is_yes_no else y,
        ]
        if chance.random() < 0.12:
            column = chance.choice([1, 2, 3] if is_yes_no else [1, 2, 3, 4])
            row[column] = None if column == 3 else chance.choice([None, "NA", "n/a", "..", "***"])
        else:
            day = (date - dt.datetime(1899, 12, 30)).days
            meant.append([day, size, kind == "elm", kind == "oak", y > 2 if is_yes_no else y])
        rows.append(row)
    if chance.random() < 0.5:
        rows.append(["Total", None, 400.5, None, None if is_yes_no else 120.25])
    model = chance.choice(["Outcome ~ .", f"Outcome ~ {rows[0][1]} + Size + Kind"])
    meant = np.array(meant, float)
    return rows, model, meant[:, :-1], meant[:, -1]


def report_of(result):
    facts = {label.lower().replace(" ", "_"): value for label, value in result.facts.items()}
    numbers = [*result.coefficients, *result.summary["std err"], *result.summary["p-value"]]
    return list(result.coefficients.index), numbers, facts


@pytest.mark.parametrize("seed", range(20))
def test_every_route_gives_the_same_report(seed, command):
    rows, model, x, y = random_table(seed)
    names, numbers, facts = report_of(xl.fit(rows, model))
    assert facts["rows_used"] == len(y)
    design = with_ones(x)
    if set(y) == {0, 1}:  # the likelihood is highest where the scores add up to 0
        scores = design.T @ (y - 1 / (1 + np.exp(-design @ numbers[:5])))
        assert scores / np.abs(design).sum(axis=0) == approx(0, abs=1e-7)
    else:
        assert np.abs(y - design @ numbers[:5]).sum() == approx(facts["objective"])
        least_squares = np.linalg.lstsq(design, y)[0]
        assert list(xl.fit(rows, model, "ols").coefficients) == approx(least_squares)

    reports = [report_of(xl.fit(frame_of(rows), model))]
    for suffix in ".csv", ".xlsx":
        found = command(rows, "--model", model, suffix=suffix)
        values = [
            v for part in ("coefficients", "std_err", "p_value") for v in found[part].values()
        ]
        reports.append((list(found["coefficients"]), values, {key: found[key] for key in facts}))
    for other_names, other_numbers, other_facts in reports:
        assert other_names == names
        assert other_numbers == approx(numbers, rel=1e-6)
        assert other_facts == approx(facts)


def test_full_width_digits_are_numbers(command):
    plain = [["1", "0.5"], ["-2", "-7"], ["10", "23"], ["4.5", "9.25"]]  # y = 2.5 x - 2
    rows = [["x", "y"], *([cell.translate(WIDE) for cell in row] for row in plain)]
    assert list(xl.fit(rows, "y ~ x").coefficients) == approx([-2, 2.5])
    x, y = ([[row[j]] for row in rows[1:]] for j in (0, 1))
    assert list(xl.fit(x, y).coefficients) == approx([-2, 2.5])
    for suffix in ".csv", ".xlsx":
        found = command(rows, "--y", "y", suffix=suffix)
        assert found["coefficients"] == approx({"Intercept": -2, "x": 2.5})


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("options", [["--y", "Revenue"], ["--model", "Revenue ~ Advertising"]])
def test_a_file_whose_periods_run_across_is_refused_for_that(command, suffix, options):
    assert "run across" in command(cells_of("periods-across.csv"), *options, suffix=suffix)


@pytest.mark.parametrize("periods", [None, range(2014, 2026)])
def test_cells_whose_periods_run_across_are_refused_and_the_cure_works(periods):
    rows, model = cells_of("periods-across.csv"), "Revenue ~ Advertising"
    rows[0][1:] = periods or rows[0][1:]
    fails("#VALUE!", "run across.*Transpose", xl.IRLSReport, rows, model)
    turned = [list(row) for row in zip(*rows, strict=True)]
    assert list(xl.fit(turned, model, "ols").coefficients) == approx([200.71215, 5.8780454])  # R


def test_a_frame_whose_periods_run_across_is_refused_for_that():
    frame = pd.read_csv(FILES / "periods-across.csv")
    fails("#VALUE!", "run across", xl.fit, frame, "Revenue ~ Advertising")


SLOPES = {"AA": 1, "Aa": 2, "aa": 4}
PLANTS = [["Genotype", "Dose", "Height"]]
PLANTS += [[name, x, 3 + slope * x] for name, slope in SLOPES.items() for x in range(1, 7)]


def slopes_of(lines):
    return {line[0]: line[lines[0].index("Dose coeff")] for line in lines[1:]}


def test_groups_that_differ_in_case_are_merged_with_a_remark(command):
    _, line = xl.IRLSBy(PLANTS, "Height ~ Dose", "Genotype")
    [group] = command(PLANTS, "--model", "Height ~ Dose", "--by", "Genotype")["groups"]
    for rows_used, remark in (line[1], line[-1]), (group["rows used"], group["remark"]):
        assert rows_used == 18
        assert "merged: AA, Aa, aa" in remark
        assert "EXACT(Genotype)" in remark


def test_exact_and_a_categorical_keep_groups_apart(command):
    assert slopes_of(xl.IRLSBy(PLANTS, "Height ~ Dose", "EXACT(Genotype)")) == approx(SLOPES)
    frame = frame_of(PLANTS).astype({"Genotype": "category"})
    assert slopes_of(xl.IRLSBy(frame, "Height ~ Dose", "Genotype")) == approx(SLOPES)
    assert slopes_of(xl.IRLSBy(frame[["Dose"]], frame.Height, frame.Genotype)) == approx(SLOPES)
    for options in ["--model", "Height ~ Dose"], ["--model", "Height ~ ."], ["--y", "Height"]:
        groups = command(PLANTS, *options, "--by", "EXACT(Genotype)")["groups"]
        assert {group["group"]: group["Dose coeff"] for group in groups} == approx(SLOPES)


def test_a_group_with_no_usable_row_keeps_its_line(command):
    rows = [*PLANTS[:7], ["BB", 1, None], ["BB", "NA", 5]]
    _, fitted, empty = xl.IRLSBy(rows, "Height ~ Dose", "Genotype")
    assert (fitted[:2], empty[:2]) == (["AA", 6], ["BB", 0])
    assert np.isnan(empty[2:-1]).all()
    assert "usable rows" in empty[-1]
    groups = command(rows, "--y", "Height", "--by", "Genotype")["groups"]
    assert [(each["group"], each["rows used"]) for each in groups] == [("AA", 6), ("BB", 0)]


PARTS_OF_A_YEAR = [
    ("Month", list(range(1, 13))),
    ("Month", [dt.date(2020, month, 1).strftime("%B") for month in range(1, 13)]),
    ("Quarter", [1, 2, 3, 4]),
    ("Quarter", ["Q1", "Q2", "Q3", "Q4"]),
]


@pytest.mark.parametrize(("heading", "parts"), PARTS_OF_A_YEAR)
def test_a_year_and_its_part_are_one_time(command, heading, parts):
    noise, rows = np.random.default_rng(5).normal(size=(2, 60)).cumsum(axis=1), []
    for i, (x, y) in enumerate(noise.T.round(3).tolist()):
        year, part = divmod(i, len(parts))
        date = dt.datetime(2001 + year, 1 + part * 12 // len(parts), 1)
        rows.append([date, date.year, parts[part], x, y])
    random.Random(1).shuffle(rows)
    dated = [["Date", "Year", heading, "x", "y"], *rows]
    split = [row[1:] for row in dated]

    def errors(table, model):
        return list(xl.fit(table, model, "ols").summary["std err"])

    expected = errors(dated, "y ~ x + TIME(Date)")
    assert errors([row[3:] for row in dated], "y ~ x") != approx(expected, rel=0.1)
    for model in f"y ~ x + TIME(Year, {heading})", "y ~ x":
        assert f"the time order is that of Year and {heading}" in xl.IRLSCheck(split, model)
        assert errors(split, model) == approx(expected)
        assert errors(frame_of(split), model) == approx(expected)
        found = command(split, "--model", model, "--family", "ols")
        assert list(found["std_err"].values()) == approx(expected)


def test_a_thirteenth_month_is_refused():
    rows = [["Year", "Month", "x", "y"], *([2020, i, i * i, i % 3] for i in range(1, 14))]
    fails("#NUM!", 'row 14 of "Month"', xl.IRLSReport, rows, "y ~ x + TIME(Year, Month)")


def test_every_count_of_skipped_rows_comes_with_its_reason(command, tmp_path, capsys):
    rows = [["Shop", "x", "y"], *([f"No {i}", i, i * i % 7 + i] for i in range(1, 13))]
    rows[3][1], rows[5][2] = None, "NA"
    rows.append(["Total", 75, 99])
    reasons = "2 skipped for a blank", "1 skipped as a total"
    result = xl.fit(frame_of(rows), "y ~ x")
    out = tmp_path / "report.xlsx"
    found = command(rows, "--y", "y", "--out", str(out))
    main(["fit", str(tmp_path / "data.csv"), "--y", "y"])
    shown = {
        "IRLSCheck": xl.IRLSCheck(rows, "y ~ x"),
        "IRLSReport": xl.IRLSReport(rows, "y ~ x"),
        "IRLSSummary": xl.IRLSSummary(rows, "y ~ x"),
        "sentences": result.sentences,
        "JSON": found,
        "terminal": " ".join(capsys.readouterr().out.split()),
        "workbook": list(openpyxl.load_workbook(out).worksheets[0].values),
    }
    for place, text in shown.items():
        assert all(reason in str(text) for reason in reasons), (place, text)
