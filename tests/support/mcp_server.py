"""An MCP server made with the official SDK. Over `http` or `sse`, it prints its port."""

import base64
import hashlib
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl


def entry(**more):
    return {"command": sys.executable, "args": ["-P", __file__], **more}


class Guard:
    """It lets in a key, or a token from its OAuth sign-in. The first token has to be renewed."""

    def __init__(self, origin):
        self.origin, self.asked = origin, {}

    async def answer(self, request):
        from starlette.responses import JSONResponse, RedirectResponse, Response

        origin, path = self.origin, request.url.path
        if path.startswith("/.well-known/oauth-protected-resource"):
            return JSONResponse({"resource": f"{origin}/mcp", "authorization_servers": [origin]})
        if path == "/.well-known/oauth-authorization-server":
            endpoints = {
                f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")
            }
            supported = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
            return JSONResponse({"issuer": origin, **endpoints, **supported})
        if path == "/registration":
            return JSONResponse(await request.json() | {"client_id": "client"}, 201)
        if path == "/authorization":
            self.asked = dict(request.query_params)
            return RedirectResponse(f"{self.asked['redirect_uri']}?code=c&state={self.asked['state']}", 302)
        if path == "/token":
            given = dict(parse_qsl((await request.body()).decode()))
            proof = base64.urlsafe_b64encode(hashlib.sha256(given.get("code_verifier", "").encode()).digest())
            renews = given.get("refresh_token") == "renew-5678"
            if not renews and proof.decode().rstrip("=") != self.asked.get("code_challenge"):
                return JSONResponse({"error": "invalid_grant"}, 400)
            token = "sesame-1234" if renews else "stale"
            return JSONResponse(
                {"access_token": token, "token_type": "Bearer", "refresh_token": "renew-5678"}
            )
        if request.headers.get("authorization") != "Bearer sesame-1234":
            return Response(status_code=401, headers={"WWW-Authenticate": 'Bearer error="invalid_token"'})
        return None


@contextmanager
def served(transport):
    with subprocess.Popen([sys.executable, "-P", __file__, transport], stdout=subprocess.PIPE) as process:
        try:
            port, path = int(process.stdout.readline()), "sse" if transport == "sse" else "mcp"
            yield process, f"http://127.0.0.1:{port}/{path}"
        finally:
            process.kill()


def serve(transport="stdio"):
    import anyio
    import uvicorn
    from mcp.server.mcpserver import Image, MCPServer
    from pydantic import BaseModel
    from starlette.requests import Request

    server = MCPServer("notes", instructions="Greet before you add.", log_level="ERROR")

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

    listening = socket.create_server(("127.0.0.1", 0))
    guard = Guard(f"http://127.0.0.1:{listening.getsockname()[1]}")

    async def app(scope, receive, send):
        answer = await guard.answer(Request(scope, receive)) if scope["type"] == "http" else None
        await (answer or inner)(scope, receive, send)

    print(listening.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listening])


if __name__ == "__main__":
    serve(*sys.argv[1:])
