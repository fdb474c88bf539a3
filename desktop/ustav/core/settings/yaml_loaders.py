"""Safe YAML loaders whose every failure is a YAML error with a line."""

from typing import Any

import yaml
from yaml.constructor import ConstructorError, SafeConstructor


class _Located(SafeConstructor):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError) as error:  # Such as the date 2026-13-45.
            raise ConstructorError(None, None, str(error), node.start_mark) from error


class FastLoader(yaml.CSafeLoader, _Located):
    """For the user's own settings."""


class WaryLoader(yaml.SafeLoader, _Located):
    """For a project's files: endless nesting gives RecursionError, where the C parser would crash."""
