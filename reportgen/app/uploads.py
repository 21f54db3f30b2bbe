"""Stream an uploaded file into the project folder, without ever overwriting one unasked."""

import filecmp
import os
import re
import secrets
from itertools import count
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from reportgen import Problem, ReportError
from reportgen.api.tables import DATABASE_ENDINGS
from reportgen.app.project import OUTPUT, is_inside, put_aside
from reportgen.ingest.file_kinds import ENDINGS, MOST_FILE_BYTES

RECEIVED = OUTPUT / "received"
KINDS = {  # the folder, the endings, and the most bytes
    "data": (Path(), (*ENDINGS, *DATABASE_ENDINGS), MOST_FILE_BYTES),
    "logo": (Path(), (".png", ".jpg", ".jpeg", ".svg"), 5_000_000),
    "pdf": (RECEIVED, (".pdf",), 200_000_000),
}
UNSAFE_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[.~ ]|^(con|prn|aux|nul|com\d|lpt\d)\.', re.I)
LONGEST_NAME = 200  # bytes
PART = ".reportgen-upload-"


async def upload(request: Request) -> Response:
    """Answer with the name that the file was saved under, or 409 if the user must say what to do about a namesake."""
    name, namesake = request.query_params.get("name", ""), request.query_params.get("namesake")
    folder, endings, most_bytes = KINDS.get(request.query_params.get("kind", ""), KINDS["data"])
    if UNSAFE_NAME.search(name) or len(name.encode()) > LONGEST_NAME:
        return _refusal(Problem("upload_name", name=name))
    if not name.lower().endswith(endings):
        return _refusal(Problem("upload_kind", name=name, endings=", ".join(endings)))
    if not is_inside(folder):
        return _refusal(Problem("linked_outside_the_folder"))
    too_large = _refusal(Problem("upload_too_large", name=name, megabytes=most_bytes // 10**6))
    if int(request.headers.get("content-length", 0)) > most_bytes:
        return too_large

    part = folder / f"{PART}{secrets.token_hex(4)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with part.open("xb") as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > most_bytes:
                    return too_large
                file.write(chunk)
        if not part.stat().st_size:
            return _refusal(Problem("upload_empty", name=name))
        return _place(part, folder / name, namesake)
    except ClientDisconnect:
        return Response(status_code=400)
    except OSError as error:
        return _refusal(Problem("upload_failed", name=name, reason=error.strerror))
    except ReportError as error:
        return _refusal(error.problems[0])
    finally:
        part.unlink(missing_ok=True)


def _place(part: Path, path: Path, namesake: str | None) -> Response:
    if path.is_file() and not path.is_symlink() and filecmp.cmp(part, path, shallow=False):
        return JSONResponse({"name": path.name})
    if os.path.lexists(path):
        if namesake == "replace" and not path.is_dir():
            put_aside([path])
        elif namesake == "keep":
            others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
            path = next(other for other in others if not os.path.lexists(other))
        else:
            return JSONResponse({"name": path.name}, 409)
    part.rename(path)
    return JSONResponse({"name": path.name})


def _refusal(problem: Problem) -> Response:
    return JSONResponse({"code": problem.code, "message": problem.message}, 400)
