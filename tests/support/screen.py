"""A virtual screen of its own, with a keyboard. It has no window manager to hand out the focus."""

import os
import shutil
import subprocess


def missing():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        return "needs Xvfb and xdotool; .ci/install sets them up"
    return None


class Screen:
    def __init__(self):
        # Without -noreset, it turns programs away for a moment whenever the last one has left.
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.display = f":{self.server.stdout.readline().strip()}"

    def xdotool(self, *words):
        environment = os.environ | {"DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        return subprocess.check_output(["xdotool", *words], env=environment, text=True, timeout=60)

    def focus(self, title):
        """Waits for a window whose title matches."""
        found = self.xdotool("search", "--sync", "--onlyvisible", "--name", title)
        self.xdotool("windowfocus", "--sync", found.split()[-1])

    def press(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", "--", text)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.terminate()
        self.server.communicate()
