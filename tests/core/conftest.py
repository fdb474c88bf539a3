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


@pytest.fixture
def job(agent, computer, model):
    """For a small model: save the files, play the replies, and return the requests of the turn."""

    async def play(text, files, *replies, rules=(), **options):
        computer.configure(model, {"small": True}, rules=list(rules))
        computer.save(files)
        before = len(model.received)
        assert (await agent.start(*replies, text=text, **options)).problem is None
        assert not model.script
        return model.received[before:]

    return play
