"""Fixtures for the real hosts. Each skips its tests, with a reason, where the host is missing."""

import os

import calc as libreoffice
import pytest
from tools import TOOLS

# A test that uses one of these fixtures starts LibreOffice, Wine or another outside program.
HOST_FIXTURES = {"calc_present", "windows", "lite", "validator"}


def pytest_configure(config):
    config.addinivalue_line("markers", "host: runs LibreOffice, Wine or xlwings Lite's Python")


@pytest.hookimpl(tryfirst=True)  # before -m chooses among the tests
def pytest_collection_modifyitems(items):
    for item in items:
        if HOST_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.host)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("IRLS_XL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"must not skip here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def calc_present():
    if reason := libreoffice.missing():
        pytest.skip(reason)


@pytest.fixture(scope="session")
def calc_folder(calc_present, tmp_path_factory):
    """The profile of a LibreOffice that has our extension."""
    folder = tmp_path_factory.mktemp("calc")
    done = libreoffice.irls_xl(folder, "install", "libreoffice")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def calc(calc_folder):
    with libreoffice.Calc(calc_folder) as running:
        yield running


@pytest.fixture(scope="session")
def validator():
    program = TOOLS / "ooxml-validator" / "node_modules" / ".bin" / "ooxml-validator"
    if not program.exists():
        pytest.skip("needs the Open XML validator, which .ci/install sets up")
    return program
