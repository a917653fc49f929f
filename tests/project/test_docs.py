"""The docs say what the code does."""

import doctest
import re

import pytest
from tools import PROJECT

from docs import make_reference, make_tour

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def test_the_reference_shows_what_each_example_returns():
    """If this fails: python -m docs.make_reference"""
    assert make_reference.PAGE.read_text(encoding="utf-8") == make_reference.page()


@pytest.mark.parametrize("path", make_tour.PAGES, ids=lambda path: path.name)
def test_the_examples_show_what_each_formula_returns(path):
    """If this fails: python -m docs.make_tour, and then read the page's words again."""
    assert path.read_text(encoding="utf-8") == make_tour.page(path)


def test_the_python_examples_run():
    text = (PROJECT / "docs" / "python.md").read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert result.attempted > 5
    assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
    assert page == PAGES[0] or page.relative_to(PROJECT).as_posix() in PAGES[0].read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_find_them(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
