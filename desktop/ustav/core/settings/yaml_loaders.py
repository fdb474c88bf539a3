"""These YAML loaders are safe, and their every failure is a YAML error with a line."""

from itertools import chain
from typing import Any

import yaml
from yaml.constructor import ConstructorError, SafeConstructor

MAX_VALUES, LETTERS_IN_A_VALUE = 20_000, 100


class _Located(SafeConstructor):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError) as error:  # Such as the date 2026-13-45.
            raise ConstructorError(None, None, str(error), node.start_mark) from error


class FastLoader(yaml.CSafeLoader, _Located):
    """This loads the user's own settings.

    A rule's words stay as typed: `3.10`, `no` and `10:30` are text there.
    """

    def construct_document(self, node: yaml.Node) -> Any:
        for key, rules in node.value if isinstance(node, yaml.MappingNode) else ():
            for item in rules.value if key.value == "rules" and isinstance(rules, yaml.SequenceNode) else ():
                pairs = item.value if isinstance(item, yaml.MappingNode) else []
                words = (value for name, value in pairs if len(pairs) == 1 or name.value in ("name", "rule"))
                for part in (item, *words):
                    if isinstance(part, yaml.ScalarNode) and not part.tag.endswith(":null"):
                        part.tag = "tag:yaml.org,2002:str"
        return super().construct_document(node)


class WaryLoader(yaml.SafeLoader, _Located):
    """This loads a project's files: endless nesting gives RecursionError, where the C parser would crash."""

    def construct_document(self, node: yaml.Node) -> Any:
        """An alias costs nothing to read, and all that it stands for to show or to copy."""
        waiting, count = [node], 0
        while waiting:
            if (count := count + 1) > MAX_VALUES:
                raise ConstructorError(
                    None, None, f"over {MAX_VALUES} values, with its aliases", node.start_mark
                )
            if isinstance(one := waiting.pop(), yaml.ScalarNode):
                count += len(one.value) // LETTERS_IN_A_VALUE
            else:
                waiting += chain(*one.value) if isinstance(one, yaml.MappingNode) else one.value
        return super().construct_document(node)
