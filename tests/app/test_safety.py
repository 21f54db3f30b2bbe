"""The app's guards, tried with plain requests to the server that each test starts."""

import http.client
import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
import pytest

from helpers import run, write


def ask(app, path, method="GET", body=None, **headers):
    """`path` follows the secret, unless it starts with a slash."""
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=90)
    connection.request(method, path if path.startswith("/") else urlsplit(app.address).path + path, body, headers)
    response = connection.getresponse()
    answer = response.status, response.read().decode()
    connection.close()
    return answer


def post(app, screen, headers=(), **fields):
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    return ask(app, screen, "POST", urlencode(fields), **kind, **dict(headers))


def upload(app, name, content=b"a,b\n", **query):
    status, text = ask(app, f"upload?{urlencode({'name': name, **query})}", "PUT", content)
    return status, json.loads(text)


def test_it_listens_on_the_loopback_address_alone(app):
    listening = [each for each in psutil.Process(app.process.pid).net_connections() if each.status == "LISTEN"]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", app.port)]


def test_a_request_needs_the_secret_and_our_own_host_and_origin(app):
    assert ask(app, "data")[0] == 200
    assert [ask(app, path)[0] for path in ("/", "/data", "/wrong/data", "/static/app.js")] == [403] * 4
    assert ask(app, "data", Host=f"rebound.example:{app.port}")[0] == 403
    for origin in ("http://other.example", "null", f"http://127.0.0.1:{app.port + 1}"):
        assert post(app, "data", {"Origin": origin}, action="use_sample")[0] == 403
    assert not list(app.folder.iterdir())


def test_only_the_output_folder_is_served(sample):
    outside = Path(write("outside.txt", "private")).absolute()
    write(sample.folder / "output/note.txt", "ours")
    (sample.folder / "output/link.txt").symlink_to(outside)
    assert ask(sample, "files/output/note.txt") == (200, "ours")
    paths = ["brief.yaml", "output/../sample.csv", "output/%2e%2e/sample.csv", "output/link.txt", str(outside), "%00"]
    assert {ask(sample, f"files/{path}")[0] for path in paths} == {404}


def test_a_config_cannot_read_or_write_outside_the_folder(sample):
    outside = Path(write("outside.csv", "private heading\n1\n")).absolute()
    config = sample.config
    write(sample.folder / "brief.yaml", config.replace("sample.csv", str(outside)))
    for screen in ("data?wait", "brief?wait", "columns?source=0&wait"):
        text = ask(sample, screen)[1]
        assert ("outside the project folder" in text, "private heading" in text) == (True, False)
    write(sample.folder / "brief.yaml", config)
    (sample.folder / "output").symlink_to(Path.cwd())
    assert post(sample, "brief", action="download", kind="json")[0] == 422
    assert os.listdir() == ["outside.csv"]


@pytest.mark.parametrize("name", ["../up.csv", "a\\b.csv", ".hidden.csv", "brief.yaml", "nul.csv", "x" * 300 + ".csv"])
def test_an_upload_with_an_unsafe_name_is_refused(app, name):
    status, answer = upload(app, name)
    assert (status, answer["code"] in ("upload_name", "upload_kind")) == (400, True)
    assert not list(app.folder.iterdir())


def test_an_upload_never_overwrites_unasked_and_a_replaced_file_is_kept(app):
    assert upload(app, "a.csv", b"old") == upload(app, "a.csv", b"old") == (200, {"name": "a.csv"})
    assert upload(app, "a.csv", b"new")[0] == 409
    assert upload(app, "a.csv", b"new", namesake="keep")[1] == {"name": "a-2.csv"}
    assert upload(app, "a.csv", b"newer", namesake="replace")[0] == 200
    contents = sorted(path.read_text() for path in app.folder.rglob("*") if path.is_file())
    assert (contents, (app.folder / "a.csv").read_text()) == (["new", "newer", "old"], "newer")


def test_an_empty_upload_is_refused(app):
    assert (upload(app, "a.csv", b"")[1]["code"], list(app.folder.iterdir())) == ("upload_empty", [])


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(app):
    status, text = ask(app, "upload?name=big.csv", "PUT", **{"Content-Length": str(10**10)})
    assert (status, json.loads(text)["code"], list(app.folder.iterdir())) == (400, "upload_too_large", [])


def test_an_action_from_a_stale_page_changes_nothing(sample):
    before = sample.config
    assert post(sample, "experiments", action="remove", key='["experiments", 0]', version="earlier")[0] == 422
    assert sample.config == before


def test_a_port_in_use_gets_a_message(app):
    done = run("app", "--port", app.port, "--no-browser")
    assert (done.returncode, done.stdout, str(app.port) in done.stderr) == (1, "", True)


@pytest.mark.once
@pytest.mark.skipif(os.name != "posix", reason="runs a shell script")
def test_the_launcher_starts_the_app_and_quit_ends_every_process(app):
    assert post(app, "data", action="launcher")[0] == 303
    (launcher,) = app.folder.glob("Open reportgen.*")
    with subprocess.Popen(
        [launcher], stdout=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": "true"}
    ) as second:
        address = urlsplit(second.stdout.readline().strip())
        family = psutil.Process(second.pid).children()
        assert Path(psutil.Process(second.pid).cwd()) == app.folder
        connection = http.client.HTTPConnection("127.0.0.1", address.port)
        connection.request("POST", f"{address.path}quit")
        assert connection.getresponse().status == 200
        connection.close()
        assert second.wait(60) == 0
    assert [each for each in psutil.wait_procs(family, 30)[1] if each.status() != psutil.STATUS_ZOMBIE] == []
