import pytest

from support.agent import Agent


@pytest.fixture
def agent(computer, model, runner):
    made = Agent(computer, model)
    yield made
    runner.run(made.close())
