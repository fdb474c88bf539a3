"""An MCP server made with the official SDK. Over `http` or `sse`, it prints its port."""

import os
import socket
import sys
from pathlib import Path


def entry(**more):
    return {"command": sys.executable, "args": ["-P", __file__], **more}


def serve(transport="stdio"):
    import anyio
    import uvicorn
    from mcp.server.mcpserver import Image, MCPServer
    from pydantic import BaseModel

    server = MCPServer("notes", log_level="ERROR")

    class Person(BaseModel):
        name: str
        age: int | None = None

    @server.tool()
    def add(a: int, b: int) -> int:
        """Adds two numbers."""
        return a + b

    @server.tool()
    def greet(people: list[Person]) -> str:
        return "Привет, " + ", ".join(person.name for person in people)

    @server.tool()
    def about(variable: str = "") -> str:
        return f"{os.getpid()} {os.environ.get(variable, 'unset')}"

    @server.tool()
    def write(path: str) -> str:
        Path(path).write_text("from the server")
        return "written"

    @server.tool()
    def picture() -> Image:
        return Image(data=b"the bytes", format="png")

    @server.tool()
    async def hang() -> str:
        await anyio.sleep_forever()

    @server.tool()
    def die() -> str:
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)

    if transport == "stdio":
        server.run()
        return
    inner = server.sse_app() if transport == "sse" else server.streamable_http_app()

    async def app(scope, receive, send):
        if scope["type"] == "http" and (b"authorization", b"Bearer sesame-1234") not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401, "headers": []})
            await send({"type": "http.response.body"})
        else:
            await inner(scope, receive, send)

    listening = socket.create_server(("127.0.0.1", 0))
    print(listening.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listening])


if __name__ == "__main__":
    serve(*sys.argv[1:])
