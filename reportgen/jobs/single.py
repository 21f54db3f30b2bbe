"""One brief, from settings to files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.config.load import Settings
from reportgen.jobs.outputs import PAGED, Outputs, render
from reportgen.jobs.own_files import Origin
from reportgen.jobs.publish import publish
from reportgen.jobs.workers import workers

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.brief.brief import Brief
    from reportgen.brief.figures import Figures
    from reportgen.data.sheets.base import Progress


@dataclass(frozen=True)
class Written:
    figures: "Figures"
    headline: str
    folder: Path
    outputs: Outputs
    earlier: Path | None


def make_brief(settings: Settings, data: "pd.DataFrame | None" = None, progress: "Progress | None" = None) -> "Brief":
    from reportgen.brief.previous import load_previous
    from reportgen.data.read import Reading
    from reportgen.jobs.look import load_look

    look, published = load_look(settings), load_previous(settings)
    table = Reading(settings, None if data is None else {0: [data]}, progress).table()
    from reportgen.brief.assemble import assemble  # after the reading, so that a mistake in the data shows sooner

    return assemble(table, settings, look, published)


def write_brief(settings: Settings, out: Path | None, formats: list[str], jobs: int, progress: "Progress") -> Written:
    """Given a second core, the page libraries load and render there while this process fits and writes the rest."""
    elsewhere = [name for name in formats if name in PAGED and jobs > 1]
    with workers(int(bool(elsewhere)), elsewhere) as helper:
        brief = make_brief(settings, progress=progress)
        pages = helper.submit(render, brief, elsewhere)
        rest = render(brief, [name for name in formats if name not in elsewhere])
        from reportgen.document.request import headline

        # These two while the pages are still being made.
        request = headline(brief.figures)
        origin = Origin.of(brief)
        outputs = pages.result() | rest
    folder = out or default_folder(settings, brief.figures.period.label)
    earlier = publish(folder, outputs.files, origin) if outputs.files else None
    return Written(brief.figures, request, folder, outputs, earlier)


def default_folder(settings: Settings, period: str) -> Path:
    folder = Path("output", Path(settings.origin).stem)
    return folder / period.replace(" ", "_") if settings.config.is_dated else folder
