"""The `builtin` provider: a GGUF file behind the same interface as any server."""

from typing import Any

from ustav.core.models.builtin.catalogue import model_file
from ustav.core.models.builtin.runtime import Runtime
from ustav.core.models.messages import Listener, Progress, Reply, Request
from ustav.core.models.openai_chat import request_body
from ustav.core.notice import Code, Problem
from ustav.core.settings.schema import ModelSettings

DEFAULT_CONTEXT = 16384
_EXTRA = {
    "return_progress": True,
    # Thinking aloud before each step would add minutes on a processor.
    "chat_template_kwargs": {"enable_thinking": False},
    # Paths and the text to replace have to be copied exactly; llama.cpp's own default is 0.8.
    "temperature": 0.3,
}


class BuiltinClient:
    def __init__(self, runtime: Runtime, model: ModelSettings) -> None:
        self._runtime = runtime
        self._name = model.name
        self._orders = (model_file(model.model), model.context_length or DEFAULT_CONTEXT)
        # The file may allow less than was asked for, which is known once it is loaded.
        self.context_length = self._orders[1]

    def body(self, request: Request) -> dict[str, Any]:
        return request_body(request, self._name, _EXTRA)

    async def complete(self, request: Request, listen: Listener) -> Reply:
        if not self._runtime.is_loaded(*self._orders):
            listen(Progress("loading"))
        loaded = await self._runtime.load(*self._orders)
        self.context_length = loaded.context_length
        if request.tools and not loaded.supports_tools:
            # llama.cpp would drop the tools without a word.
            raise Problem(Code.NO_TOOL_SUPPORT, model=self._name)
        listen(Progress("reading"))
        try:
            return await loaded.server.stream(self.body(request), listen)
        except Problem as problem:
            if problem.code in (Code.SERVER_DOWN, Code.SERVER_DROPPED):
                raise await self._runtime.failure() from problem
            raise
