"""The `if` of a configuration rule is written in a small language of its own, and is never run as Python."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadCondition
from ustav.core.workspace.patterns import matches, read_patterns

MODEL = "current.model.model"
MAX_CONDITION_LENGTH = 2000
MAX_NESTING = 32
_TOKEN = re.compile(r"""\s*("[^"]*"|'[^']*'|==|!=|[(),]|[A-Za-z_][\w.]*|\S)""")


class Term(Struct, frozen=True):
    """A term is an operator or function with its arguments, or `text` with its value, or MODEL."""

    name: str
    arguments: tuple["Term", ...] = ()
    value: str = ""


@dataclass(frozen=True)
class Facts:
    model: str
    files_read: Sequence[str]


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens = _TOKEN.findall(source)[::-1]
        self.depth = 0

    def fault(self) -> Problem:
        return Problem(RuleBadCondition(near=self.tokens[-1] if self.tokens else "…"))

    def take(self, *wanted: str) -> str:
        return str(self.tokens.pop()) if self.tokens and self.tokens[-1] in wanted else ""

    def need(self, wanted: str) -> None:
        if not self.take(wanted):
            raise self.fault()

    def joined(self, word: str = "or") -> Term:
        terms: list[Term] = []
        while not terms or self.take(word):
            terms.append(self.joined("and") if word == "or" else self.test())
        return terms[0] if len(terms) == 1 else Term(word, tuple(terms))

    def test(self) -> Term:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.fault()
        term = self._test()
        self.depth -= 1
        return term

    def _test(self) -> Term:
        if self.take("not"):
            return Term("not", (self.test(),))
        if self.take("("):
            term = self.joined()
        elif function := self.take("glob", "contains"):
            self.need("(")
            arguments = [self.text()]
            if function == "contains":
                self.need(",")
                arguments.append(self.text())
            elif arguments[0].name == MODEL:
                raise self.fault()
            else:
                read_patterns(arguments[0].value)
            term = Term(function, tuple(arguments))
        else:
            left, operator = self.text(), self.take("==", "!=")
            if not operator:
                raise self.fault()
            return Term(operator, (left, self.text()))
        self.need(")")
        return term

    def text(self) -> Term:
        if self.take(MODEL):
            return Term(MODEL)
        if not self.tokens or len(self.tokens[-1]) < 2 or self.tokens[-1][0] not in "\"'":
            raise self.fault()
        return Term("text", value=self.tokens.pop()[1:-1])


@lru_cache(maxsize=1024)
def parse_condition(typed: str) -> Term:
    if len(typed) > MAX_CONDITION_LENGTH:
        raise Problem(RuleBadCondition(near=typed[:20] + "…"))
    wrapped = re.fullmatch(r"\s*\$\{\{(.*)\}\}\s*", typed, re.DOTALL)
    parser = _Parser(wrapped[1] if wrapped else typed)
    term = parser.joined()
    if parser.tokens:
        raise parser.fault()
    return term


def holds(term: Term, facts: Facts) -> bool:
    match term.name:
        case "or":
            return any(holds(argument, facts) for argument in term.arguments)
        case "and":
            return all(holds(argument, facts) for argument in term.arguments)
        case "not":
            return not holds(term.arguments[0], facts)
        case "glob":
            patterns = read_patterns(term.arguments[0].value)
            return any(matches(patterns, path) for path in facts.files_read)
    left, right = (facts.model if text.name == MODEL else text.value for text in term.arguments)
    return right in left if term.name == "contains" else (left == right) == (term.name == "==")
