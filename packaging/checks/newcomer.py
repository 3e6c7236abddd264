"""A user with an empty home folder, who inherits nothing from the checkout."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

_NETWORK = "network coin {}\nvariable side { type discrete [2] { up, down }; }\nprobability (side) { table 0.5, 0.5; }"


def wait_for(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.25)
    return found


class Newcomer:
    def __init__(self, home, display):
        home.mkdir()
        self.home, self.display = home, display
        self.command, self.tools = home / ".local/bin/workbench", home / ".local/share/uv/tools"
        self.cache, self.network = home / ".cache/inference-workbench", home / "coin.bif"
        self.network.write_text(_NETWORK)
        self._environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "DISPLAY": display}
        self._prefix = []

    def run(self, *words, cwd=None, **variables):
        environment = {**self._environment, **variables}
        done = subprocess.run(words, cwd=cwd or self.home, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{words} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def install_tool(self, *words):
        places = {"UV_TOOL_DIR": str(self.tools), "UV_TOOL_BIN_DIR": str(self.command.parent)}
        install = ["uv", "tool", "install", "--quiet", "--python", os.path.realpath(sys.executable), *words]
        subprocess.run(install, cwd=self.home, env={**os.environ, **places}, check=True)

    @contextmanager
    def unable_to_write(self, folder):
        subprocess.run(["find", folder, "-type", "d", "-exec", "chmod", "a-w", "{}", "+"], check=True)
        # Permissions do not bind root until it gives up the right to ignore them.
        self._prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
        assert subprocess.run([*self._prefix, "touch", folder / "file"], capture_output=True).returncode
        yield
        self._prefix = []
        subprocess.run(["find", folder, "-type", "d", "-exec", "chmod", "u+w", "{}", "+"], check=True)

    def find_window(self, title):
        search = ["xdotool", "search", "--onlyvisible", "--name", title]
        return subprocess.run(search, env=self._environment, capture_output=True, text=True).stdout.strip()

    def focus(self, title):
        window = wait_for(lambda: self.find_window(title), f"a window named {title}")
        self.run("xdotool", "windowfocus", "--sync", window)
        return window

    def _processes(self):
        found = psutil.process_iter(["environ"])
        return [process for process in found if (process.info["environ"] or {}).get("HOME") == str(self.home)]

    @contextmanager
    def window(self, *words, title):
        """Starts the program, and afterwards quits it by its keys."""
        started = subprocess.Popen([*self._prefix, *words], cwd=self.home, env=self._environment)
        try:
            window = self.focus(title)
            yield
            self.run("xdotool", "windowfocus", "--sync", window, "key", "ctrl+q")
            assert started.wait(120) == 0
            wait_for(lambda: not self._processes(), "every process to end", 30)
            assert not (logs := [log.read_text() for log in self.home.glob(".local/state/*/*.log")]), logs
        finally:
            for process in self._processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
