"""Generates the tutorial's table, with a title row, semicolons, `?` for gaps and -999 for unknown ages."""

import numpy as np

_ROWS = 900


def tutorial_table() -> str:
    random = np.random.default_rng(7)
    lines = ["Heart clinic visits (simulated)", "", "Age;Smoker;Heart disease;Chest pain;ECG"]

    def recorded(value: str, gap: float) -> str:
        return "?" if random.random() < gap else value

    for _ in range(_ROWS):
        age, smokes = int(random.triangular(25, 55, 90)), random.random() < 0.3
        ill = random.random() < 0.04 + 0.5 * max(0, age - 45) / 45 + 0.25 * smokes
        cells = (
            "-999" if random.random() < 0.08 else str(age),
            recorded("yes" if smokes else "no", 0.12),
            recorded("yes" if ill else "no", 0.1),
            recorded("yes" if random.random() < (0.75 if ill else 0.15) else "no", 0.1),
            recorded("abnormal" if random.random() < (0.8 if ill else 0.1) else "normal", 0.3),
        )
        lines.append(";".join(cells))
    return "\n".join(lines) + "\n"
