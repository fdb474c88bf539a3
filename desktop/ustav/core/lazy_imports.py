"""Many modules name these libraries, and the window does not need them in order to open."""

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Late:
    """It stands for a module until one of its names is used. Unlike `LazyLoader`, it is thread-safe."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    import httpx
    import httpx_sse
    import psutil
    import truststore
else:
    httpx, httpx_sse, psutil, truststore = map(_Late, ("httpx", "httpx_sse", "psutil", "truststore"))

__all__ = ["httpx", "httpx_sse", "psutil", "truststore"]


def load_network() -> None:
    """Call it on a worker thread, so that the first request does not hold up the interface."""
    for name in ("httpx", "httpx_sse", "truststore"):
        import_module(name)
