"""The parser reads a command line as the programs that it would run."""

import re
import shlex
import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Node


class Dialect(StrEnum):
    BASH = "bash"
    POWERSHELL = "PowerShell"


NATIVE = Dialect.POWERSHELL if sys.platform == "win32" else Dialect.BASH
# Stands for a word that is known only when the command runs.
UNKNOWN = "\0"
Words = tuple[str, ...]

# Syntax that does nothing but join programs and give them words.
_PLAIN = {
    Dialect.BASH: "program list pipeline command command_name word string string_content raw_string number "
    "concatenation command_substitution process_substitution subshell negated_command comment "
    "redirected_statement file_redirect file_descriptor simple_expansion variable_name special_variable_name",
    Dialect.POWERSHELL: "program statement_list empty_statement pipeline pipeline_chain pipeline_chain_tail "
    "command command_name command_elements command_argument_sep command_parameter generic_token comment "
    "array_literal_expression unary_expression string_literal verbatim_string_characters variable "
    "expandable_string_literal integer_literal decimal_integer_literal real_literal sub_expression "
    "parenthesized_expression redirection file_redirection_operator merging_redirection_operator "
    "redirected_file_name",
}
# Where the grammar and the real shell are known to part ways.
_MISREAD = {
    Dialect.BASH: r"\\\n|\\`|<<[\s\S]*`|\$'|\{[^\s{}]*,|[^\S \t\n]|[\x00-\x08]",
    Dialect.POWERSHELL: r"`|--%|[\u2013-\u201e]|[^\S \t\n]|[\x00-\x08]",
}


class CommandLine(Struct, frozen=True):
    parts: tuple[Words, ...]
    # Whether `parts` is surely all that it runs, and whether running them is surely all that it does.
    understood: bool
    plain: bool
    writes_file: bool


def parse(line: str, dialect: Dialect) -> CommandLine:
    import tree_sitter
    import tree_sitter_bash
    import tree_sitter_powershell

    grammar = tree_sitter_bash if dialect is Dialect.BASH else tree_sitter_powershell
    parser = tree_sitter.Parser(tree_sitter.Language(grammar.language()))
    root = parser.parse(f"{line}\n".encode(errors="replace")).root_node
    nodes = list(_descendants(root))
    words_of = _bash_words if dialect is Dialect.BASH else _powershell_words
    parts = tuple(filter(None, (words_of(node) for node in nodes if node.type == "command")))
    understood = not root.has_error and not re.search(_MISREAD[dialect], line)
    plain = understood and {node.type for node in nodes} <= set(_PLAIN[dialect].split())
    return CommandLine(parts, understood, plain, any(map(_writes_file, nodes)))


def _descendants(root: "Node") -> Iterator["Node"]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _writes_file(node: "Node") -> bool:
    if node.type not in ("file_redirect", "redirection"):
        return False
    harmless = r"[\d*]*[<>]&(\d+-?|-)|[\d&*]*>>? *(/dev/null|\$null)|\d*< *(?!/dev/)[\w./-]+"
    return not re.fullmatch(harmless, _text(node).strip())


def _is_computed(node: "Node") -> bool:
    kinds = ("expansion", "substitution", "variable", "sub_expression", "parenthesized_expression")
    return any(inner.type.endswith(kinds) for inner in _descendants(node))


def _bash_words(command: "Node") -> Words:
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    # In `rm >log -rf x` the grammar gives the last two words to the redirection.
    outer = command
    while outer.parent and outer.parent.type in ("list", "pipeline") and not outer.next_named_sibling:
        outer = outer.parent
    if outer.parent and outer.parent.type == "redirected_statement":
        for redirect in outer.parent.children_by_field_name("redirect"):
            nodes += redirect.children_by_field_name("destination")[1:]
    return tuple(UNKNOWN if _is_computed(node) else " ".join(split_words(_text(node))) for node in nodes)


def _powershell_words(command: "Node") -> Words:
    nodes = command.children_by_field_name("command_name")
    for elements in command.children_by_field_name("command_elements"):
        nodes += (n for n in elements.named_children if n.type not in ("command_argument_sep", "redirection"))
    return tuple(UNKNOWN if _is_computed(node) else re.sub("[\"']", "", _text(node)) for node in nodes)


def split_words(text: str, dialect: Dialect = Dialect.BASH) -> Words:
    try:
        return tuple(shlex.split(text if dialect is Dialect.BASH else text.replace("\\", "\\\\")))
    except ValueError:  # A quote left open.
        return tuple(text.split())
