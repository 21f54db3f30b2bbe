"""Check a PDF's pages against the figures that it carries, and those against the data."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reportgen.brief import attachments, stored
from reportgen.brief.brief import Look, sha256
from reportgen.brief.figures import Figures
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.errors import ReportError, quote
from reportgen.verify.page_check import additions, page_differences, squash
from reportgen.version import VERSION
from reportgen.wording import say

TOLERANCE = 1e-6
NOT_RECOMPUTED = {"record", "findings", "commentary"}  # these do not follow from the rows; the pages' check covers them


@dataclass
class Verdict:
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    other_version: str | None = None

    @property
    def passed(self) -> bool:
        return not self.differences and not self.other_version

    def record(self, what: str, differences: list[str]) -> None:
        self.differences += differences
        self.checked += [] if differences else [what]


def verify(pdf_path: Path, data: list[Path]) -> Verdict:
    with attachments.open_pdf(pdf_path) as pdf:
        attached = attachments.attachments_of(pdf)
        pages = [page.get_textpage().get_text_range() for page in pdf]
        added = list(additions(pdf, pages))
    name = str(pdf_path)
    content = attached.get(attachments.FIGURES, b"")
    try:
        version = str(stored.parse_json(content, name).get("version"))
        # A version that the pages do not print is an edit, and is checked like any other.
        if version != VERSION and squash(say("common.made_by", version=version)) in squash("".join(pages)):
            return Verdict(other_version=quote(version))
        figures = stored.load_figures(content, name)
    except ReportError as error:
        return Verdict(differences=[str(error)])

    verdict, record = Verdict(), figures.record
    own_wording = record.own_templates and stored.parse_json(attached.get(attachments.WORDING, b"{}"), name)
    if own_wording:
        verdict.not_checked.append("That the brief's own templates printed the right figures: they are not run.")
    verdict.record(
        "The pages match the stored figures.",
        added + page_differences(pages, figures, sha256(content), own_wording or None),
    )
    expected = {attachments.SETTINGS: record.settings_sha256}
    if record.data_attached:
        expected[attachments.TABLE] = record.table_sha256
        expected |= {attachments.DAYS: record.days_sha256} if record.days_sha256 else {}
    changed = [file for file, fingerprint in expected.items() if sha256(attached.get(file, b"")) != fingerprint]
    verdict.record(
        "The attachments match their fingerprints.",
        [f"The attachment {file} has been changed or removed." for file in changed],
    )
    if attachments.SETTINGS in changed:
        return verdict

    try:
        config = Config.model_validate_json(attached[attachments.SETTINGS])
    except ValueError:
        return Verdict(differences=[f"The attachment {attachments.SETTINGS} is not a reportgen config."])
    # No path in these is ever opened: every source is given, and no logo, template or commentary is loaded.
    settings = Settings(config, f"the settings in {name}", group=figures.about.group)
    _check_against_data(verdict, figures, settings, data, attached)
    return verdict


def _check_against_data(
    verdict: Verdict, figures: Figures, settings: Settings, data: list[Path], attached: dict[str, bytes]
) -> None:
    if data:
        given = _match_files(data, figures, verdict)
        if given:
            verdict.record("The figures recompute from the files given.", _recompute(figures, settings, given, set()))
    elif figures.record.data_attached:
        with tempfile.TemporaryDirectory() as folder:
            (table := Path(folder, attachments.TABLE)).write_bytes(attached.get(attachments.TABLE, b""))
            config = settings.config.for_one_table().model_copy(update={"by": None, "grain": None, "currency": None})
            alone, ignored = replace(settings, config=config, group=None), {"tie_out", "rows", "about"}
            differences = _recompute(figures, alone, {0: [table]}, ignored, attached.get(attachments.DAYS))
        verdict.record("The figures recompute from the attached table.", differences)
    else:
        verdict.not_checked.append(
            "That the figures follow from the data: no table is attached. Give the files with --data."
        )


def _match_files(data: list[Path], figures: Figures, verdict: Verdict) -> dict[int, list[Path]]:
    """The files of each source, known by fingerprint, else by name, else by being the only one left."""
    from reportgen.data.files import fingerprint

    records, unclaimed = figures.record.files, {path: fingerprint(path) for path in data}
    prints, found, differences = dict(unclaimed), {}, []
    for at, record in enumerate(records):
        same = [path for path in prints if prints[path] == record.sha256]
        named = [path for path in prints if record.name.split(", sheet ")[0] == path.name]
        if match := next(iter(same or named), None):
            found[at] = match
            unclaimed.pop(match, None)
    lacking = [at for at in range(len(records)) if at not in found]
    if len(lacking) == len(unclaimed) == 1:
        found[lacking.pop()] = unclaimed.popitem()[0]
    given: dict[int, list[Path]] = {}
    for at, path in sorted(found.items()):
        given.setdefault(records[at].source, []).append(path)
        if records[at].sha256 not in (None, prints[path]):
            differences.append(f"{path.name} is not the file that the brief was built from ({records[at].name}).")
    differences += [f"The brief was also built from {records[at].name}: give it with --data." for at in lacking]
    if any(record.sha256 for record in records) or differences:
        verdict.record("The files match their fingerprints.", differences)
    return {} if lacking else given


def _recompute(
    figures: Figures, settings: Settings, given: dict[int, list[Path]], ignored: set[str], days: bytes | None = None
) -> list[str]:
    from reportgen.brief.assemble import assemble
    from reportgen.data.read import Reading

    try:
        table = Reading(settings, given).table(settings.group)
        if days:
            table = table.with_days(days, settings.config)
        again = assemble(table, settings, Look(None, {}), figures.previous.published if figures.previous else None)
    except ReportError as error:
        return [f"The figures cannot be recomputed. {error}"]
    was, now = (stored.parse_json(content, "") for content in (stored.dump_figures(figures), again.json))
    keys = [key for key in ("period", "channels", "plan", *was) if key not in NOT_RECOMPUTED | ignored]
    return [difference for key in dict.fromkeys(keys) for difference in _differences(was[key], now[key], key)]


def _differences(was: Any, now: Any, path: str) -> Iterator[str]:
    if isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys():
        for key in was:
            yield from _differences(was[key], now[key], f"{path}.{key}")
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for at, pair in enumerate(zip(was, now, strict=True)):
            yield from _differences(*pair, f"{path}[{at}]")
    elif isinstance(was, float) and isinstance(now, float):
        if not math.isclose(was, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"{path} is {was:.10g} in the brief, and {now:.10g} when recomputed."
    elif was != now:
        yield f"{path} is {quote(was)} in the brief, and {quote(now)} when recomputed."
