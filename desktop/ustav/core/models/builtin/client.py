"""The `builtin` provider puts a GGUF file behind the same interface as any server."""

from ustav.core.models.builtin.catalogue import DEFAULT_CONTEXT, model_file
from ustav.core.models.builtin.grammar import grammar_of
from ustav.core.models.builtin.runtime import Loaded, Runtime
from ustav.core.models.connection import Json
from ustav.core.models.messages import Facts, Listener, Progress, Reply, Request
from ustav.core.models.openai_chat import CHAT_COMPLETIONS
from ustav.core.models.wire import Target
from ustav.core.notices.models import NoToolSupport, ServerDown, ServerDropped
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings

# About ten minutes of writing on two cores.
MAX_ANSWER_TOKENS = 6000
_EXTRA = {
    "return_progress": True,
    # Thinking aloud before each step would add minutes on a processor.
    "chat_template_kwargs": {"enable_thinking": False},
    "max_tokens": MAX_ANSWER_TOKENS,
}


def builtin_body(target: Target, request: Request) -> Json:
    body = CHAT_COMPLETIONS.body(target, request) | {"model": target.model.name} | _EXTRA
    if request.form:
        # It chooses or copies, so chance and penalties can only harm.
        body |= {"temperature": 0, "presence_penalty": 0}
    if request.form and request.form.binds:
        body |= {"grammar": grammar_of(request.form), "max_tokens": request.form.most_tokens}
    return body


class BuiltinClient:
    def __init__(self, runtime: Runtime, model: ModelSettings) -> None:
        self._runtime, self._model = runtime, model
        self._orders = (model_file(model.model), model.context_length or DEFAULT_CONTEXT)
        self.facts = Facts(self._orders[1])

    async def learn(self) -> None:
        """The file may allow less context than was asked for, which is known once it is loaded."""
        if self._runtime.is_loaded(*self._orders):
            self.facts = Facts((await self._runtime.load(*self._orders)).context_length)

    async def read_ahead(self, fixed: Request, likely: Request, listen: Listener) -> None:
        loaded = await self.load(listen)
        if loaded.saved_prompt.holds != fixed:
            await self._send(loaded, fixed, listen, {"max_tokens": 1})
            await loaded.saved_prompt.save(loaded.server, fixed)
        await self._send(loaded, likely, listen, {"max_tokens": 1})

    async def complete(self, request: Request, listen: Listener) -> Reply:
        return await self._send(await self.load(listen), request, listen, {})

    async def load(self, listen: Listener) -> Loaded:
        loaded = await self._runtime.load(*self._orders, listen)
        self.facts = Facts(loaded.context_length)
        return loaded

    async def _send(self, loaded: Loaded, request: Request, listen: Listener, more: Json) -> Reply:
        if request.tools and not loaded.supports_tools:
            # llama.cpp would drop the tools without a word.
            raise Problem(NoToolSupport(model=self._model.name))
        listen(Progress("reading"))
        target = Target(self._model, self.facts)
        body = builtin_body(target, request) | more
        try:
            return await CHAT_COMPLETIONS.complete(loaded.server, target, request, body, listen)
        except Problem as problem:
            if isinstance(problem.notice, ServerDown | ServerDropped):
                raise await self._runtime.failure() from problem
            raise
