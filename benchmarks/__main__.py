"""python -m benchmarks PART... prints each part's tables as Markdown."""

import argparse
import os
from importlib import import_module

from . import use_one_thread

PARTS = [
    "solvers",
    "jobs",
    "scale",
    "hosts",
    "waits",
    "errors",
    "dependence",
    "real_series",
    "advice",
    "suggestions",
    "flags",
    "s_scale",
    "coverage",
    "power",
    "reading",
    "glm",
]

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--seed", type=int, default=9411)
options = parser.parse_args()
use_one_thread()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is not compiled each time
for part in options.parts:
    import_module(f".{part}", __package__).run(options.seed)
