import numpy as np
import pytest

from workbench.analyses.positioning.simulate import SimulatorSettings
from workbench.examples import denoise, positioning


@pytest.fixture(autouse=True)
def _small_examples(monkeypatch):
    """These tests repeat each result several times, so the two slowest examples are cut down."""
    whole_drive = positioning.drive
    whole_landscape = denoise.landscape

    def drive(settings=None):
        state = whole_drive(SimulatorSettings(count=6, side=600, fewest=4, most=6))
        for key, table in state.items.items():
            state = state.with_item(key, table.take(np.arange(min(table.rows, 120))))
        return state

    def landscape():
        state = whole_landscape()
        for key, picture in state.items.items():
            state = state.with_item(key, picture.with_planes(picture.name, picture.planes[:, ::6, ::6].copy()))
        return state

    monkeypatch.setattr(positioning, "drive", drive)
    monkeypatch.setattr(denoise, "landscape", landscape)
