"""The search for a graph with number nodes.

A category never has a number as a parent. So the arcs among the categories are found first, as if there were no
numbers, and the parents of the numbers after that. Nodes are counted categories first.
"""
