"""Build briefs from Python, and hold each as a Report."""

import html
import json
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.api.config_file import ConfigFile
from reportgen.api.doubts import doubts_about
from reportgen.api.inputs import ConfigSource, DataLike, PeriodLike, Progress, settings_and_table
from reportgen.api.single import Fitted, default_folder, make_brief
from reportgen.config.load import Settings
from reportgen.folder_names import folder_name
from reportgen.problems import ConfigError, OutputError, Problem
from reportgen.render.outputs import USUAL_FORMATS, parse_formats, render
from reportgen.runtime.garbage_collection import rare_garbage_collection
from reportgen.runtime.machine import machine_failures_explained
from reportgen.runtime.own_files import Origin
from reportgen.runtime.publish import publish
from reportgen.runtime.workers import CAN_FORK, cores, workers

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.schema.brief import Brief


class Report:
    """A report is a finished brief. Nothing is written until `save`."""

    def __init__(self, brief: "Brief", settings: Settings, fitted: tuple[str, Fitted] | None = None) -> None:
        self._brief = brief
        self._settings = settings
        self._fitted = fitted  # with what it was made from, if a later build may reuse it

    def to_dict(self) -> dict[str, Any]:
        """Return what brief.json holds."""
        return json.loads(self._brief.json)

    def to_html(self) -> str:
        """Return what brief.html holds."""
        with rare_garbage_collection():
            return render(self._brief, ["html"]).files["brief.html"].decode()

    def save(
        self, folder: str | os.PathLike[str] | None = None, formats: str | Iterable[str] = USUAL_FORMATS
    ) -> list[Path]:
        """Write the files and return their paths. An earlier, different build there is moved to `earlier/`."""
        folder = self._usual_folder() if folder is None else folder
        with rare_garbage_collection(), machine_failures_explained():
            outputs = render(self._brief, parse_formats(formats))
        if outputs.files:
            publish(Path(folder), outputs.files, Origin.of(self._brief))
        for notice in outputs.notices:
            warnings.warn(notice, stacklevel=2)
        if outputs.missing:
            raise OutputError(*outputs.missing)
        return [Path(folder, name) for name in outputs.files]

    def _usual_folder(self) -> Path:
        folder = default_folder(self._settings, self._brief.figures.period.label)
        return folder / folder_name(self._settings.group) if self._settings.group else folder

    @property
    def doubts(self) -> tuple[Problem, ...]:
        """Return the settings that look like slips, such as a total that lacks a zero."""
        return doubts_about(self._brief.figures.plan, self._settings)

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """Return the channels, plan, alone, findings and contributions as DataFrames."""
        import pandas as pd

        figures, detail = self.to_dict(), self._brief.detail
        lines = {label: line for label, line in figures["alone"].items() if line}
        parts = {"base": detail.base} | {" + ".join(labels): values for labels, values in detail.contributions.items()}
        by_row = pd.DataFrame(list(zip(*parts.values(), strict=True)), index=detail.dates, columns=list(parts))
        by_row.insert(0, "outcome", detail.outcome, allow_duplicates=True)
        return {
            "channels": pd.DataFrame.from_dict(figures["channels"], orient="index").drop(columns="bend"),
            "plan": pd.DataFrame.from_dict(figures["plan"]["channels"], orient="index"),
            "alone": pd.DataFrame.from_dict(lines, orient="index").drop(columns="split", errors="ignore"),
            "findings": pd.DataFrame(figures["findings"]),
            "contributions": by_row,
        }

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        style = "width:100%;height:48rem;border:0;background:#fff"
        return f'<iframe sandbox title="Budget brief" srcdoc="{page}" style="{style}"></iframe>'

    def __repr__(self) -> str:
        figures = self._brief.figures
        return f"<Report {figures.about.title!r}, period {figures.period.label}, {len(figures.channels)} channels>"


class GroupsFailed(OutputError):
    """Some groups failed. `briefs` has those that finished, and `failures` the reason for each of the others."""

    briefs: dict[str, Report]
    failures: dict[str, str]


@rare_garbage_collection()
def build(
    config: ConfigSource,
    data: DataLike = None,
    *,
    period: PeriodLike = None,
    progress: Progress | None = None,
    reuse: Report | None = None,
) -> Report:
    """Build one brief from a YAML file or a mapping. `data` and `period` replace the config's.

    If `config` is a ConfigFile, the fit of the report in `reuse` is kept for as long as a new fit would be the same.
    """
    inputs = config.fit_inputs if isinstance(config, ConfigFile) and data is None and period is None else None
    settings, frame = settings_and_table(config, data, period)
    if settings.config.by:
        raise ConfigError(Problem("needs_build_all", settings.where("by")))
    kept_inputs, kept = reuse._fitted if reuse and reuse._fitted else (None, None)
    brief, fitted = make_brief(settings, frame, progress, kept if kept_inputs == inputs else None)
    return Report(brief, settings, (inputs, fitted) if inputs else None)


@rare_garbage_collection()
def build_all(
    config: ConfigSource,
    data: DataLike = None,
    *,
    period: PeriodLike = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Report]:
    """Build a brief for each value of the config's `by`. If any fail, the rest finish and GroupsFailed is raised."""
    settings, frame = settings_and_table(config, data, period)
    if not settings.config.by:
        raise ConfigError(Problem("needs_by", settings.where()))
    from reportgen.api.batch import GroupRun
    from reportgen.figures.assemble import assemble

    # Where processes cannot fork they run the caller's script again, so there they must be asked for.
    jobs = jobs or (cores() if CAN_FORK else 1)
    with workers(jobs if jobs > 1 else 0, []) as pool:
        batch = GroupRun(settings, frame, progress)
        briefs = {
            group: Report(brief, batch.settings.for_group(group)) for group, brief in sorted(batch.run(pool, assemble))
        }
    if batch.failures:
        error = GroupsFailed(*batch.problems())
        error.briefs, error.failures = briefs, batch.reasons()
        raise error
    return briefs
