"""Each hand-written rule has a name, so that a benchmark can switch it off and see what it gains.

Ask `is_on` last in a rule's condition. The benchmark then knows which questions the rule touched,
and asks only those again.
"""

switched_off: set[str] = set()
applied: set[str] = set()


def is_on(rule: str) -> bool:
    applied.add(rule)
    return rule not in switched_off


def feature(rule: str, value: float) -> float:
    """The value that a rule gives to the fitted score, or zero while the rule is off."""
    return float(value) if value and is_on(rule) else 0.0
