"""The companion workbook: a short course, in two editions from the same layout code."""

import numpy as np

from . import classic, index, location, outlier, resampling, slow
from .book import Book

FILE_NAMES = {False: "irls_course_no_addin.xlsx", True: "irls_course.xlsx"}  # by `add_in`


@np.errstate(all="ignore")
def course(add_in: bool) -> Book:
    book = Book(add_in)
    first = classic.write_lesson(book)
    outlier.write_lesson(book)
    location.write_lesson(book)
    slow.write_lesson(book)
    resampling.write_lesson(book, first)
    if add_in:
        index.write_lesson(book)
    return book
