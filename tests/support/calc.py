"""A real LibreOffice Calc with a profile of its own. It is headless, unless given a DISPLAY."""

import json
import os
import shutil
import signal
import subprocess
import sys
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

XLSX = "Calc MS Excel 2007 XML"
UNO_PYTHON = "/usr/bin/python3"


@cache
def missing():
    """Why LibreOffice cannot be driven here, or None if it can."""
    if sys.platform != "linux" or not shutil.which("soffice"):
        return "needs LibreOffice Calc on Linux"
    if not Path(UNO_PYTHON).exists() or subprocess.call([UNO_PYTHON, "-c", "import uno"]):
        return "needs LibreOffice's Python bridge (python3-uno)"
    banner = subprocess.check_output(["soffice", "--version"], text=True)
    if [int(part) for part in banner.split()[1].split(".")[:2]] < [25, 2]:
        return "needs LibreOffice 25.2 or later"
    return None


def private_environment(folder):
    """Keeps the user's profile, and the extensions that root installs for all, in `folder`."""
    return os.environ | {
        "HOME": str(folder),
        "XDG_CONFIG_HOME": str(folder / "config"),
        "UNO_SHARED_PACKAGES": (folder / "shared").as_uri(),
        "UNO_SHARED_PACKAGES_CACHE": (folder / "shared" / "cache").as_uri(),
        # LibreOffice must find the system's Python, not the one that runs the tests.
        "PATH": f"/usr/bin:/bin:{os.environ['PATH']}",
    }


def irls_xl(folder, *arguments):
    command = [sys.executable, "-m", "irls_xl", *arguments]
    return subprocess.run(command, env=private_environment(folder), capture_output=True, text=True)


class Calc:
    """Every method of calc_driver.Driver can be called on this."""

    def __init__(self, folder, **settings):
        pipe, environment = uuid.uuid4().hex, private_environment(folder) | settings
        shown = ["--nologo", "--nodefault"] if "DISPLAY" in settings else ["--headless"]
        command = ["soffice", *shown, "--norestore", f"--accept=pipe,name={pipe};urp;"]
        self.office = subprocess.Popen(command, env=environment, start_new_session=True)
        self.driver = subprocess.Popen(
            [UNO_PYTHON, Path(__file__).with_name("calc_driver.py"), pipe],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __getattr__(self, method):
        def call(*arguments):
            print(json.dumps([method, *arguments], default=str), file=self.driver.stdin, flush=True)
            answer = json.loads(self.driver.stdout.readline())
            if "failure" in answer:
                raise RuntimeError(answer["failure"])
            return answer["value"]

        return call

    def workers(self):
        """The process ids of the irls_xl workers that this LibreOffice started."""
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                pid = int(path.parent.name)
                if os.getsid(pid) == self.office.pid and b"libreoffice.worker" in path.read_bytes():
                    found.append(pid)
        return found

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(RuntimeError):  # the bridge may close before it answers
            self.quit()
        self.driver.communicate()
        try:
            self.office.wait(60)
        except subprocess.TimeoutExpired:  # as when a failed test has left a dialog open
            os.killpg(self.office.pid, signal.SIGKILL)
            raise
