"""From the roles of the files' columns to settings, with what was guessed and what is in doubt."""

import os
import re
from pathlib import Path
from typing import Any

from reportgen.config.headings import says
from reportgen.config.names import fold
from reportgen.drafting.roles import OUTCOMES, Roles, headings, names_in
from reportgen.drafting.survey import Profile, SurveyedTable, find_table
from reportgen.formats import listing
from reportgen.problems import DataError, Place, Problem

DIGITS = re.compile(r"\d[\d\W_]*\d|\d")
COPY_NUMBER = re.compile(r" ?\(\d+\)$")  # what a browser adds to a second download
SMALLEST_SHARE = 1e-4  # of the outcome, for a column to be plausible as spend


class Draft:
    """This class holds the settings that are proposed for some files, with the guesses and doubts behind them."""

    def __init__(self, paths: list[Path], folder: Path) -> None:
        self.guesses: list[Problem] = []
        self.doubts: list[Problem] = []
        self.entries: list[tuple[Roles, dict[str, Any]]] = []  # each file's roles, and the keys that read it
        self.spend_of: dict[str, tuple[Roles, Profile]] = {}  # by channel, where its spend is a column
        self._folder = folder
        self._files = [Roles(path, files) for path, files in _downloads([find_table(path) for path in paths])]
        self._spend: list[tuple[Roles, Profile]] = []
        self._channels: list[str] = []
        self._controls: list[str] = []
        self.outcome_file, self.outcome, is_money = self._choose_outcome()
        outcome = {"column": self.outcome.heading} | ({"unit": "money"} if is_money else {})
        self.settings: dict[str, Any] = {"data": None, "outcome": outcome, "channels": self._channels}
        if len(self._files) == 1 and not self.outcome_file.pivot:
            self._one_table(self.outcome_file)
        else:
            for file in self._files:
                self._add_source(file)
            self.settings["data"] = [keys for _, keys in self.entries]
        if not self._channels:
            raise self._refusal("no_spend_found")
        self.guess("guessed_channels", labels=list(self._channels))
        if self._controls:
            self.settings["controls"] = self._controls
            self.guess("guessed_controls", columns=self._controls)
        if locale := next((file.file.locale for file in self._files if file.file.locale), None):
            self.settings["locale"] = locale
            self.guess("guessed_locale", locale=locale)
        self._choose_currency()
        self._check_sizes(is_money)

    def guess(self, code: str, file: Roles | None = None, /, **values: Any) -> None:
        self.guesses.append(Problem(code, file.place if file else None, **values))

    def doubt(self, code: str, file: Roles | None = None, /, **values: Any) -> None:
        self.doubts.append(Problem(code, file.place if file else None, **values))

    def _refusal(self, code: str) -> DataError:
        return DataError(Problem(code, Place(listing(file.path.name for file in self._files))))

    def _choose_outcome(self) -> tuple[Roles, Profile, bool]:
        """Return the likeliest outcome's file, its column, and whether it is money."""
        # An ad platform's own count of sales is only the part that it claims, so a file with no spend is preferred.
        offers = [(bool(file.spend), rank, file, column) for file in self._files for rank, column in file.outcomes]
        unnamed = [file for file in self._files if file.other_amounts]
        last_resort = [(bool(file.spend), len(OUTCOMES), file, file.other_amounts[-1]) for file in unnamed]
        if not offers and not last_resort:
            raise self._refusal("no_outcome_found")
        has_spend, rank, file, column = min(offers or last_resort, key=lambda offer: offer[:2])
        is_money = column.says("net_revenue", "revenue", "order_value") or (
            column.says("sales") and bool(column.signs or file.currencies(column))
        )
        self.guess("guessed_outcome.money" if is_money else "guessed_outcome", file, heading=column.heading)
        if rank == len(OUTCOMES):
            self.doubt("doubtful_outcome", file, heading=column.heading)
        elif has_spend and file.varying("campaign"):
            self.doubt("doubtful_outcome.claimed", file, heading=column.heading)
        elif file.pivot:
            self.doubt("doubtful_outcome.repeated", file, heading=column.heading)
        return file, column, is_money

    def _one_table(self, file: Roles) -> None:
        others = [column for column in file.other_amounts if column is not self.outcome]
        spend = file.spend or others
        self._spend += [(file, column) for column in spend]
        self._channels += [column.heading for column in spend]
        self.spend_of |= {column.heading: (file, column) for column in spend}
        group = file.varying("group") if file.dates_repeat else None
        summed = file.dates_repeat and not group
        self.settings |= {"data": self._relative(file.path), **self._reading_keys(file)}
        self.entries.append((file, self.settings))
        self._add_controls(file, summed)
        self.guess("guessed_date" if file.date else "guessed_date.none", headings=headings(file.date))
        if group:
            self.settings["by"] = group.heading
            self.guess("guessed_groups", heading=group.heading)
        if summed:
            self.settings["grain"] = "week"
            self.guess("guessed_grain")
        if skipped := [each for each in file.columns if each.is_number and each.says("spend") and each not in spend]:
            self.guess("not_spend", headings=headings(skipped))
        if others := [column for column in others if not (file.spend and column.says("claim"))]:
            self.doubt("unused_columns" if file.spend else "doubtful_spend", headings=headings(others))
        self._look_for_splits(file)

    def _add_source(self, file: Roles) -> None:
        if not file.date and not file.across:
            raise DataError(Problem("no_date_found", file.place))
        keys = {"file": self._relative(file.path), **self._reading_keys(file)}
        columns = {self.outcome.heading: self.outcome.heading} if file is self.outcome_file else {}
        spend = file.spend
        if file is self.outcome_file and any(other.spend for other in self._files if other is not file):
            spend = [each for each in spend if each.says("media") or "spend" in fold(each.heading)]  # not cost of goods
        if not spend and not file.across and file is not self.outcome_file and (spend := self._unnamed_spend(file)):
            self.doubt("doubtful_spend", file, headings=headings(spend))
        self._spend += [(file, column) for column in spend]
        used = headings(spend)
        if names := file.across or file.pivot:
            pivot = {"pivot": {"names": names.heading, "values": spend[0].heading}} if spend else {}
            self._add_pivot(file, keys | pivot, names)
            used.append(names.heading)
        else:
            stem = re.sub(r"^[-_ ]+|[-_ ]+$", "", file.path.stem.replace("*", "")) or "spend"
            for column in spend:
                label = self._free_label(stem if len(spend) == 1 else column.heading, stem, column.heading)
                columns[label] = column.heading
                self._channels.append(label)
                self.spend_of[label] = file, column
            self._look_for_splits(file)
        if skipped := [each.heading for each in file.amounts if each.says("spend") and each not in spend]:
            self.doubt("unused_spend", file, headings=skipped)
        controls = self._add_controls(file, summed=True)
        if columns or controls:
            self.entries.append((file, keys | {"columns": columns | {control: control for control in controls}}))
        if taken := [*([self.outcome.heading] if file is self.outcome_file else []), *used, *controls]:
            self.guess("guessed_source", file, columns=taken, dated_by=listing(headings(file.date)) or "its headings")
        else:
            self.doubt("unused_file", file)

    @staticmethod
    def _unnamed_spend(file: Roles) -> list[Profile]:
        options = [column for column in file.amounts if column.says("value") and not column.says("revenue", "sales")]
        return options if len(options) == 1 else []

    def _add_pivot(self, file: Roles, keys: dict[str, Any], names: Profile) -> None:
        into: dict[str, str] = {}
        for name in names_in(names):
            if says(name, "impressions", "ratio"):
                self.doubt("unused_spend.name", file, name=name)
                continue
            label = self._free_label(name, file.path.stem, name)
            self._channels.append(label)
            self.spend_of |= {label: (file, file.spend[0])} if file.pivot else {}
            into |= {label: name} if label != name else {}
        if into:
            keys["pivot"] = keys.get("pivot", {}) | {"into": into}
        self.entries.append((file, keys))

    def _free_label(self, label: str, stem: str, heading: str) -> str:
        taken = set(map(fold, (*self._channels, *self._controls, self.outcome.heading)))
        return f"{stem} {heading}" if fold(label) in taken else label

    def _reading_keys(self, file: Roles) -> dict[str, Any]:
        dates = headings(file.date)
        keys: dict[str, Any] = {"sheet": file.file.tab, "date": dates[0] if len(dates) == 1 else dates}
        if file.across:
            keys["across"] = file.across.heading
        if file.is_negative and file is not self.outcome_file:
            keys["scale"] = -1
            self.guess("guessed_scale", file)
            if any(column.positive for column in file.spend):
                self.doubt("payments_among_costs", file)
        return {key: value for key, value in keys.items() if value}

    def _add_controls(self, file: Roles, summed: bool) -> list[str]:
        usable, spoiled = file.controls(summed)
        if spoiled:
            self.guess("not_a_control", file, headings=headings(spoiled))
        new = [column.heading for column in usable if column.heading not in self._controls]
        self._controls += new
        return new

    def _look_for_splits(self, file: Roles) -> None:
        if file.spend and (clients := file.varying("client")):
            self.doubt("several_clients", file, heading=clients.heading)
        campaigns = file.varying("campaign") if len(file.spend) == 1 else None
        if campaigns and 0 < sum("brand" in fold(each) for each in names_in(campaigns)) < len(names_in(campaigns)):
            self.guess("brand_campaigns", file, names=campaigns.heading, amounts=file.spend[0].heading)

    def _choose_currency(self) -> None:
        own = self.outcome_file.currencies(self.outcome)
        codes = sorted(own) + sorted({code for file, each in self._spend for code in file.currencies(each)} - own)
        if codes:
            self.settings["currency"] = codes[0]
            self.guess("guessed_currency", currency=codes[0])
        if codes[1:]:
            self.doubt("several_currencies", currency=codes[0], others=codes[1:])

    def _check_sizes(self, is_money: bool) -> None:
        for file, column in self._spend if is_money and self.outcome.total > 0 else ():
            share = abs(column.total) / self.outcome.total
            if not column.says("micros") and not SMALLEST_SHARE < share < 1:
                self.doubt("doubtful_unit" if share >= 1 else "doubtful_unit.tiny", file, heading=column.heading)

    def _relative(self, path: Path) -> str:
        path = path.absolute()
        folder = self._folder.resolve()
        return Path(os.path.relpath(path, folder)).as_posix() if path.anchor == folder.anchor else str(path)


def _downloads(files: list[SurveyedTable]) -> list[tuple[Path, list[SurveyedTable]]]:
    """Return each source's path or pattern, with its files: those that share headings and, digits apart, a name."""
    sets: dict[tuple[Path, tuple[str, ...]], list[SurveyedTable]] = {}
    for file in files:
        name = DIGITS.sub("*", COPY_NUMBER.sub("", file.path.stem)) + file.path.suffix
        sets.setdefault((file.path.with_name(name), tuple(file.headings)), []).append(file)
    found = []
    for (pattern, _), parts in sets.items():
        has_copies = any(COPY_NUMBER.search(part.path.stem) for part in parts)
        path = pattern.with_stem(pattern.stem.rstrip("*") + "*") if has_copies else pattern
        found.append((path if len(parts) > 1 else parts[0].path, parts))
    return found
