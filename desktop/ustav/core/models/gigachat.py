"""GigaChat's wire format has an expiring token, one function call to a message, and pictures as uploads."""

import json
import time
import uuid
from collections.abc import Iterator

import msgspec

from ustav.core.models.connection import Connection, Json
from ustav.core.models.http import base_address
from ustav.core.models.messages import Listener, Message, Reply, Request
from ustav.core.models.model_list import describe, list_models
from ustav.core.models.openai_chat import Assembler
from ustav.core.models.wire import Target, Wire, as_plain_talk
from ustav.core.notices.models import BadKey
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings
from ustav.core.workspace.files import digest
from ustav.core.workspace.pictures import Picture

RENEW_EARLY_SECONDS = 60
MAX_PICTURES = 10


class _TokenConnection(Connection):
    def __init__(self, model: ModelSettings, key: str) -> None:
        super().__init__(model, key.removeprefix("Basic "))
        self.expires = 0.0
        self._token = ""
        self._uploads: dict[str, str] = {}

    async def headers(self) -> dict[str, str]:
        if time.time() > self.expires - RENEW_EARLY_SECONDS:
            if not self._key:
                raise Problem(BadKey(address=self.address))
            told = await self.fetch(
                base_address(self.model.token_url or self.preset.token_url),
                data={"scope": self.model.scope or self.preset.scopes[0]},
                headers={"Authorization": f"Basic {self._key}", "RqUID": str(uuid.uuid4())},
            )
            with self.expecting_the_contract():
                self._token = told.get("access_token") or told["tok"]
                self.expires = (told.get("expires_at") or told["exp"]) / 1000
            self._secrets.add(self._token)
        return {"Authorization": f"Bearer {self._token}"}

    async def uploaded(self, picture: Picture) -> str:
        if (name := _name(picture)) not in self._uploads:
            file = (name, picture.data, picture.media_type)
            told = await self.fetch("/files", files={"file": file}, data={"purpose": "general"})
            with self.expecting_the_contract():
                self._uploads[name] = told["id"]
        return self._uploads[name]


def _name(picture: Picture) -> str:
    return f"{digest(picture.data)[:16]}.{picture.media_type.removeprefix('image/')}"


def _body(target: Target, request: Request) -> Json:
    """Pictures stand here by name, and are replaced by the ids of their uploads when it is sent."""
    messages = target.messages(request) if request.tools else as_plain_talk(request.messages)
    results = {message.call_id: message.text for message in messages if message.role == "tool"}
    wire = [item for message in messages for item in _items(message, results, target)]
    for item in [item for item in wire if "attachments" in item][:-MAX_PICTURES]:
        item["content"] += "\n[The image is left out: there are too many.]"
        del item["attachments"]
    body = {"model": target.model.model, "messages": wire, "stream": True}
    if request.tools:
        body |= {"functions": [msgspec.to_builtins(tool) for tool in request.tools], "function_call": "auto"}
    return body


def _items(message: Message, results: dict[str, str], target: Target) -> Iterator[Json]:
    state = (target.own(message) or {}).get("fields", {})
    for number, call in enumerate(message.calls):  # Another model may have made several at once.
        function = {"name": call.name, "arguments": json.loads(call.arguments)}
        yield {
            "role": "assistant",
            "content": "" if number else message.text,
            "function_call": function,
            **state,
        }
        result = json.dumps({"result": results[call.id]}, ensure_ascii=False)
        yield {"role": "function", "name": call.name, "content": result}
    for number, picture in enumerate(message.pictures):  # A message holds one.
        yield {
            "role": "user",
            "content": "[Next image]" if number else message.text,
            "attachments": [_name(picture)],
        }
    if not (message.calls or message.pictures or message.role == "tool"):
        yield {"role": message.role, "content": message.text, **state}


class _Assembler(Assembler):
    def add_delta(self, delta: Json) -> None:
        super().add_delta(delta)
        if function := delta.get("function_call"):
            self.add_call({"function": function})
        if state := delta.get("functions_state_id"):
            self.echoed["functions_state_id"] = state


async def _complete(
    connection: Connection, target: Target, request: Request, body: Json, listen: Listener
) -> Reply:
    assert isinstance(connection, _TokenConnection)
    pictures = {_name(picture): picture for message in request.messages for picture in message.pictures}

    async def attempt() -> Reply:
        assembler, messages = _Assembler(target, listen), []
        for item in body["messages"]:
            ids = [await connection.uploaded(pictures[name]) for name in item.get("attachments", ())]
            messages.append(item | {"attachments": ids} if ids else item)
        await connection.stream("/chat/completions", body | {"messages": messages}, assembler.add)
        return assembler.reply(connection)

    had_token = bool(connection.expires)
    try:
        return await attempt()
    except Problem as problem:
        if not isinstance(problem.notice, BadKey) or not had_token:
            raise
    connection.expires = 0  # It was revoked, or this computer's clock is behind.
    return await attempt()


GIGACHAT = Wire(_body, _complete, list_models, describe, _TokenConnection)
