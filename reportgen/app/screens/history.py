"""The History screen: earlier briefs, the one to compare with, and the check of a PDF."""

from pathlib import Path
from typing import Any

import reportgen
from reportgen import Change, ConfigError, ConfigFile, Problem
from reportgen.app import jobs
from reportgen.app.project import CONFIG, OUTPUT, is_inside
from reportgen.app.screens.brief import FORMATS
from reportgen.app.uploads import RECEIVED
from reportgen.app.visit import Screen, Visit
from reportgen.schema.ledger import SUMMED_ROWS_FILE


def context(visit: Visit) -> dict[str, Any]:
    briefs = [each for each in reportgen.saved_briefs(CONFIG) if is_inside(each.folder)]
    previous = visit.saved_config and visit.saved_config.value("previous")
    return {
        "is_automatic": str(previous).startswith(f"{OUTPUT}/{CONFIG.stem}/"),
        "briefs": briefs,
        "previous_period": next((each.period for each in briefs if Path(str(previous)) in each.files), None),
        "formats": FORMATS,
        "received": sorted(filter(is_inside, RECEIVED.glob("*.[pP][dD][fF]"))),
    }


def _pdf(visit: Visit) -> Path:
    path = Path(visit.said("path")) if visit.said("path") else RECEIVED / visit.said("file")
    if not (is_inside(path) and is_inside(path, OUTPUT)):
        raise ConfigError(Problem("page_is_stale"))
    return path


def _summed_rows(pdf: Path) -> list[Path]:
    """Return the databases' rows that were saved with a PDF. One that was sent here may match those of any brief."""
    pattern = SUMMED_ROWS_FILE.format("*")
    return sorted(OUTPUT.rglob(pattern) if is_inside(pdf, RECEIVED) else pdf.parent.glob(pattern))


def verify(visit: Visit) -> None:
    config, pdf = visit.saved_config, _pdf(visit)
    named = [file for file in config.files if file.key[0] in ("data", "approved_budget")] if config else []
    data = dict.fromkeys(match for file in named if not file.is_database for match in file.matches)
    files = list(filter(is_inside, [*data, *_summed_rows(pdf)])) if visit.said("with_data") else []
    task = visit.workspace.reader.task(object(), jobs.call_with_progress, "verify", pdf, files)
    visit.workspace.verifying = (pdf.as_posix(), task)


def compare_with(visit: Visit) -> str:
    pdf = _pdf(visit)
    label = f"The next brief will be compared with {pdf.name}"
    visit.workspace.project.change(label, lambda config: [Change("set", ("previous",), pdf.as_posix())])
    return label


def compare_with_none(visit: Visit) -> str:
    def without_previous(config: ConfigFile) -> ConfigFile:
        text = config.edited([Change("remove", ("previous",))]).text
        return ConfigFile(CONFIG, f"{text.rstrip()}\nprevious: null\n")

    label = "The brief will be compared with no earlier one"
    visit.workspace.project.rewrite(label, without_previous)
    return label


def compare_with_last(visit: Visit) -> str:
    label = "Each brief will be compared with the last one saved"
    visit.workspace.project.change(label, lambda config: [Change("remove", ("previous",))])
    return label


SCREEN = Screen(
    "history",
    "History",
    context,
    actions={action.__name__: action for action in (verify, compare_with, compare_with_none, compare_with_last)},
    needs_config=False,
)
