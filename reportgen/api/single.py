"""Take one brief from its settings to its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.api.inputs import Progress
from reportgen.config.load import Settings
from reportgen.render.outputs import PAGED, Outputs, render
from reportgen.runtime.own_files import Origin
from reportgen.runtime.publish import publish
from reportgen.runtime.workers import workers
from reportgen.stack_room import with_stack_room

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.analysis.analyse import Analysis
    from reportgen.ingest.table import CleanTable
    from reportgen.schema.brief import Brief
    from reportgen.schema.figures import Figures

FITTING = "Fitting the model"


@dataclass(frozen=True)
class Written:
    figures: "Figures"
    headline: str
    folder: Path
    outputs: Outputs
    earlier: Path | None


@dataclass(frozen=True)
class Fitted:
    """A fit is the costly part of a build, from which any number of plans can be made."""

    table: "CleanTable"
    analysis: "Analysis"


@with_stack_room
def make_brief(
    settings: Settings,
    data: "pd.DataFrame | None" = None,
    progress: Progress | None = None,
    fitted: Fitted | None = None,
) -> tuple["Brief", Fitted]:
    """Return the brief and its fit. The files are read and fitted unless `fitted` is given."""
    from reportgen.api.look import load_look
    from reportgen.archive.previous import check_same_business, load_previous
    from reportgen.ingest.memory import release_memory
    from reportgen.ingest.read import SourceSet

    look, published = load_look(settings), load_previous(settings)
    table = fitted.table if fitted else SourceSet(settings, None if data is None else {0: [data]}, progress).table()
    if table.summed_rows and not fitted:
        release_memory()
    if published:
        check_same_business(published, table, settings)
    # These load after the reading, so that a mistake in the data shows sooner.
    from reportgen.figures.assemble import fit, report

    if not fitted:
        progress = progress or (lambda stage, share: None)
        progress(FITTING, 0)
        fitted = Fitted(table, fit(table, settings))
        progress(FITTING, 1)
    return report(fitted.analysis, table, settings, look, published), fitted


def write_brief(settings: Settings, out: Path | None, formats: list[str], jobs: int, progress: Progress) -> Written:
    """Given a second core, the page libraries load and render there while this process fits and writes the rest."""
    elsewhere = [name for name in formats if name in PAGED and jobs > 1]
    with workers(int(bool(elsewhere)), elsewhere) as helper:
        brief, _ = make_brief(settings, progress=progress)
        pages = helper.submit(render, brief, elsewhere)
        rest = render(brief, [name for name in formats if name not in elsewhere])
        from reportgen.document.request import headline

        # This work is done here because the other process is still making the pages.
        request = headline(brief.figures)
        origin = Origin.of(brief)
        outputs = pages.result() | rest
    folder = out or default_folder(settings, brief.figures.period.label)
    earlier = publish(folder, outputs.files, origin) if outputs.files else None
    return Written(brief.figures, request, folder, outputs, earlier)


def output_folder(config: str | Path) -> Path:
    return Path("output", Path(config).stem)


def default_folder(settings: Settings, period: str) -> Path:
    folder = output_folder(settings.origin)
    return folder / period.replace(" ", "_") if settings.config.is_dated else folder
