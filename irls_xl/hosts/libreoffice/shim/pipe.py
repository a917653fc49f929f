"""The worker process, as LibreOffice sees it: started when needed, replaced when it fails."""

from __future__ import annotations

import os
import pickle
import subprocess
import threading
from contextlib import suppress
from typing import Any

PROTOCOL = 4  # which every LibreOffice's Python can read
WORKER_ARGUMENTS = ["-E", "-P", "-m", "irls_xl.hosts.libreoffice.worker"]
CLICK = "click"  # in place of a function's name, asks for a step of report_button.py
DEFAULT_TIMEOUT = 120  # seconds for one call
# LibreOffice points these at its own Python and libraries, which would break ours.
NOT_PASSED_ON = "PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"
# Calc's own number for each error that the worker can return.
ERROR_NUMBERS = {
    "#VALUE!": 519,
    "#NUM!": 503,
    "#DIV/0!": 532,
    "#N/A": 32767,
    "#REF!": 524,
    "#NAME?": 525,
}

FLATPAK = "LibreOffice from Flatpak cannot start irls_xl's Python, which is outside its sandbox"
FLATPAK_CURE = "Install LibreOffice from your distribution's packages or from libreoffice.org"
ADVICE = f"{FLATPAK}. {FLATPAK_CURE}" if "FLATPAK_ID" in os.environ else "Run irls-xl doctor"


class WorkerError(Exception):
    """The worker gave no answer. The message says why."""


class WorkerDied(WorkerError):
    """The worker ended of its own accord."""


class Worker:
    def __init__(self, python: str) -> None:
        self.python = python
        self.timeout = float(os.environ.get("IRLS_XL_TIMEOUT", DEFAULT_TIMEOUT))
        self.process: Any = None
        self.failure = ""  # told to the next worker, so that IRLSLastError can tell the user
        self.lock = threading.Lock()

    def call(self, name: str, arguments: list[Any], serial_offset: int = 0) -> Any:
        with self.lock:
            request = name, arguments, serial_offset, self.failure
            if self.process is not None:
                with suppress(WorkerDied):  # it may have died since the last call: try a fresh one
                    return self._ask(request)
            self._start()
            return self._ask(request)

    def _ask(self, request: tuple[Any, ...]) -> Any:
        timed_out = threading.Event()
        timer = threading.Timer(self.timeout, _give_up, [self.process, timed_out])
        timer.start()
        try:
            self.process.stdin.write(pickle.dumps(request, PROTOCOL))
            self.process.stdin.flush()
            answer = pickle.load(self.process.stdout)
            self.failure = ""
            return answer
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
        finally:
            timer.cancel()
        if timed_out.is_set():
            raise WorkerError(
                f"irls_xl gave up after {self.timeout:g} seconds. For a longer job, set the "
                "environment variable IRLS_XL_TIMEOUT before starting LibreOffice"
            )
        raise WorkerDied(f"irls_xl's Python stopped without an answer. {ADVICE}")

    def _start(self) -> None:
        try:
            self.process = subprocess.Popen(
                [self.python, *WORKER_ARGUMENTS],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={key: value for key, value in os.environ.items() if key not in NOT_PASSED_ON},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise WorkerError(
                f"irls_xl could not start {self.python} ({error.strerror}). {ADVICE}"
            ) from None

    def stop(self) -> None:
        process, self.process = self.process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:  # closes the pipes and waits
                pass


def _give_up(process: Any, timed_out: threading.Event) -> None:
    timed_out.set()
    process.kill()
