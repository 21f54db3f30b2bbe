"""Refuse any request that does not come from the user's own tab."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REFUSAL = "Open the whole address that `reportgen app` printed. It is different each time the app starts."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The secret is the first part of every path. A cookie would also be sent to other servers on this machine.

    The Host check defeats DNS rebinding, and the Origin check defeats forms and scripts on other sites.
    """

    def __init__(self, application: ASGIApp, port: int, secret: str) -> None:
        self._application = application
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self._secret = secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].split("/")[2:3] in (["static"], ["fonts"]):  # their address is new at each start
                    headers["Cache-Control"] = "private, max-age=86400"
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._application if self._admits(scope) else PlainTextResponse(REFUSAL, 403)
        await answer(scope, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host")
        is_own_page = headers.get("origin") in (None, f"http://{host}")
        first_part = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        return host in self._hosts and is_own_page and secrets.compare_digest(first_part, self._secret)
