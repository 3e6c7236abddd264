"""Summaries of one column by group, with limits taken as limits."""
