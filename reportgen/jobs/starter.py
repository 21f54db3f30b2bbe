"""`reportgen init`: a commented config for the user's files, or for the sample."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.config.load import load_settings
from reportgen.errors import ConfigError, DataError, OutputError, Problem
from reportgen.formats import listing
from reportgen.resources import shipped

if TYPE_CHECKING:
    from reportgen.data.guess import Guess

SAMPLE = "quarterly"
OPTIONAL = """
# Worth adding:
# margin: 40%               # profit per unit of outcome: a share of revenue, or 12.50 a unit
# locale: en_GB             # how figures and dates are printed
# blank_spend: zero         # or skip, if some spend cells are blank
# plan: {total: 500000, max_change: 30%}
# ledger: {outcome: 2400000}
# previous: output/brief/2026-Q2/brief.pdf
"""


@dataclass
class Started:
    files: list[Path]
    guesses: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # what the user must settle before it builds


def start(config: Path, data: list[Path]) -> Started:
    if not data:
        sample = config.parent / "sample.csv"
        text = (shipped("configs") / f"{SAMPLE}.yaml").read_text("utf-8").replace(f"{SAMPLE}.csv", sample.name)
        text = re.sub(r"# yaml-language-server.*\n", "", text).replace("\nledger:", "\n# ledger:")
        _write_new({config: text, sample: (shipped("configs") / f"{SAMPLE}.csv").read_text("utf-8")})
        return Started([config, sample], ["The sample is simulated: three years of an invented shop's weeks."])
    _refuse_existing([config])
    from reportgen.data.guess import guess

    started = Started([config])
    settings = _settings([guess(path) for path in data], config.parent, started.guesses)
    with suppress(OSError):  # reported when the config is written
        config.parent.mkdir(parents=True, exist_ok=True)
    _try_reading(settings, config.parent, started)
    _write_new({config: _yaml(settings)})
    return started


def _settings(files: list["Guess"], folder: Path, said: list[str]) -> dict[str, Any]:
    # An ad platform's own count of sales is only the part that it claims, so a file with no spend is preferred.
    offers = [(bool(file.spend), rank, at, name) for at, file in enumerate(files) for rank, name in file.outcomes]
    last_resort = [(False, 9, at, file.other_numbers[-1]) for at, file in enumerate(files) if file.other_numbers]
    if not offers and not last_resort:
        found = "No column looks like an outcome, such as sales or revenue."
        raise DataError(Problem(listing(file.path.name for file in files), found, "Add the file that has it."))
    _, rank, holder, outcome = min(offers or last_resort, key=lambda offer: offer[:3])
    said.append(f"Outcome: {outcome}, from {files[holder].path.name}" + (", taken to be money." if rank < 2 else "."))
    settings: dict[str, Any] = {"outcome": {"column": outcome} | ({"unit": "money"} if rank < 2 else {})}
    if len(files) == 1 and not files[0].pivot:
        settings = {"data": _relative(files[0].path, folder)} | settings | _one_table(files[0], outcome, said)
    else:
        settings = {"data": None} | settings | _sources(files, files[holder], outcome, folder, said)
    if not settings["channels"]:
        found = "No column looks like spend."
        raise DataError(Problem(listing(file.path.name for file in files), found, "Add the files that have it."))
    said.append(f"Channels: {listing(settings['channels'], 30)}.")
    said += [f"Controls: {listing(settings['controls'], 8)}."] if settings.get("controls") else []
    return {key: value for key, value in settings.items() if value}


def _one_table(file: "Guess", outcome: str, said: list[str]) -> dict[str, Any]:
    others = [name for name in file.other_numbers if name != outcome]
    said.append(f"Date: {file.date}." if file.date else "No date column was found, so the rows are undated.")
    said += [f"Not used: {listing(others, 8)}. Add any that are spend or controls."] if file.spend and others else []
    said += [f"One brief for each {file.group}, since dates repeat."] if file.group else []
    summed = file.dates_repeat and not file.group
    said += ["Rows are summed to weeks, since dates repeat."] if summed else []
    return {
        "sheet": file.sheet,
        "channels": file.spend or others,
        "date": file.date,
        "grain": summed and "week",
        "controls": file.controls,
        "by": file.group,
    }


def _sources(files: list["Guess"], holder: "Guess", outcome: str, folder: Path, said: list[str]) -> dict[str, Any]:
    # Files whose names differ only in their digits, and whose headers agree, are parts of one download.
    sets: dict[tuple[str, tuple[str, ...]], list[Guess]] = {}
    for file in files:
        sets.setdefault(
            (str(file.path.with_name(re.sub(r"\d[\d\W_]*\d|\d", "*", file.path.name))), file.headings), []
        ).append(file)
    sources, channels, controls = [], list[str](), list[str]()
    for (pattern, _), parts in sets.items():
        file, path = parts[0], Path(pattern) if len(parts) > 1 else parts[0].path
        if not file.date:
            raise DataError(
                Problem(file.path.name, "No date column was found, so it cannot be joined.", "Export it by day.")
            )
        source = {"file": _relative(path, folder), "date": file.date} | ({"sheet": file.sheet} if file.sheet else {})
        columns = {outcome: outcome} if any(part is holder for part in parts) else {}
        if file.pivot:
            sources.append(source | {"pivot": {"names": file.pivot[0], "values": file.spend[0]}})
            channels += file.pivot[1]
        else:
            stem = path.stem.strip("*-_ ").replace("*", "")
            for name in file.spend:
                label = stem if len(file.spend) == 1 else name
                columns[label := f"{stem} {name}" if label in (*channels, outcome) else label] = name
                channels.append(label)
        new_controls = [name for name in file.controls if name not in controls]
        controls += new_controls
        columns |= {name: name for name in new_controls}
        sources += [source | {"columns": columns}] if columns else []
        taken = listing([*columns.values(), *([f"{file.spend[0]} by {file.pivot[0]}"] if file.pivot else [])])
        said.append(f"{path.name}: {taken}, dated by {file.date}." if taken else f"{path.name}: nothing in it is used.")
    return {"data": sources, "channels": channels, "controls": controls}


def _try_reading(settings: dict[str, Any], folder: Path, started: Started) -> None:
    """Read the files as the config says, to learn their currency and spacing, and what still needs settling."""
    from reportgen.data.currencies import SIGNS
    from reportgen.data.read import Reading

    try:
        reading = Reading(replace(load_settings(settings), folder=folder.resolve()))
        if any(source.spacing == "month" for source in reading.sources) and (
            settings.get("grain") or reading.settings.config.sources
        ):
            settings["grain"] = "month"
            reading = Reading(replace(load_settings(settings), folder=folder.resolve()))
        codes = {
            SIGNS.get(sign, sign) for source in reading.sources for file in source.files for sign in file.currencies
        }
        if code := next((code for code in codes if len(code) == 3), None):
            settings["currency"] = code
            started.guesses.append(f"Currency: {code}.")
        notes = reading.table(reading.groups()[0] if "by" in settings else None, fingerprints=False).notes
        hint = " If nothing was spent outside its dates, add `outside: zero` to that source."
        started.guesses += [note + hint for note in notes if note.startswith("Dates ")]
    except (ConfigError, DataError) as error:
        started.problems += error.problems


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.absolute(), folder.resolve()
    return Path(os.path.relpath(path, folder)).as_posix() if path.anchor == folder.anchor else str(path)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    plain = re.fullmatch(r"[A-Za-z.][\w ./()-]*", value) and value.lower() not in ("null", "no", "yes", "on", "off")
    return value if plain else json.dumps(value, ensure_ascii=False)


def _yaml(settings: dict[str, Any]) -> str:
    from reportgen.config.models import Config

    lines = ["# Written by `reportgen init`. These are guesses: read them, then run `reportgen check` on this file."]
    for key, value in settings.items():
        lines += ["", f"# {Config.model_fields[key].description}"]
        if key == "outcome":
            lines.append(
                "# unit is money, or a plural noun such as sign-ups. Add scale: 1000 if the file is in thousands."
            )
        is_long = isinstance(value, list) and (key == "data" or len(_flow(value)) > 90)
        lines += [f"{key}:", *(f"  - {_flow(item)}" for item in value)] if is_long else [f"{key}: {_flow(value)}"]
    return "\n".join(lines) + "\n" + OPTIONAL + ("" if "currency" in settings else "# currency: USD\n")


def _refuse_existing(paths: list[Path]) -> None:
    fix = "init never overwrites: name a file in another folder with --config."
    if existing := [Problem(str(path), "It already exists.", fix) for path in paths if os.path.lexists(path)]:
        raise ConfigError(*existing)


def _write_new(files: dict[Path, str]) -> None:
    _refuse_existing(list(files))
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise OutputError(Problem(str(path), f"It cannot be written ({error.strerror}).", "")) from None
