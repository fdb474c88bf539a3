import asyncio
import gzip
import itertools
import json
import re
import time

import httpx
import pytest

from support.documents import pdf
from support.model import Raw, fetches, reads, tool
from support.web import Site, data, moved, page
from ustav.core.calls.approvals import Decision, Level
from ustav.core.history.events import Waiting
from ustav.core.notices.notice import Problem
from ustav.core.notices.web import WebBadAddress, WebLinkLocal
from ustav.core.web import exchange, web_fetch
from ustav.core.web.addresses import as_raw_file, reach_of, web_address

ARTICLE = """<html><head><meta charset="{charset}"><title>Заметка</title>
<style>p {{}}</style></head><body>
<header><a href="/">MENU</a></header><nav>MENU</nav><script>SCRIPT</script><form><main>
<h1>Ёлки</h1><p>См. <a href="next?a=1">дальше</a> snake_case
<a href="javascript:x()">тут</a></p>
<p hidden>HIDDEN</p>
<table><tr><th>а</th></tr><tr><td>1</td></tr></table></main></form><footer>MENU</footer>"""


def searches(query="ёлки & палки"):
    return tool("google_web_search", query=query)


def endless(piece):
    for _ in itertools.count():
        yield piece
        time.sleep(0.01 if len(piece) < 100 else 0)


@pytest.mark.parametrize(
    ("reach", "hosts"),
    [
        (
            "link-local",
            "169.254.1.1 2851995905 0xa9.0xfe.257 fe80::1%eth0 ::ffff:169.254.1.1 64:ff9b::a9fe:101",
        ),
        (
            "private",
            "127.0.0.1 2130706433 0 ::1 10.1.2.3 100.64.0.1 fd00::1 localhost LOCALHOST. nas a.local",
        ),
        ("public", "example.org 8.8.8.8 2001:4860::1 198.18.0.7 пример.рф 10.example.org"),
    ],
)
def test_the_reach_of_an_address_is_told_by_its_spelling(reach, hosts):
    assert {host: reach_of(host) for host in hosts.split()} == dict.fromkeys(hosts.split(), reach)


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *(
            (typed, WebBadAddress)
            for typed in ("file:///a", "a.org", "http://", "http://a.org@b.org", "http://a:99999", "http://[")
        ),
        ("http://169.254.1.1/", WebLinkLocal),
        ("https://[fe80::1]/", WebLinkLocal),
    ],
)
def test_some_addresses_are_refused_unseen(typed, code):
    with pytest.raises(Problem) as refused:
        web_address(typed)
    assert type(refused.value.notice) is code


def test_a_github_file_is_fetched_raw():
    raw = as_raw_file(web_address("https://github.com/a/b/blob/main/док/x.md?plain=1#L3"))
    assert raw == httpx.URL("https://raw.githubusercontent.com/a/b/main/док/x.md")
    assert as_raw_file(other := httpx.URL("https://example.org/a/b/blob/c")) == other


@pytest.mark.parametrize(
    ("charset", "stated"), [("utf-8", ""), ("windows-1251", ""), ("koi8-r", "; charset=koi8-r")]
)
async def test_a_page_becomes_markdown_without_its_clutter(agent, site, charset, stated):
    site.pages["/a/b"] = page(
        ARTICLE.format(charset="utf-8" if stated else charset).encode(charset), f"text/html{stated}"
    )
    (result,) = await agent.results(fetches(f"{site.origin}/a/b"))
    assert result == (
        f"Заметка\n{site.origin}/a/b\n\n# Ёлки\n\n"
        f"См. [дальше]({site.origin}/a/next?a=1) snake_case\nтут\n\n| а |\n| --- |\n| 1 |"
    )


async def test_documents_and_texts_are_read_and_other_files_refused(agent, site):
    site.pages |= {
        "/pdf": page(pdf("Invoice 7"), "application/octet-stream"),
        "/text": page("Привет, это <b>текст</b>".encode("cp1251"), "text/plain"),
        "/bad": page(b"%PDF-1.4 broken", "application/pdf"),
        "/zip": page(bytes(range(256)) * 9, "application/zip"),
        "/empty": page("<!-- -->"),
        "/deep": page("<div>" * 5000 + "x"),
    }
    document, text, bad, archive, empty, deep = await agent.results(
        *(fetches(site.origin + p) for p in site.pages)
    )
    assert "Invoice 7" in document and "Привет, это <b>текст</b>" in text
    assert f"{site.origin}/bad is damaged" in bad and "not a page" in archive and "no text" in empty
    assert not deep.startswith("Error")


async def test_a_long_page_can_be_paged(agent, site):
    site.pages["/"] = page("начало " * 20_000 + "КОНЕЦ", "text/plain; charset=utf-8")
    (result,) = await agent.results(fetches(site.origin))
    assert len(result.encode()) <= 50 * 1024
    path, lines = re.search(r"of (\d+)\. For the rest, read_file (.+) with", result).group(2, 1)
    assert "КОНЕЦ" in (await agent.results(reads(path, offset=int(lines) - 2)))[0]


async def test_faults_of_a_site_are_results(agent, site, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_SECONDS", 2)
    with Site() as gone:
        pass
    site.pages |= {
        "/drip": Raw(endless(b"a"), kind="text/html"),
        "/flood": Raw(endless(b"a" * 65536), kind="text/html"),
        "/bomb": page(gzip.compress(bytes(11_000_000)), **{"Content-Encoding": "gzip"}),
        "/loop": moved("/loop"),
        "/file": moved("file:///a"),
        "/busy": page("", status=429, **{"Retry-After": 7}),
    }
    results = await agent.results(
        *(fetches(site.origin + p) for p in (*site.pages, "/none")), fetches(gone.origin)
    )
    words = (
        "within 2 s",
        "10 MB",
        "10 MB",
        "without end",
        "not a plain http",
        "Retry-After: 7",
        "HTTP 404",
        "cannot be reached",
    )
    assert [word for word, result in zip(words, results, strict=True) if word not in result] == [], results


async def test_stop_ends_a_fetch(agent, site):
    site.pages["/"] = Raw(endless(b"a"), kind="text/html")
    ended = agent.start(fetches(site.origin))
    await agent.event(Waiting)
    agent.chat.stop()
    assert (await asyncio.wait_for(ended, 10)).stopped


async def test_each_host_is_approved_by_itself_and_a_local_one_is_flagged(agent, site):
    agent.chat.approvals.set_level(Level.EDITS)
    with Site() as other:
        other.pages["/"] = page("There")
        site.pages["/"] = lambda visit: (
            moved(other.origin) if visit.headers["Cookie"] else moved("/", **{"Set-Cookie": "a=1"})
        )
        asked = agent.answers(False, Decision(True, for_this_chat=True), False, True)
        await agent.results(fetches(site.origin))
        assert not site.visits
        await agent.results(fetches(site.origin))
        assert len(site.visits) == 2 and not other.visits
        assert "There" in (await agent.results(fetches(site.origin)))[0]
    here, there = (server.origin.removeprefix("http://") for server in (site, other))
    assert [(q.external.party, q.external.redirected_from) for q in asked] == [(here, "")] * 2 + [
        (there, here)
    ] * 2
    assert all(question.external.private for question in asked)


async def test_a_public_name_that_leads_to_this_computer_asks_again(agent, site, monkeypatch):
    monkeypatch.setattr(
        web_fetch, "reach_of", lambda host: "public" if host == "localhost" else reach_of(host)
    )
    agent.chat.approvals.set_level(Level.NONE)
    asked = agent.answers(True, False, True)
    address = site.origin.replace("127.0.0.1", "localhost")
    await agent.results(fetches(address))
    assert [question.external.private for question in asked] == [False, True]

    async def public_at_first(host):
        return {"public"}

    monkeypatch.setattr(web_fetch, "_reaches", public_at_first)
    assert "local address" in (await agent.results(fetches(address)))[0]
    assert not site.visits


async def test_the_sandbox_takes_the_web_away(agent, computer, model, site):
    computer.configure(model, sandbox=True)
    *_, last = await agent.turn(fetches(site.origin))
    assert "sandbox" in last.last and not site.visits
    assert not {"web_fetch", "google_web_search", "docs_search"} & last.tools.keys()
    computer.configure(model, sandbox=True, sandboxNetwork=True)
    assert "web_fetch" in (await agent.turn())[0].tools


FOUND = [
    {
        "title": "Ель",
        "url": "https://example.org/a",
        "content": "A &amp; <strong>B</strong>",
        "description": "A & B",
    },
    {"title": "Trap", "url": "javascript:alert(1)"},
]


@pytest.mark.parametrize(
    ("provider", "key", "path", "reply", "header"),
    [
        ("searxng", "", "/search", {"results": FOUND}, ("Authorization", None)),
        ("tavily", "", "/search", {"results": FOUND}, ("X-Tavily-Access-Mode", "keyless")),
        ("tavily", "k1", "/search", {"results": FOUND}, ("Authorization", "Bearer k1")),
        ("brave", "k2", "/res/v1/web/search", {"web": {"results": FOUND}}, ("X-Subscription-Token", "k2")),
    ],
)
async def test_each_search_service_gives_links(
    agent, computer, model, site, monkeypatch, provider, key, path, reply, header
):
    monkeypatch.setenv("SEARCH_KEY", key)
    computer.configure(
        model, webSearch={"provider": provider, "apiBase": site.origin + path, "apiKeyEnv": "SEARCH_KEY"}
    )
    site.pages[path] = data(reply)
    assert await agent.results(searches()) == ["Ель\nhttps://example.org/a\nA & B"]
    (visit,) = site.visits
    assert (json.loads(visit.body)["query"] if visit.body else visit.query["q"]) == "ёлки & палки"
    assert visit.headers[header[0]] == header[1]


@pytest.mark.parametrize(
    ("provider", "reply", "words"),
    [
        ("searxng", page("Forbidden", status=403), "not answer like"),
        ("searxng", page("<html>"), "not answer like"),
        ("searxng", data({"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}), "CAPTCHA"),
        ("searxng", data({"results": []}), "Nothing was found"),
        ("tavily", data({}, 429), "limits how often"),
        ("tavily", data({}, 432), "limits how often"),
        ("tavily", data({}, 401), "valid key"),
        ("brave", None, "valid key"),
    ],
)
async def test_faults_of_a_search_service_are_results(agent, computer, model, site, provider, reply, words):
    computer.configure(model, webSearch={"provider": provider, "apiBase": site.origin})
    site.pages["/search"] = reply
    assert words in (await agent.results(searches()))[0]


async def test_the_default_search_needs_no_key(agent, site, monkeypatch):
    from ddgs.engines import ENGINES

    engine = ENGINES["text"]["duckduckgo"]
    monkeypatch.setitem(ENGINES, "text", {"duckduckgo": engine})
    monkeypatch.setattr(engine, "search_url", f"{site.origin}/html/")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    site.pages["/html/"] = page(
        '<div class="body"><h2>Ель</h2><a href="https://example.org/a">Дерево</a></div>'
    )
    assert await agent.results(searches()) == ["Ель\nhttps://example.org/a\nДерево"]
    assert b"l=ru-ru" in site.visits[0].body
    site.pages["/html/"] = page("", status=429)
    assert "engines refused" in (await agent.results(searches()))[0]
    site.server_close()
    assert "no network" in (await agent.results(searches()))[0]


async def test_documentation_comes_with_its_links(agent, computer, model, site):
    computer.configure(model, docsSearch={"apiBase": site.origin})
    code = {
        "codeTitle": "Hooks",
        "codeId": "https://example.org/h",
        "codeList": [{"language": "js", "code": "use()"}],
    }
    site.pages |= {
        "/api/v2/libs/search": data({"results": [{"id": "/a/new"}, {"id": "/b/react", "title": "React"}]}),
        "/api/v2/context": lambda visit: (
            data({}, 202)
            if visit.query["libraryId"] == "/a/new"
            else data({"codeSnippets": [code], "infoSnippets": [{"content": "About state"}]})
        ),
    }
    (result,) = await agent.results(tool("docs_search", query="react hooks", language="javascript"))
    assert (
        result == "React: Hooks\nhttps://example.org/h\n```js\nuse()\n```\n\n"
        "React\nhttps://context7.com/b/react\nAbout state"
    )
    assert site.visits[-1].query["language"] == "javascript"


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("<p>Привет, мир".encode()[:-1] + b"</p>", "Привет, ми"),
        ("<font>a " * 400 + "the end", "the end"),
        ("<div>a " * 1500 + "the end", "the end"),
        ("<body>a</body></html><p>the end", "the end"),
        ("<main>The long article</main><main>Cookies</main>", "The long article"),
        ("<main><h3><button>Why?</button></h3><aside>Careful</aside></main>", "Why?\n\nCareful"),
        ("<script>x</script>a\x0bb", "a b"),
        ('<base href="https://example.org/a/"><a href="b">c</a>', "https://example.org/a/b"),
    ],
    ids=range(8),
)
async def test_a_careless_page_keeps_its_text(agent, site, content, wanted):
    site.pages["/"] = page(content)
    assert wanted in (await agent.results(fetches(site.origin)))[0]
