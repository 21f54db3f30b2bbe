"""Start the app on the loopback address, and open it in the browser."""

import os
import secrets
import socket
import webbrowser
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import uvicorn

from reportgen import ConfigError, OutputError, Place, Problem
from reportgen.app.guard import Guard
from reportgen.app.routes import routes
from reportgen.app.workspace import Workspace

HOST = "127.0.0.1"
USUAL_PORT = 8431  # a browser keeps unsaved typing by port, so the same one is used whenever it is free


def serve(folder: Path, port: int | None, opens_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve the folder until Ctrl-C or the Quit button. `announce` is given the address, which holds the secret."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)  # so that paths, in messages too, read as they do for `reportgen build brief.yaml`
    except OSError as error:
        raise ConfigError(Problem("not_a_project_folder", Place(str(folder)), reason=error.strerror)) from None
    with _listen(port) as listener, closing(Workspace()) as workspace:
        port = listener.getsockname()[1]
        secret = secrets.token_urlsafe(24)
        application = Guard(routes(workspace, secret), port, secret)
        options = uvicorn.Config(application, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=2)
        server = uvicorn.Server(options)
        workspace.quit = lambda: setattr(server, "should_exit", True)
        address = f"http://{HOST}:{port}/{secret}/"
        announce(address)
        if opens_browser:
            webbrowser.open(address)
        server.run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((HOST, 0))
        raise OutputError(Problem("port_in_use", port=port, reason=os.strerror(error.errno or 0))) from None
