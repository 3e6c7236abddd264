"""Fitted sequence models."""
