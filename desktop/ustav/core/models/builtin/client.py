"""The `builtin` provider puts a GGUF file behind the same interface as any server."""

from ustav.core.models.builtin.catalogue import DEFAULT_CONTEXT, model_file
from ustav.core.models.builtin.runtime import Runtime
from ustav.core.models.connection import Json
from ustav.core.models.messages import Facts, Listener, Progress, Reply, Request
from ustav.core.models.openai_chat import CHAT_COMPLETIONS
from ustav.core.models.wire import Target
from ustav.core.notices.models import NoToolSupport, ServerDown, ServerDropped
from ustav.core.notices.notice import Problem
from ustav.core.settings.schema import ModelSettings

_EXTRA = {
    "return_progress": True,
    # Thinking aloud before each step would add minutes on a processor.
    "chat_template_kwargs": {"enable_thinking": False},
    # Paths and the text to replace have to be copied exactly; llama.cpp's own default is 0.8.
    "temperature": 0.3,
}


def builtin_body(target: Target, request: Request) -> Json:
    return CHAT_COMPLETIONS.body(target, request) | {"model": target.model.name} | _EXTRA


class BuiltinClient:
    def __init__(self, runtime: Runtime, model: ModelSettings) -> None:
        self._runtime, self._model = runtime, model
        self._orders = (model_file(model.model), model.context_length or DEFAULT_CONTEXT)
        self.facts = Facts(self._orders[1])

    async def learn(self) -> None:
        """The file may allow less context than was asked for, which is known once it is loaded."""
        if self._runtime.is_loaded(*self._orders):
            self.facts = Facts((await self._runtime.load(*self._orders)).context_length)

    async def complete(self, request: Request, listen: Listener) -> Reply:
        if not self._runtime.is_loaded(*self._orders):
            listen(Progress("loading"))
        loaded = await self._runtime.load(*self._orders)
        self.facts = Facts(loaded.context_length)
        if request.tools and not loaded.supports_tools:
            # llama.cpp would drop the tools without a word.
            raise Problem(NoToolSupport(model=self._model.name))
        listen(Progress("reading"))
        target = Target(self._model, self.facts)
        try:
            return await CHAT_COMPLETIONS.complete(
                loaded.server, target, request, builtin_body(target, request), listen
            )
        except Problem as problem:
            if isinstance(problem.notice, ServerDown | ServerDropped):
                raise await self._runtime.failure() from problem
            raise
