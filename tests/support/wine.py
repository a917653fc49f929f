"""A Windows of its own under Wine, whose user has a space and an accent in the name."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from tools import PROJECT, RELEASED, TOOLS, copy_project
from wine_wheels import kept, wheels, windows_path

USER = "José Test"
BASE_PYTHON = TOOLS / "windows-python" / "python.exe"
HOLD_THE_DESKTOP = (
    "import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); "
    "print(flush=True); time.sleep(1e5)"
)


def missing():
    if not shutil.which("wine") or not BASE_PYTHON.exists() or not RELEASED.exists():
        return "needs Wine, Windows Python and the source of 0.1.0; .ci/install sets them up"
    return None


def copy_pc_with_first_release(folder):
    """A PC on which 0.1.0's own installer has run. That never changes, so it is made only once."""

    def make(new):
        with Windows(new) as machine:
            code, output = machine.install(RELEASED)
            assert code == 0, output

    version = subprocess.check_output(["wine", "--version"], stderr=subprocess.DEVNULL)
    original = kept("pc-with-0.1.0", [version, *sorted(wheels().iterdir())], make)
    shutil.copytree(original / "prefix", folder / "prefix", symlinks=True)


def packed(rows):
    """A large range as `Pack` in ranges.bas sends it. test_vba.py checks that the two agree."""
    numbers, places, others = [], [0], [None]
    for column in zip(*rows, strict=True):
        for cell in column:
            if not isinstance(cell, float):
                places.append(len(numbers))
                others.append(cell)
            numbers.append(cell if isinstance(cell, float) else 0.0)
    return ["packed", {"long": len(rows)}, {"doubles": numbers}, {"longs": places}, others]


class Windows:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.profile = folder / "prefix" / "drive_c" / "users" / USER
        self.home = self.profile / ".irls_xl"
        self.xlstart = self.profile / "AppData/Roaming/Microsoft/Excel/XLSTART"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "PYTHON"))}
        self.environment = inherited | {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # numpy 2 crashes on Wine's own C runtime.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase=n,b",
            "WINEPATH": windows_path(BASE_PYTHON.parent),
            "USER": USER,
            "LC_ALL": "C.UTF-8",
            "PYTHONIOENCODING": "utf-8",
            "PIP_NO_INDEX": "1",
            "PIP_COMPILE": "0",
            "PIP_FIND_LINKS": windows_path(wheels()),
        }
        self.environment |= settings
        # Kept running, and away from our pipes, Wine's services need not start for each command.
        is_new = not (folder / "prefix").exists()
        (folder / "prefix").mkdir(parents=True, exist_ok=True)
        quiet = {
            "env": self.environment,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        subprocess.call(["wineserver", "-p"], **quiet)
        if is_new:
            subprocess.call(["wine", "winecfg", "-v", "win10"], **quiet)
        # Wine starts its desktop when a program first needs it. The desktop then inherits that
        # program's pipes, and whoever reads them may wait for ever. So it is started here.
        command = ["wine", BASE_PYTHON, "-c", HOLD_THE_DESKTOP]
        self.desktop = subprocess.Popen(command, **quiet | {"stdout": subprocess.PIPE})
        self.desktop.stdout.readline()
        self.excel = None

    def run(self, *command, cwd=None, stdin="", **settings):
        """Returns the exit code and all that was printed."""
        done = subprocess.run(
            ["wine", *map(str, command)],
            env=self.environment | settings,
            cwd=cwd or self.folder,
            input=stdin + "\n",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=900,
        )
        return done.returncode, done.stdout

    def run_script(self, path, *arguments, **settings):
        return self.run("cmd", "/c", "call", windows_path(path), *arguments, **settings)

    def install(self, source=PROJECT, **settings):
        """Run the double-click installer from a download, then delete the download."""
        download = copy_project(self.folder / "my downloads" / "irls xl (1)", source)
        try:
            return self.run_script(download / "install" / "install_excel.bat", **settings)
        finally:
            shutil.rmtree(download)

    @property
    def python(self):
        [python] = [
            *self.home.glob("env-*/python.exe"),
            *self.home.glob("env-*/Scripts/python.exe"),
        ]
        return python

    def irls_xl(self, *arguments):
        return self.run(self.python, "-I", "-m", "irls_xl", *arguments)

    def ask_client(self, *request):
        """wine_client.py plays Excel. Like Excel, it keeps its server until it is closed."""
        if self.excel is None:
            client = windows_path(Path(__file__).with_name("wine_client.py"))
            self.excel = subprocess.Popen(
                ["wine", self.python, client],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # under Wine, Python cannot start on a captured one
                text=True,
            )
        print(json.dumps(request), file=self.excel.stdin, flush=True)
        answer = json.loads(self.excel.stdout.readline())
        assert "failure" not in answer, answer["failure"]
        return answer["value"]

    def com(self, calls):
        """Each call is a module, a name and arguments. Each answer is a value and its seconds."""
        return self.ask_client("com", calls)

    def close_excel(self):
        if self.excel is not None:
            self.excel.communicate()
            self.excel = None

    def uninstall(self):
        """Run uninstall.bat, and wait for what it leaves to a process of its own."""
        self.close_excel()
        _, output = self.run_script(self.home / "uninstall.bat")
        for _ in range(3000):
            if self.home.exists():
                time.sleep(0.1)
        return output

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.call(["wineserver", "-k"], env=self.environment)
        subprocess.call(["wineserver", "-w"], env=self.environment)  # until the registry is saved
        self.close_excel()
        self.desktop.communicate()
