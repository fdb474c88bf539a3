"""This module finds rules that say nearly the same."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from ustav.core.rules.rule import Rule

# Of the pairs of neighbouring words that either rule has, the share that both have.
ALIKE = 0.7
# Two texts that alike are all but sure to share some of their lowest hashes, so few pairs are compared.
SKETCH, LEAST_SHARED = 24, 3


def near_duplicates(rules: Sequence[Rule], rest: Callable[[], None]) -> Iterator[tuple[Rule, Rule]]:
    """Pair a rule with an earlier near duplicate that goes to the model whenever the rule does."""
    pairs: list[set[int]] = []
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        rest()
        pairs.append(own := set(map(hash, pairwise(rule.text.casefold().split()))))
        sketch = heapq.nsmallest(SKETCH, own)
        shared = Counter(other for value in sketch for other in holders[value])
        for other in sorted(other for other, count in shared.items() if count >= LEAST_SHARED):
            rest()
            if _same_occasion(rules[other], rule):
                common = len(own & pairs[other])
                if common >= ALIKE * (len(own) + len(pairs[other]) - common):
                    yield rule, rules[other]
                    break
        for value in sketch:
            holders[value].append(index)


def _same_occasion(earlier: Rule, rule: Rule) -> bool:
    when = [(r.trigger, frozenset(r.patterns), r.condition, r.checks) for r in (earlier, rule)]
    return when[0] == when[1] and (
        earlier.directory is None or bool(rule.directory and earlier.governs(rule.directory))
    )
