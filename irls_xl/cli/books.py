"""`irls-xl demo` and `irls-xl workbook`."""

from argparse import Namespace

from ..analysis.analysis import Settings, analyse
from ..books.course.editions import FILE_NAMES, course
from ..books.kit.data import PRICES
from ..books.own_data import own_data_book
from ..books.passes.block import PASSES
from ..books.reference import FILE_NAME, reference
from ..core.families import MM, Lad
from ..core.solvers.fitting import fit, trace
from ..saving import check_output, save
from ..tables.errors import UserError
from .printing import print_table

EDITIONS = {False: "needs no add-in: open this one first", True: "uses the add-in's functions"}


def demo(options: Namespace) -> None:
    print("Price from Color and Quality, by least absolute deviations. Pass 0 is least squares.\n")
    design = PRICES.design
    lines = []
    for step in [*trace(design, Lad(), PASSES), fit(design, Lad())]:
        label = "exact" if step.converged else step.passes
        lines.append([label, *(f"{b:.6f}" for b in step.coefficients), f"{step.objective:.4f}"])
    print_table([["pass", *PRICES.terms, "sum of |residuals|"], *lines])
    print()
    books = [(name, course(add_in), EDITIONS[add_in]) for add_in, name in FILE_NAMES.items()]
    for name, book, purpose in [*books, (FILE_NAME, reference(), "an example of each function")]:
        path, content = options.out / name, book.to_bytes()
        target = path.resolve()  # the folder may be spelled through one that does not exist yet
        if target.exists() and target.read_bytes() != content and not options.force:
            print(f"Kept {path}, which differs from a fresh one. --force replaces it.")
        else:
            print(f"Wrote {save(path, content)} ({purpose}).")


def workbook(options: Namespace) -> None:
    from .fit import family_of, load_file  # the demo need not wait for the readers of files

    out = options.out or options.file.with_name(f"{options.file.stem}_irls.xlsx")
    check_output(out, "-o", [".xlsx"], [options.file], options.force)
    loaded = load_file(options)
    table = loaded.table
    family = family_of(options, table)
    analysis = analyse(table, Settings(family))
    _ = analysis.design  # refuses a table that does not suit the family
    if table.clusters or table.time:
        raise UserError(
            "the report of a pass-by-pass sheet cannot allow for CLUSTER or TIME. Leave that out "
            "of the model, or use irls-xl fit"
        )
    add_in = options.addin or (isinstance(family, MM) and not options.no_addin)
    save(out, own_data_book(table, family, add_in).to_bytes())
    print(*loaded.notes, *table.notes, f"Wrote {out}.", sep="\n")
