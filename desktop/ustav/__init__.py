"""Ustav is a desktop AI agent that follows your rules and shows that it did."""

__version__ = "0.1.0"
