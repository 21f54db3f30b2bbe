"""Find the previous brief and take its figures."""

from pathlib import Path

from reportgen.brief.brief import sha256
from reportgen.brief.figures import Account, Figures, Published
from reportgen.brief.folder_names import folder_names
from reportgen.brief.stored import figures_in, load_figures
from reportgen.config.load import Settings
from reportgen.config.names import printable
from reportgen.errors import ConfigError, Problem, quote


def load_previous(settings: Settings) -> Published | None:
    """None if `previous` is unset, or is a folder with no brief for this group, which may be new."""
    config = settings.config
    if not config.previous:
        return None
    path = settings.path(config.previous)
    for file in [path] if settings.group is None else _files_of(path, settings.group):
        content = figures_in(file)
        figures = load_figures(content, str(file))
        if settings.group is None or printable(settings.group) == figures.about.group:
            return _published(figures, sha256(content), settings)
    if not any(path.glob("*/brief.*")):
        fix = "Name the folder that holds last period's index.html."
        raise ConfigError(
            Problem(settings.where("previous"), f"{quote(config.previous)} holds no groups' briefs.", fix)
        )
    return None


def _files_of(folder: Path, group: str) -> list[Path]:
    alone, beside_a_namesake = folder_names([group])[group], folder_names([group, group.swapcase()])[group]
    files = (folder / name / file for name in (beside_a_namesake, alone) for file in ("brief.json", "brief.pdf"))
    return [file for file in files if file.is_file()]


def _published(figures: Figures, fingerprint: str, settings: Settings) -> Published:
    config, about, period = settings.config, figures.about, figures.period
    where, fix = settings.where("previous"), "Name last period's brief for the same data."
    if not period.start or not period.end:
        raise ConfigError(Problem(where, "That brief has no dates.", fix))
    if about.currency and config.currency and about.currency != config.currency:
        raise ConfigError(Problem(where, f"That brief is in {about.currency}, and this one in {config.currency}.", fix))
    if about.unit and config.outcome.unit and about.unit.casefold() != config.outcome.unit.casefold():
        raise ConfigError(Problem(where, f"That brief counts {about.unit}, and this one {config.outcome.unit}.", fix))
    books = Account(
        period.outcome,
        {label: channel.spend for label, channel in figures.channels.items()},
        {label: channel.incremental for label, channel in figures.channels.items()},
    )
    return Published(period.label, period.start, period.end, fingerprint, books, figures.forecast)
