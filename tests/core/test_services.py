"""One suite for every wire format and preset."""

import base64
import json
import os
import ssl
from contextlib import ExitStack
from itertools import pairwise

import httpx
import msgspec
import pytest
import trustme

from support import services
from support.agent import Agent
from support.computer import needs_certificates
from support.documents import picture
from support.model import Step, answer, plans, reads
from support.services import SERVICES, WANT_REASONING_BACK, ServiceServer
from ustav.core.history.entries import Answer, Asked, Summary, current_plan, tokens_in_use
from ustav.core.models.failures import refusal
from ustav.core.models.http import network_explained, open_client, proxy_for
from ustav.core.models.local_servers import reach
from ustav.core.models.messages import ReasoningDelta
from ustav.core.models.presets import preset_name
from ustav.core.models.providers import wire_body
from ustav.core.models.retries import Retrying
from ustav.core.notices.chat import AnswerCut, AnswerRefused
from ustav.core.notices.models import (
    BadCertificate,
    BadKey,
    NoFunds,
    NoToolSupport,
    PrivacySetting,
    RegionRefused,
    ServerCertificate,
    ServiceBlocked,
    UnknownModel,
    WrongKindOfAccount,
)
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.settings.reader import load_settings
from ustav.core.settings.schema import ModelSettings

TEXT = "Привет,\u2028мир 😀"
RULES = [{"rule": f"{kind} rule", "strictness": kind} for kind in ("system", "user-message", "tool-call")]
CACHE_WHOLE_MESSAGES = (services.OpenAi, services.Anthropic, services.OpenRouter)
LASTING = {
    "key": BadKey,
    "funds": NoFunds,
    "region": RegionRefused,
    "model": UnknownModel,
    "tools": NoToolSupport,
    "blocked": ServiceBlocked,
    "privacy": PrivacySetting,
    "account": WrongKindOfAccount,
}


@pytest.fixture
def connect(computer, runner, monkeypatch):
    """Starts a service and makes it the model of the one chat."""
    monkeypatch.setenv("THE_KEY", services.KEY)
    computer.save({"a": "A", "b": "Б", "p.png": picture()})
    agent, servers = Agent(computer, None), {}
    with ExitStack() as stack:

        def start(kind, tls=None, **settings):
            if kind not in servers:
                servers[kind] = stack.enter_context(ServiceServer(kind, tls))
            agent.model = servers[kind]
            computer.configure(models=[agent.model.settings | settings], rules=RULES)
            return agent

        yield start
        runner.run(agent.close())
    assert [server.complaints for server in servers.values() if server.complaints] == []


@pytest.fixture(params=SERVICES, ids=lambda kind: kind.__name__)
def agent(request, connect):
    return connect(request.param)


def values(request, role):
    return [value for found, value in request if found == role]


def thinking(step):
    return Step(step.text, step.calls, reasoning="Думаю")


async def test_text_and_usage(agent):
    await agent.start(answer(TEXT), text="Вопрос")
    assert tokens_in_use(agent.chat.history) == 720
    (request,) = await agent.turn()
    assert values(request, "assistant") == [TEXT] and "\nВопрос" in values(request, "user")[0]


async def test_calls_get_their_results_with_hidden_rules_and_the_plan_after_them(agent):
    both = [reads("a") & reads("b")] if agent.model.service.parallel else [reads("a"), reads("b")]
    request = (await agent.turn(plans(("Step one", "pending")), *both))[-1]
    assert [call[2] for call in values(request, "call")[1:]] == [
        {"absolute_path": "a"},
        {"absolute_path": "b"},
    ]
    assert [text for _, text in values(request, "result")[1:]] == ["A", "Б"]
    assert "system rule" in request[0][1] and "user-message rule" in request[1][1]
    assert "tool-call rule" in request[-1][1]
    assert ("Step one" in request[-1][1]) != isinstance(agent.model.service, CACHE_WHOLE_MESSAGES)


async def test_pictures_from_the_user_and_from_a_tool(agent, computer):
    computer.save({"q.png": picture((5, 5))})
    request = (await agent.turn(reads("p.png"), text="@p.png @q.png"))[-1]
    assert [base64.b64decode(data)[:4] for data in values(request, "picture")] == [b"\x89PNG"] * 3


async def test_reasoning_is_shown_and_goes_back_where_it_is_wanted(agent):
    await agent.turn(thinking(answer("First") & reads("a")), thinking(reads("b")))
    await agent.turn()
    service = agent.model.service
    assert ReasoningDelta("Думаю") in agent.events
    assert (service.mark in agent.model.bodies[-1]) == isinstance(service, WANT_REASONING_BACK)


async def test_a_bad_call_and_a_change_of_mode_leave_a_legal_request(agent):
    await agent.turn(
        thinking(Step(calls=[("no such.tool", "{}")])), thinking(Step(calls=[("read_file", "[1]")]))
    )
    assert "There is no tool" in str((await agent.turn(mode=Mode.CHAT))[0])


async def test_an_answer_that_was_cut_can_be_gone_on_with(agent):
    assert isinstance(
        (await agent.start(Step("Half", reasoning="Думаю", finish="length"))).problem, AnswerCut
    )
    service = agent.model.service
    first, _ = await agent.turn(thinking(reads("a")), text=None)
    assert values(first, "assistant") == ["Half"]
    added = agent.model.bodies[-1].count(service.mark) - agent.model.bodies[-2].count(service.mark)
    assert added == isinstance(service, WANT_REASONING_BACK)


async def test_lasting_faults_are_named_and_not_retried(agent):
    for kind, code in LASTING.items():
        for fault in agent.model.service.errors.get(kind, ()):
            assert type((await agent.start(fault)).problem) is code, fault
    assert not any(isinstance(event, Retrying) for event in agent.events)


async def test_passing_faults_are_retried_and_leave_no_half_answer(agent):
    service = agent.model.service
    half = b"".join(service.write(Step("HALF", finish=None)))
    for fault in (*service.errors["busy"], half, half + service.failure_in_stream(), half[:-5]):
        assert len(await agent.turn(fault)) == 2, fault
    assert {entry.text for entry in agent.chat.history if isinstance(entry, Answer)} == {"Done."}


async def test_an_overflow_is_compacted_away(agent):
    for fault in agent.model.service.errors["overflow"]:
        await agent.start(answer("long " * 500))
        last = (await agent.turn(fault, answer("The summary"), text="Next"))[-1]
        assert "The summary" in last[1][1] and "long long" not in str(last) and "Next" in str(last)
    assert any(isinstance(entry, Summary) for entry in agent.chat.history)


async def test_the_stored_request_is_the_one_that_was_sent(agent):
    await agent.turn(thinking(reads("a")))
    asked = [entry for entry in agent.chat.history if isinstance(entry, Asked)]
    stored = [await agent.chat.recorder.request(step.id) for step in asked]
    assert [wire_body(one.target, one.request) for one in stored] == list(map(json.loads, agent.model.bodies))


async def test_models_and_their_context_are_learned(agent, computer):
    server = await reach(agent.providers, load_settings(computer.config).model, "")
    assert server.names == (
        ("yandexgpt-lite/latest", "yandexgpt/latest") if server.model.folder_id else ("m",)
    )
    await agent.turn()
    assert (agent.chat.client.facts.context_length == services.CONTEXT) == agent.model.service.tells_context


async def test_one_chat_goes_through_every_service_and_none_sees_anothers_reasoning(connect):
    for kind in (*SERVICES, *SERVICES):
        agent = connect(kind)
        step = reads("a") & reads("b") if agent.model.service.parallel else reads("a")
        await agent.turn(thinking(step))
        body = agent.model.bodies[-1]
        assert body.count("SIGNED-BY-") == body.count(agent.model.service.mark)


async def test_gigachats_token_is_kept_renewed_early_and_replaced_when_revoked(connect, monkeypatch):
    agent = connect(services.GigaChat)
    service = agent.model.service
    await agent.turn(reads("a"))
    assert len(service.tokens) == 1
    service.tokens.append("revoked")
    service.lifetime = 30
    await agent.turn()
    before = len(service.tokens)
    await agent.turn()
    assert len(service.tokens) > before
    monkeypatch.setenv("THE_KEY", "wrong")
    assert isinstance((await agent.start()).problem, BadKey)


@pytest.mark.parametrize("as_der", [False, True])
@needs_certificates
async def test_an_added_certificate_is_trusted_for_that_model_alone(connect, computer, as_der):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    pem = authority.cert_pem.bytes().decode()
    computer.save(
        {
            "~/root.cer": ssl.PEM_cert_to_DER_cert(pem)
            if as_der
            else "\ufeffКорневой\r\n" + pem.replace("\n", "\r\n")
        }
    )
    assert len(await connect(services.GigaChat, tls, certificate="~/root.cer").turn()) == 1
    assert isinstance((await connect(services.GigaChat).start()).problem, ServerCertificate)
    assert isinstance(
        (await connect(services.GigaChat, certificate=str(computer / "a")).start()).problem, BadCertificate
    )


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://api.mistral.ai/v1", "mistral"),
        ("api.deepseek.com", "deepseek"),
        ("http://127.0.0.1:1234/v1", ""),
    ],
)
def test_a_hosted_service_is_known_by_its_address(address, name):
    model = ModelSettings("m", "openai-compatible", "m", address)
    assert (
        preset_name(model) == name
        and preset_name(msgspec.structs.replace(model, preset="gemini")) == "gemini"
    )


@pytest.mark.parametrize("kind", CACHE_WHOLE_MESSAGES)
async def test_each_request_starts_with_the_whole_of_the_one_before(connect, kind):
    agent = connect(kind)
    await agent.turn(thinking(plans(("Step one", "pending"))), thinking(reads("a")), reads("b"))
    assert "Step one" in (await agent.turn(reads("a")))[0][-1][1]
    sent = agent.model.received
    assert len(sent) == 6 and all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))


async def test_claude_through_openrouter_is_cached(connect):
    agent = connect(services.OpenRouter, model="anthropic/claude-sonnet-5")
    await agent.turn(reads("a"))
    for body in map(json.loads, agent.model.bodies):
        marked = [n for n, message in enumerate(body["messages"]) if "cache_control" in str(message)]
        assert marked == [0, len(body["messages"]) - 1]


async def test_openrouter_is_asked_for_no_more_than_the_balance_buys(connect):
    agent = connect(services.OpenRouter)
    await agent.turn(services.error(402, services.TOO_DEAR.format(3284), code=402))
    assert [json.loads(body).get("max_tokens") for body in agent.model.bodies] == [None, 3284]


async def test_openais_phase_goes_back_without_any_reasoning(connect):
    agent = connect(services.OpenAi)
    await agent.turn(answer("Looking") & reads("a"))
    await agent.turn()
    phases = [item.get("phase") for item in json.loads(agent.model.bodies[-1])["input"]]
    assert list(filter(None, phases)) == ["commentary", "final_answer"]


@pytest.mark.parametrize(
    ("finish", "notice"),
    [
        ("content_filter: PROHIBITED_CONTENT", AnswerRefused),
        ("time_limit", AnswerCut),
        ("eos_token", type(None)),
    ],
)
async def test_no_strange_ending_passes_for_a_whole_answer(connect, finish, notice):
    assert type((await connect(services.Gemini).start(Step("Half", finish=finish))).problem) is notice


def test_a_wait_that_only_the_body_names_is_kept():
    body = '[{"error": {"code": 429, "details": [{"@type": "RetryInfo", "retryDelay": "38s"}]}}]'
    assert refusal(429, " " * 3000 + body, {}, "", "").wait == 38


async def test_a_whole_answer_counts_though_the_connection_stays_open(agent):
    agent.model.hangs_up.clear()
    try:
        assert len(await agent.turn()) == 1
    finally:
        agent.model.hangs_up.set()


def test_a_missing_root_certificate_is_known_in_any_language():
    with pytest.raises(Problem) as raised, network_explained("https://a"):
        raise httpx.ConnectError("") from ssl.SSLCertVerificationError("Цепочка сертификатов прервана")
    assert isinstance(raised.value.notice, ServerCertificate)


@pytest.mark.parametrize(
    ("variables", "host", "proxy"),
    [
        ({"all_proxy": "socks://p:1080/", "https_proxy": "http://p:3128/"}, "a.example", "http://p:3128/"),
        ({"all_proxy": "socks://p:1080/"}, "a.example", "socks5h://p:1080/"),
        ({"https_proxy": "socks4://p:1080"}, "a.example", "socks5h://p:1080"),
        ({"https_proxy": "p:3128", "no_proxy": "localhost,fc00::/7,[::1]"}, "a.example", "http://p:3128"),
        ({"https_proxy": "p:3128", "no_proxy": "localhost, .example"}, "a.example", None),
        ({"https_proxy": "p:3128", "no_proxy": "192.168.0.0/16,fc00::/7"}, "192.168.1.5", None),
        ({"https_proxy": "p:3128", "no_proxy": "llm.corp:8080"}, "llm.corp:8080", None),
        ({"https_proxy": "p:3128", "no_proxy": "https://llm.corp"}, "llm.corp:8080", None),
        ({"https_proxy": "p:3128"}, "127.0.0.1", None),
    ],
)
async def test_the_systems_proxy_is_read_as_desktops_write_it(monkeypatch, variables, host, proxy):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(f"https://{host}/v1") == proxy
    await (await open_client(f"https://{host}/v1")).aclose()


@pytest.mark.parametrize("kind", CACHE_WHOLE_MESSAGES)
async def test_a_plan_that_the_user_edited_reaches_the_model_without_a_new_message(connect, kind):
    agent = connect(kind)
    await agent.start(plans(("Delete the old", "pending")), Step("Half", finish="length"))
    plan, changed = current_plan(agent.chat.history), msgspec.structs.replace
    await agent.chat.change_plan(changed(plan, steps=(changed(plan.steps[0], step="Keep the old"),)))
    assert "Keep the old" in (await agent.turn(text=None))[0][-1][1]


async def test_a_long_rule_for_each_call_does_not_pile_up(connect, computer):
    agent = connect(services.OpenRouter)
    computer.configure(
        models=[agent.model.settings], rules=[{"rule": "Mind. " * 450, "strictness": "tool-call"}]
    )
    await agent.turn(*(reads("ab"[n % 2], offset=0, limit=n + 1) for n in range(10)))
    assert agent.model.bodies[-1].count("Mind. " * 449) == 2
