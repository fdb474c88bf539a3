"""Reading what the checks said."""


def verdict(agent):
    (result,) = agent.receipt.checks
    return result.verdict.outcome, type(result.verdict.why), [path.name for path in result.verdict.files]
