"""Fixtures for the real hosts. Each skips its tests, with a reason, where the host is missing."""

import os

import calc as libreoffice
import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("IRLS_XL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"must not skip here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def calc_folder(tmp_path_factory):
    """The profile of a LibreOffice that has our extension."""
    if reason := libreoffice.missing():
        pytest.skip(reason)
    folder = tmp_path_factory.mktemp("calc")
    done = libreoffice.irls_xl(folder, "install", "libreoffice")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def calc(calc_folder):
    with libreoffice.Calc(calc_folder) as running:
        yield running
