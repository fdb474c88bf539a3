"""The rule form's pickers show a condition as simple tests joined by one word."""

from enum import Enum

from msgspec import Struct

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadCondition
from ustav.core.rules.condition import MODEL, Term, parse_condition


class Test(Enum):
    FILE_READ = "glob({})"
    FILE_NOT_READ = "not glob({})"
    MODEL_HAS = f"contains({MODEL}, {{}})"
    MODEL_LACKS = f"not contains({MODEL}, {{}})"
    MODEL_IS = f"{MODEL} == {{}}"
    MODEL_IS_NOT = f"{MODEL} != {{}}"


class Clause(Struct, frozen=True):
    test: Test
    value: str

    def __str__(self) -> str:
        quote = "'" if '"' in self.value else '"'
        if quote in self.value:
            raise Problem(RuleBadCondition(near=self.value))
        return self.test.value.format(f"{quote}{self.value}{quote}")


class Clauses(Struct, frozen=True):
    items: tuple[Clause, ...] = ()
    any_of: bool = False

    def __str__(self) -> str:
        joined = (" or " if self.any_of else " and ").join(map(str, self.items))
        return f"${{{{ {joined} }}}}" if self.items else ""


def clauses_of(condition: str) -> Clauses | None:
    """Return the condition's clauses, or None if the pickers cannot express it."""
    if not condition:
        return Clauses()
    try:
        term = parse_condition(condition)
    except Problem:
        return None
    clauses = [_clause(part) for part in (term.arguments if term.name in ("and", "or") else (term,))]
    return Clauses(tuple(filter(None, clauses)), term.name == "or") if all(clauses) else None


def _clause(term: Term) -> Clause | None:
    literal = term
    while literal.arguments:
        literal = literal.arguments[-1]
    for test in Test:
        try:
            if parse_condition(str(clause := Clause(test, literal.value))) == term:
                return clause
        except Problem:
            continue  # The value is no file pattern, so this is not the test.
    return None
