"""List the briefs that a config has saved, and choose the one that the next brief should be compared with."""

import json
import os
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from reportgen.api.config_file import ConfigFile
from reportgen.api.single import output_folder
from reportgen.archive.attachments import figures_in
from reportgen.config.commentary import SUMMARY
from reportgen.config.load import load_settings
from reportgen.formats import listing
from reportgen.problems import Change, Choice, Edit, Problem, ReportError
from reportgen.problems.sentences import sentence
from reportgen.runtime.publish import BRIEF_FILES, EARLIER
from reportgen.schema.stored import load_figures


@dataclass(frozen=True)
class SavedBrief:
    folder: Path
    files: tuple[Path, ...]
    saved: datetime
    title: str
    group: str | None
    period: str
    end: date | None
    is_progress_report: bool
    is_replaced: bool  # a later build of the same period took its place


def saved_briefs(config: str | os.PathLike[str]) -> list[SavedBrief]:
    """Return the briefs under `output/` beside the config, with the latest period and the latest build first."""
    path = Path(config)
    found = filter(None, map(_saved_brief, (path.parent / output_folder(path)).rglob("brief.json")))
    return sorted(found, key=lambda each: (each.end or date.min, not each.is_replaced, each.saved), reverse=True)


def _saved_brief(file: Path) -> SavedBrief | None:
    """Return None for a file of that name that holds no brief."""
    try:
        figures = json.loads(file.read_bytes())
        about, period = figures["about"], figures["period"]
        return SavedBrief(
            folder=file.parent,
            files=tuple(path for name in BRIEF_FILES if (path := file.with_name(name)).is_file()),
            saved=datetime.fromtimestamp(file.stat().st_mtime),
            title=str(about["title"]),
            group=about["group"],
            period=str(period["label"]),
            end=period["end"] and date.fromisoformat(period["end"]),
            is_progress_report=bool(figures.get("pacing")),
            is_replaced=file.parent.parent.name == EARLIER,
        )
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def left_over(config: ConfigFile) -> Problem | None:
    """Return a question if the config still holds what was typed for the period of its `previous` brief."""
    named = config.value("previous")
    if config.problems or not named or config.value("by"):
        return None
    file = config.path.parent / named
    try:
        was = load_figures(figures_in(file), named)
    except ReportError:
        return None  # a build reports it
    now = load_settings(config.path, text=config.text).config
    said = {SUMMARY: was.commentary.summary, **was.commentary.channels}
    typed_totals = {now.ledger.outcome, *now.ledger.spend.values()} if now.ledger else set()
    is_the_same: dict[tuple[str, ...], object] = {
        **{("commentary", key): text.strip() == said.get(key) for key, text in now.commentary.items()},
        ("ledger",): typed_totals & {tie.ledger for tie in was.tie_out},
        ("plan", "total"): now.plan.total == was.plan.total,
        ("sign_off", "date"): now.sign_off and was.sign_off and now.sign_off.date == was.sign_off.date is not None,
    }
    keys = [key for key, same in is_the_same.items() if same]
    if not keys:
        return None
    things = listing(dict.fromkeys(sentence(f"left_over.{key[0]}", {}) for key in keys))
    clear = Choice.of("left_over.clear", *(Change("remove", key) for key in keys))
    return Problem("left_over", choices=[clear], things=things, period=was.period.label)


def previous_edit(config: ConfigFile, period_start: date | None) -> Edit:
    """Return the edit that makes `previous` the last brief that was saved for a period before this one.

    There is none if the config already says so, names a brief from elsewhere, or has `previous: null`.
    """
    named = config.value("previous")
    is_ours = isinstance(named, str) and Path(named).is_relative_to(output_folder(config.path))
    if "previous" in config.content and not is_ours:
        return ()
    is_batch = bool(config.value("by"))
    for brief in saved_briefs(config.path):
        is_earlier = brief.end and period_start and brief.end < period_start
        if is_earlier and not (brief.is_replaced or brief.is_progress_report) and bool(brief.group) == is_batch:
            path = brief.folder.parent if is_batch else brief.folder / "brief.json"
            if named and Path(named).with_suffix("") == path.relative_to(config.path.parent).with_suffix(""):
                return ()
            return (Change("set", ("previous",), path.relative_to(config.path.parent).as_posix()),)
    return (Change("remove", ("previous",)),) if named else ()
