"""Netica's DNE."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.decisions.reading import netica_utilities, set_utilities
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder, point_of, unsupported
from workbench.formats.networks.cut_points import cuts_of, cuts_text, interval_names, intervals_between
from workbench.formats.networks.export import Dialect, Export, nested_rows
from workbench.formats.networks.fields import Fields, read_fields
from workbench.formats.networks.names import identifier
from workbench.formats.networks.tokens import Tokens, quote
from workbench.formats.text import read_text
from workbench.models.decisions.definitions import Utility
from workbench.models.decisions.nodes import is_decision
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.document import NetworkDocument, Note
from workbench.models.networks.node import Node
from workbench.wording import listed, unused_name


def _legal(name: str) -> str:
    return identifier(name, longest=30)


_DIALECT = Dialect(
    "DNE",
    frozenset({"title", "description", "position", "colour", "cuts", "deterministic", "about", "notes", "evidence"})
    | {"decisions", "forbidden"},
    _legal, _legal, parents_first=True, needs_positions=True,
)  # fmt: skip


def read(path: Path, progress: Progress) -> NetworkFile:
    text = read_text(path, progress)
    tokens = Tokens(text.content, "{}();,=", progress)
    networks = read_fields(tokens, "probs", Fields(0, [])).inner("bnet")
    builder = NetworkBuilder(plain_name(path), text.remarks)
    if len(networks) != 1:
        raise InputError(f"it holds {len(networks)} “bnet” blocks, not one. Save one network as .dne in Netica.")
    (net,) = networks
    builder.call_it(net.text("title") or "".join(net.head[1:]))
    builder.description = net.text("comment")
    _refuse_disconnected_links(net)
    nodes = []
    for block in net.blocks:
        with tokens.at(block.position):
            if block.kind == "define" or (block.kind == "node" and len(block.head) != 2):
                raise unsupported(block.head[-1], "class")
            if block.kind in ("node", "param") and block.text("kind").lower() == "constant":
                _note(block, builder)
            elif block.kind == "node":
                _node(block, builder)
                nodes.append(block)
    for block in nodes:
        with tokens.at(block.position):
            _table(block, builder)
    _colours(net, builder)
    return builder.build(tokens.text)


def _refuse_disconnected_links(net: Fields) -> None:
    """Netica keeps a stub in place of a parent that has been cut off, as in a fragment of a network."""
    stubs = {block.head[-1]: block for block in net.blocks if block.text("kind").lower() == "disconnected"}
    links = [
        f"“{stubs[parent].text('title') or parent}” → “{block.head[-1]}”"
        for block in net.inner("node")
        for parent in block.words("parents")
        if parent in stubs
    ]
    if links:
        raise InputError(
            f"it has disconnected links, whose parents are not in the file: {listed(links, 6)}. "
            "Reconnect or delete them in Netica."
        )


def _centre(block: Fields) -> list[str]:
    return next((visual.words("center") for visual in block.inner("visual")), [])


def _note(block: Fields, builder: NetworkBuilder) -> None:
    """Netica's titles and remarks on the canvas are constant nodes."""
    text = "\n".join(filter(None, (block.text("title"), block.text("comment")))) or block.head[-1]
    value = f" = {block.text('value')}" if block.text("value") else ""
    builder.notes.append(Note(text + value, point_of(_centre(block)) or (0, 0)))


def _node(block: Fields, builder: NetworkBuilder) -> None:
    name, kind = block.head[1], block.text("kind").lower()
    if kind not in ("", "nature", "decision", "utility"):
        raise unsupported(name, kind)
    if any(delay.strip("0.") for delay in block.words("delays")):
        raise unsupported(name, "temporal")
    if kind == "utility":
        builder.add_utility(name, title=block.text("title").strip(), description=block.text("comment"))
        builder.place(name, _centre(block))
        return
    titles, implied = block.words("statetitles"), block.words("levels")
    states, intervals = block.words("states") or (titles if all(titles) else []), None
    if block.text("discrete").lower() == "false":
        if len(cuts := block.numbers("levels").tolist()) < 2:
            raise unsupported(name, "continuous")
        intervals, implied = intervals_between(name, cuts, len(states) or len(cuts) - 1), interval_names(cuts)
    details: dict[str, Any] = {"title": block.text("title").strip(), "description": block.text("comment")}
    if states or implied:
        builder.add_node(name, states or implied, intervals, **details)
    else:
        builder.add_numbered_node(name, block.numbers("numstates").sum() or len(titles), "#", **details)
    builder.place(name, _centre(block))


def _table(block: Fields, builder: NetworkBuilder) -> None:
    node, parents = builder.node(block.head[1]), block.words("parents")
    kind = block.text("kind").lower()
    if kind == "utility":
        if block.text("equation") and not block.words("functable"):
            raise unsupported(node.name, "equation")
        set_utilities(builder, node.name, parents, netica_utilities(block.words("functable")))
        return
    if kind == "decision":
        builder.set_decision(node.name, parents)
    elif block.table is not None:
        builder.set_numbers(node.name, parents, block.table)
    elif outcomes := block.words("functable"):
        states = {word: _state(node, word) for word in dict.fromkeys(outcomes)}
        builder.set_outcomes(node.name, parents, [states[word] for word in outcomes])
    elif block.text("equation"):
        raise unsupported(node.name, "equation")
    else:
        builder.set_uniform(node.name, parents)
    if finding := block.text("evidence") or block.text("value"):
        with suppress(InputError):
            builder.evidence[node.name] = node.states[_state(node, finding)]
    if (finding or block.words("likelihood")) and node.name not in builder.evidence:
        builder.warnings.append(f"The finding stored for “{node.name}” is not one state, so it was left out.")


def _state(node: Node, word: str) -> int:
    """From its name, its index such as `#0`, or a number in its interval."""
    if re.fullmatch(r"#[0-9]{1,5}", word) and int(word[1:]) < len(node.states):
        return int(word[1:])
    return node.state_index(word)


def _colours(net: Fields, builder: NetworkBuilder) -> None:
    """A node takes the colour of the last listed set that it is in."""
    members = {block.head[-1]: block.words("nodes") for block in net.inner("nodeset")}
    for visual in net.inner("visual")[:1]:
        for node_set in visual.inner("nodeset"):
            for name in () if node_set.text("disabled") == "1" else members.get(node_set.head[-1], ()):
                builder.colour(name, node_set.text("color").lower().removeprefix("0x").zfill(6)[-6:])


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export = Export(content.document, _DIALECT)
    return export.write(file, _lines(export.document), "// {}", progress)


def _lines(document: NetworkDocument) -> Iterator[str]:
    network, drawing = document.network, document.drawing
    colours = sorted({colour[1:] for colour in drawing.colours.values()})
    yield f"// ~->[DNET-1]->~\n\nbnet {_legal(network.name)} {{\nautoupdate = TRUE;"
    yield f"title = {quote(network.name)};\ncomment = {quote(network.description)};"
    yield "\nvisual V1 {\n\tdefdispform = BELIEFBARS;\n\tnodelabeling = TITLE;"
    yield from (f"\tNodeSet Colour_{colour} {{Color = 0x{colour};}};" for colour in colours)
    yield "\t};"
    for node in network.nodes:
        yield from _node_lines(node, document)
    for number, note in enumerate(drawing.notes, 1):
        yield f"\nnode {unused_name(f'NOTE{number}', network.names).replace(' ', '_')} {{\n\tkind = CONSTANT;"
        yield f"\tdiscrete = FALSE;\n\tparents = ();\n\ttitle = {quote(note.text)};"
        yield f"\tvisual V1 {{center = ({note.position[0]:.0f}, {note.position[1]:.0f});}};\n\t}};"
    for colour in colours:
        members = ", ".join(name for name, other in drawing.colours.items() if other[1:] == colour)
        yield f"NodeSet Colour_{colour} {{Nodes = ({members});}};"
    yield "};"


def _node_lines(node: Node, document: NetworkDocument) -> Iterator[str]:
    cuts = cuts_of(node)
    rule = node.definition if isinstance(node.definition, Rule) else None
    utility = node.definition if isinstance(node.definition, Utility) else None
    kind = "UTILITY" if utility else "DECISION" if is_decision(node) else "NATURE"
    yield f"\nnode {node.name} {{\n\tkind = {kind};\n\tdiscrete = {'FALSE' if cuts or utility else 'TRUE'};"
    yield f"\tchance = {'DETERMIN' if rule or kind != 'NATURE' else 'CHANCE'};"
    if not utility:
        yield f"\tstates = ({', '.join(node.states)});"
    if cuts:
        yield f"\tlevels = ({cuts_text(cuts, ', ', 'INFINITY')});"
    yield f"\tparents = ({', '.join(node.parent_names)});"
    if rule:
        yield f"\tfunctable = ({', '.join(node.states[state] for state in rule.outcomes)});"
    elif utility:
        yield f"\tfunctable = ({', '.join(map(repr, utility.amounts.ravel().tolist())).replace('-inf', '@imposs')});"
    elif kind == "NATURE":
        yield "\tprobs ="
        yield from nested_rows(full_table(document.network, node), ", ")
    yield from (
        f"\t{key} = {quote(text)};" for key, text in (("title", node.title), ("comment", node.description)) if text
    )
    if state := document.scenario.settled_state(node.name):
        yield f"\tevidence = {state};"
    x, y = document.drawing.positions[node.name]
    yield f"\tvisual V1 {{center = ({x:.0f}, {y:.0f});}};\n\t}};"
