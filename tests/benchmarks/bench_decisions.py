"""Influence diagrams against pyAgrum, in CPU time on one thread. Both start from a loaded model and plan afresh."""

import time

import numpy as np
import pyagrum as gum

from tests.benchmarks.timing import marked
from tests.decisions.diagrams import decide, machine, pigs
from workbench.models.decisions.diagram_form import whole_table
from workbench.models.decisions.nodes import is_decision, is_utility

HEADINGS = ("Diagram", "Memory", "Expected utility", "Ours", "pyAgrum", "Ratio", "Target")
_TARGET = 10


def in_pyagrum(network):
    diagram = gum.InfluenceDiagram()
    for node in network.nodes:
        add = diagram.addUtilityNode if is_utility(node) else diagram.addChanceNode
        variable = gum.LabelizedVariable(node.name, "", len(node.states_if_any) or 1)
        (diagram.addDecisionNode if is_decision(node) else add)(variable)
        # Its tables run fastest over the node, and then over the parents as they were added.
        for parent in reversed(node.parent_names):
            diagram.addArc(parent, node.name)
        if not is_decision(node):
            table = diagram.utility(node.name) if is_utility(node) else diagram.cpt(node.name)
            table.fillWith(whole_table(network, node).ravel().tolist())
    return diagram


def timed(work, repeats):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        value = work()
        times.append(time.process_time() - began)
    return value, min(times)


def compared(title, network, memory, peer_repeats):
    def theirs():
        inference = gum.ShaferShenoyLIMIDInference(diagram)
        if memory == "full":
            inference.addNoForgettingAssumption([node.name for node in network.nodes if is_decision(node)])
        inference.makeInference()
        return inference.MEU()["mean"]

    value, ours = timed(lambda: decide(network, memory=memory).values["expected_utility"], 5)
    start = (title, memory, f"{value:,.2f}", f"{1000 * ours:,.1f} ms")
    if not peer_repeats:
        return (*start, "not run", "", "")
    diagram = in_pyagrum(network)
    their_value, seconds = timed(theirs, peer_repeats)
    wrong = "" if np.isclose(their_value, value, rtol=1e-8) else f", wrong: {their_value:,.2f}"
    counts = seconds > 0.1
    ratio = marked(f"{seconds / ours:.1f}x", counts and seconds / ours < _TARGET)
    return (*start, f"{1000 * seconds:,.0f} ms{wrong}", ratio, f"{_TARGET}x" * counts)


def run():
    gum.setNumberOfThreads(1)
    for months, repeats in ((8, 3), (10, 1)):
        yield compared(f"Pigs, {months} decisions", pigs(months), "full", repeats)
    for stages, size, repeats in ((100, 20, 3), (300, 20, 3), (100, 100, 3), (1000, 20, 1)):
        yield compared(f"Machine, {stages:,} × {size}", machine(stages, size), "limited", repeats)
    for stages in (100, 1000):
        yield compared(f"Machine, {stages:,} × 20", machine(stages, 20), "full", 0)
