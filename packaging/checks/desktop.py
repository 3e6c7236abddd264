"""Works the real window from outside, on a virtual screen."""

import subprocess
import time
from contextlib import contextmanager

from newcomer import wait_for
from PIL import ImageGrab

from workbench.engine.progress import Progress
from workbench.projects.archive import load_project


@contextmanager
def virtual_screen():
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-noreset"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


def _enter(user, text):
    user.run("xdotool", "type", text)
    user.run("xdotool", "key", "Return")


def fit_the_example(user, program, screenshot):
    """Opens the chest clinic, which fits itself, and saves until the project holds a converged fit."""
    project = user.home / f"{screenshot.stem}.wbench"

    def is_fitted():
        user.run("xdotool", "key", "ctrl+s")
        time.sleep(1)
        return any(result.values.get("converged") for result in load_project(project, Progress()).results.values())

    with user.window(program, title="Inference Workbench$"):
        try:
            user.run("xdotool", "key", "ctrl+k")
            _enter(user, "Chest clinic")
            wait_for(lambda: user.find_window(r"\* - Inference Workbench"), "the example")
            user.run("xdotool", "key", "ctrl+s")
            user.focus("^Save")
            _enter(user, project.name)
            user.focus(f"^{project.stem}")
            wait_for(is_fitted, "the fit")
            wait_for(lambda: is_fitted() and user.find_window(f"^{project.stem} - "), "the last save")
        finally:
            ImageGrab.grab(xdisplay=user.display).save(screenshot)
