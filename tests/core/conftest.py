import pytest

from support.agent import Agent


@pytest.fixture
def agent(computer, model, runner):
    made = Agent(computer, model)
    yield made
    runner.run(made.close())


@pytest.fixture
def enforce(computer, model):
    def configure(scope=None, **checks):
        rule = {"name": "Mine", "rule": "As I said.", "checks": checks} | (
            {"filePattern": scope} if scope else {}
        )
        computer.configure(model, rules=[rule])

    return configure
