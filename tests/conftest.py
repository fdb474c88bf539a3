import asyncio
import inspect

import keyring
import pytest
from hypothesis import HealthCheck, settings
from keyring.backends.null import Keyring as NoKeychain

from support.computer import Computer
from support.model import FakeModel
from support.screen import use_offscreen_display
from support.team import Team
from support.web import Site
from ustav.core.models import retries
from ustav.wording.language import use_language

use_offscreen_display()
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--actions", type=int, default=200, help="how many random actions the window gets")
    parser.addoption("--actions-seed", type=int, default=1)
    parser.addoption(
        "--real-model", metavar="GGUF", help="also run the tests that need a model able to call tools"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs a coroutine test on its `runner`, which in window tests is Qt's own loop."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}

    async def test_then_quit():
        try:
            await pyfuncitem.obj(**arguments)
        finally:
            # Not left to the fixture: by then pytest-qt has fired Qt's timers with the loop stopped.
            if user := pyfuncitem.funcargs.get("user"):
                await user.quit()

    pyfuncitem._request.getfixturevalue("runner").run(test_then_quit())
    return True


@pytest.fixture
def runner():
    with asyncio.Runner() as made:
        yield made


@pytest.fixture(autouse=True)
def computer(tmp_path, monkeypatch):
    made = Computer(tmp_path)
    for name, value in made.environment.items():
        monkeypatch.setenv(name, value)
    keyring.set_keyring(NoKeychain())
    use_language("en")
    monkeypatch.setattr(retries, "PAUSES", (0.001, 0.001))
    return made


@pytest.fixture
def model(computer):
    with FakeModel() as server:
        computer.configure(server)
        yield server
    assert not server.complaints


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def team(model):
    yield (made := Team(model))
    made.go.set()
