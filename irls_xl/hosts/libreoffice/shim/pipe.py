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
DEFAULT_TIMEOUT = 120  # seconds for one call
# LibreOffice points these at its own Python and libraries, which would break ours.
NOT_PASSED_ON = "PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"


class WorkerError(Exception):
    """The worker gave no answer. The message says why."""


class Worker:
    def __init__(self, python: str) -> None:
        self.python = python
        self.timeout = float(os.environ.get("IRLS_XL_TIMEOUT", DEFAULT_TIMEOUT))
        self.process: Any = None
        self.failure = ""  # told to the next worker, so that IRLSLastError can tell the user
        self.lock = threading.Lock()

    def call(self, name: str, arguments: list[Any]) -> Any:
        with self.lock:
            return self._exchange(pickle.dumps((name, arguments, self.failure), PROTOCOL))

    def _exchange(self, request: bytes) -> Any:
        # A worker may have died since the last call, so a fresh one gets a second try.
        for fresh in [True] if self.process is None else [False, True]:
            if fresh:
                self._start()
            timed_out = threading.Event()
            timer = threading.Timer(self.timeout, _give_up, [self.process, timed_out])
            timer.start()
            try:
                self.process.stdin.write(request)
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
        raise WorkerError("irls_xl's Python stopped without an answer. Run irls-xl doctor")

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
                f"irls_xl could not start {self.python} ({error.strerror}). Run irls-xl doctor"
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
