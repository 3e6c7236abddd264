"""Every explanation that the options allow, as one result, for the command line."""

from dataclasses import replace

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain import arcs, findings, joint, most_probable, next_observation, tornado
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result

_MOST_ROWS = 30


class ExplainSettings(tornado.TornadoSettings, joint.JointSettings):
    pass


def run(inputs: NetworkInputs, settings: ExplainSettings, progress: Progress) -> Result:
    if settings.target is None and (settings.state is not None or settings.wanted is not None):
        raise InputError("A state or a wanted belief needs a target. Name the node.", "target")
    parts = [most_probable.run(inputs, settings, progress)]
    if settings.joint:
        parts.append(joint.run(inputs, settings, progress))
    if settings.target is not None:
        parts.append(findings.run(inputs, settings, progress))
        if (target := inputs.network.find(settings.target)).is_number and settings.wanted is None:
            parts.append(Result(f"“{target.name}” is a number node, so there is no next observation or sensitivity."))
        else:
            parts += [part.run(inputs, settings, progress) for part in (next_observation, tornado)]
    parts.append(arcs.run(inputs, settings, progress))
    tables = [
        replace(table, title=f"{table.title} (first {_MOST_ROWS}; --json has all)", rows=table.rows[:_MOST_ROWS])
        if len(table.rows) > _MOST_ROWS
        else table
        for part in parts
        for table in part.tables
    ]
    return Result(
        "\n\n".join(f"{part.headline}\n{part.detail}".strip() for part in parts),
        tables=tuple(tables),
        warnings=tuple(dict.fromkeys(warning for part in parts for warning in part.warnings)),
        values={"information": {}, **{key: value for part in parts for key, value in part.values.items()}},
    )


EXPLAIN = Analysis("explain", "The beliefs explained", run, propagation.warm_up)
