"""Turn requests into screens and actions."""

import re
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from reportgen import ConfigError, Problem, ReportError
from reportgen.app.actions import ACTIONS
from reportgen.app.losses import tested_channels
from reportgen.app.project import OUTPUT, is_inside
from reportgen.app.screens import brief, business, columns, data, editor, experiments, history, plan
from reportgen.app.uploads import KINDS, upload
from reportgen.app.visit import Screen, Visit
from reportgen.app.wording import on_screen
from reportgen.app.workspace import Workspace, digest, version_of
from reportgen.resources import shipped
from reportgen.runtime.machine import machine_failures_explained

TABS = (data.SCREEN, business.SCREEN, brief.SCREEN, plan.SCREEN, experiments.SCREEN, history.SCREEN, editor.SCREEN)
SCREENS = (*TABS, columns.COLUMNS, columns.CAMPAIGNS)
SCREEN_BY_KEY = {
    **dict.fromkeys(("data", "channels", "outcome", "controls", "measures"), data.SCREEN),
    **dict.fromkeys(("margin", "currency", "country", "approved_budget", "events", "ledger", "brand"), business.SCREEN),
    **dict.fromkeys(("rates", "locale", "fiscal_year_start", "sign_off"), business.SCREEN),
    **dict.fromkeys(("period", "commentary"), brief.SCREEN),
    "plan": plan.SCREEN,
    "experiments": experiments.SCREEN,
    "previous": history.SCREEN,
}
CHOOSE_A_GROUP = "Choose a group above. The index of all the briefs is made when you download them."
LONGEST_POLL = 0.5  # seconds
MOST_FIELDS = 20_000
# A brief may come from the team's own templates, so it runs in an origin of its own and can make no request.
BRIEF_POLICY = {
    "Content-Security-Policy": (
        "sandbox allow-scripts allow-downloads; default-src 'none'; img-src data:; font-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "no-referrer",
}

templates = Environment(
    loader=PackageLoader("reportgen.app"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
templates.filters["with_code"] = lambda text: Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
templates.filters |= {"digest": digest, "version_of": version_of, "screen_for": SCREEN_BY_KEY.get}
templates.filters["tested_channels"] = tested_channels


def routes(workspace: Workspace, secret: str) -> Starlette:
    screens = [Route(f"/{each.name}", partial(_screen, workspace, each), methods=["GET", "POST"]) for each in SCREENS]
    others = [
        Route("/", lambda request: RedirectResponse("data", 303)),
        Route("/index.html", lambda request: PlainTextResponse(CHOOSE_A_GROUP, headers=BRIEF_POLICY)),
        Route("/upload", upload, methods=["PUT"]),
        Route("/quit", partial(_quit, workspace), methods=["POST"]),
        Route("/page/{id}", partial(_preview_page, workspace)),
        Route("/files/{path:path}", _saved_file),
        Mount("/static", StaticFiles(packages=[("reportgen.app", "static")])),
        Mount("/fonts", StaticFiles(directory=shipped("templates") / "fonts")),
    ]
    return Starlette(routes=[Mount(f"/{secret}", routes=[*screens, *others])], exception_handlers={500: _fault})


async def _screen(workspace: Workspace, screen: Screen, request: Request) -> Response:
    query = {name: value for name, value in request.query_params.items() if value or name == "wait"}
    visit = Visit(workspace, query)
    if request.method == "POST":
        async with request.form(max_fields=MOST_FIELDS, max_files=0) as form:
            visit.posted = {name: list(map(str, form.getlist(name))) for name in form}
    return await run_in_threadpool(_answer, screen, visit)


def _answer(screen: Screen, visit: Visit) -> Response:
    if visit.posted:
        try:
            with machine_failures_explained():
                message = _act(screen, visit)
        except ReportError as error:
            visit = Visit(visit.workspace, visit.query, visit.posted, error.problems)
        else:
            if visit.shown is None:
                return _after_action(screen, visit, message)
    if "wait" in visit.query:
        visit.workspace.wait(LONGEST_POLL)
    visit.workspace.finish_intake()
    if screen.needs_config and not visit.saved_config:
        return HTMLResponse(_render("empty", screen, visit))
    try:
        page = _render(screen.name, screen, visit, forms=screen.forms(visit), **screen.context(visit))
    except ReportError as error:
        page = _render("empty", screen, Visit(visit.workspace, visit.query, problems=error.problems))
    return HTMLResponse(page, 422 if visit.problems else 200)


def _act(screen: Screen, visit: Visit) -> str | None:
    if action := {**ACTIONS, **screen.actions}.get(visit.said("action")):
        return action(visit)
    if form := next((form for form in screen.forms(visit) if form.id == visit.said("form")), None):
        visit.workspace.project.change(form.change_label(visit.posted), lambda config: form.edit(config, visit.posted))
        return form.saved
    raise ConfigError(Problem("page_is_stale"))


def _after_action(screen: Screen, visit: Visit, message: str | None) -> Response:
    """Redirect, so that a reload or Back does not repeat the action."""
    query = {name: visit.query[name] for name in ("source", "group") if name in visit.query}
    query |= {name: visit.said(name) for name in ("at", "kind") if visit.said(name)}
    if draft := visit.said("draft") or visit.said("form"):
        query["draft"] = draft
    if message:
        visit.workspace.messages.append(message)
        query["done"] = str(len(visit.workspace.messages) - 1)
    if (config := visit.workspace.project.config()) and message and visit.workspace.needs_no_fit(config):
        visit.workspace.preview(config, query.get("group"))  # so that it is ready when the user turns to it
    destination = screen.tab if screen.tab and message else screen.name
    return RedirectResponse(f"{destination}?{urlencode(query)}", 303)


def _render(template: str, screen: Screen, visit: Visit, **context: object) -> str:
    done = visit.query.get("done", "")
    messages = visit.workspace.messages
    return templates.get_template(f"{template}.html").render(
        context,
        screen=screen,
        tabs=TABS,
        visit=visit,
        workspace=visit.workspace,
        config=visit.saved_config,
        said=partial(_said, screen, visit),
        message=messages[int(done)] if done.isdecimal() and int(done) < len(messages) and not visit.posted else None,
        folder=Path.cwd(),
        endings={kind: ",".join(endings) for kind, (_, endings, _) in KINDS.items()},
    )


def _said(screen: Screen, visit: Visit, problem: Problem, text: str = "") -> str:
    """Return a problem's message, or a choice's text, with the labels of this screen first and then of the others."""
    forms = [form for each in (screen, *TABS) for form in each.forms(visit)] if visit.saved_config else []
    posted = visit.said("form")
    return on_screen(problem, [form for form in forms if not form.new_entry or form.id == posted], text)


async def _fault(request: Request, error: Exception) -> Response:
    return PlainTextResponse(Problem("app_fault", error=repr(error)).message, 500)


async def _quit(workspace: Workspace, request: Request) -> Response:
    workspace.quit()
    return PlainTextResponse("reportgen has stopped, and your work is saved in the project folder. Close this tab.")


async def _preview_page(workspace: Workspace, request: Request) -> Response:
    page = workspace.pages.get(request.path_params["id"])
    return HTMLResponse(page or "This view is out of date. Reload the page.", 200 if page else 404, BRIEF_POLICY)


async def _saved_file(request: Request) -> Response:
    """Serve a file from `output/`, and from nowhere else."""
    path = Path(request.path_params["path"])
    is_ours = "\0" not in str(path) and is_inside(path) and is_inside(path, OUTPUT) and path.is_file()
    if not is_ours:
        return PlainTextResponse("There is no such file in the project's output folder.", 404)
    opens = path.suffix in (".html", ".pdf") and "download" not in request.query_params
    return FileResponse(
        path,
        headers=BRIEF_POLICY if path.suffix == ".html" else {"Content-Security-Policy": "frame-ancestors 'none'"},
        filename=f"{path.stem}-{path.parent.name}{path.suffix}",
        content_disposition_type="inline" if opens else "attachment",
    )
