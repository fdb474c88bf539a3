"""This package is the window."""

import builtins

import PySide6  # noqa: F401

# PySide hooks every later import and reads that module's source, to serve `from __feature__ import`.
# Ustav has no use for that, and it costs start-up time and 10 MB.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
