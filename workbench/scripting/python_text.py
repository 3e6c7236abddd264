"""Writes the Python that repeats a result."""

from workbench.features.catalogue import ANALYSES
from workbench.scripting.repeating import Repeat


def python_text(repeat: Repeat) -> str:
    values = repeat.settings.model_dump(mode="json")
    arguments = [
        repr(ANALYSES[repeat.analysis.name].word),
        *(f"{name}={path!r}" for name, path in repeat.files.items()),
        *(f"{name}=project[{saved!r}]" for name, saved in repeat.saved.items()),
        *(f"{option.name}={values[option.name]!r}" for option in repeat.changed_options() if option.applies(values)),
    ]
    opening = [f"project = wb.project({str(repeat.project)!r})"] if repeat.saved else []
    call = ["result = wb.run(", *(f"    {argument}," for argument in arguments), ")"]
    return "\n".join(["import workbench as wb", "", *opening, *call, "result", ""])
