"""Benchmarks and simulations. Their pages in docs/technical give the commands."""

import os

# One BLAS thread for everyone, on the processor's own kernel. Set before numpy or R loads.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def use_one_thread() -> None:
    os.environ.update(ONE_THREAD)
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(name, None)
