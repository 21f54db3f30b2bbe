"""From the roles of the files' columns to settings, with what was guessed and what is in doubt."""

import os
import re
from pathlib import Path
from typing import Any

from reportgen.config.headings import says
from reportgen.config.names import fold
from reportgen.drafting.roles import OUTCOMES, Roles, names_in
from reportgen.drafting.survey import Profile, SurveyedTable, find_table
from reportgen.errors import DataError, Problem, quote
from reportgen.formats import listing

DIGITS = re.compile(r"\d[\d\W_]*\d|\d")
COPY_NUMBER = re.compile(r" ?\(\d+\)$")  # what a browser adds to a second download
SMALLEST_SHARE = 1e-4  # of the outcome, for a column to be plausible as spend


class Draft:
    def __init__(self, paths: list[Path], folder: Path) -> None:
        self.guesses: list[str] = []
        self.doubts: list[str] = []
        self.entries: list[tuple[Roles, dict[str, Any]]] = []  # each file's roles, and the keys that read it
        self.spend_of: dict[str, tuple[Roles, Profile]] = {}  # by channel, where its spend is a column
        self._folder = folder
        self._files = [Roles(path, files) for path, files in _downloads([find_table(path) for path in paths])]
        self._spend: list[tuple[Roles, Profile]] = []
        self._channels: list[str] = []
        self._controls: list[str] = []
        self.holder, self.outcome, is_money = self._choose_outcome()
        outcome = {"column": self.outcome.heading} | ({"unit": "money"} if is_money else {})
        self.settings: dict[str, Any] = {"data": None, "outcome": outcome, "channels": self._channels}
        if len(self._files) == 1 and not self.holder.pivot:
            self._one_table(self.holder)
        else:
            for file in self._files:
                self._add_source(file)
            self.settings["data"] = [keys for _, keys in self.entries]
        if not self._channels:
            raise self._refusal("No column looks like spend.", "Add the files that have it.")
        self.guesses.append(f"Channels: {listing(self._channels, 30)}.")
        if self._controls:
            self.settings["controls"] = self._controls
            self.guesses.append(f"Controls: {listing(self._controls, 8)}.")
        if locale := next((file.file.locale for file in self._files if file.file.locale), None):
            self.settings["locale"] = locale
            self.guesses.append(f"Locale: {locale}, in whose code page the headings make sense.")
        self._choose_currency()
        self._check_sizes(is_money)

    def _refusal(self, found: str, fix: str) -> DataError:
        return DataError(Problem(listing(file.path.name for file in self._files), found, fix))

    def _choose_outcome(self) -> tuple[Roles, Profile, bool]:
        # An ad platform's own count of sales is only the part that it claims, so a file with no spend is preferred.
        offers = [(bool(file.spend), rank, file, column) for file in self._files for rank, column in file.outcomes]
        unnamed = [file for file in self._files if file.other_amounts]
        last_resort = [(bool(file.spend), len(OUTCOMES), file, file.other_amounts[-1]) for file in unnamed]
        if not offers and not last_resort:
            raise self._refusal(
                "No column looks like an outcome, such as sales or revenue.", "Add the file that has it."
            )
        has_spend, rank, file, column = min(offers or last_resort, key=lambda offer: offer[:2])
        is_money = column.says("net_revenue", "revenue", "order_value") or (
            column.says("sales") and bool(column.signs or file.currencies(column))
        )
        self.guesses.append(f"Outcome: {column.heading}, from {file.path.name}{', taken to be money' * is_money}.")
        if rank == len(OUTCOMES):
            self.doubts.append(f"No heading says sales or revenue, so {quote(column.heading)} is only a guess.")
        elif has_spend and file.varying("campaign"):
            self.doubts.append(f"{quote(column.heading)} may be only what the platform claims. Add your own sales.")
        elif file.pivot:
            self.doubts.append(
                f"{quote(column.heading)} is summed over each date's rows. Check that it is not repeated."
            )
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
        dated = listing(column.heading for column in file.date)
        self.guesses.append(f"Date: {dated}." if dated else "No date column was found, so the rows are undated.")
        if group:
            self.settings["by"] = group.heading
            self.guesses.append(f"One brief for each {group.heading}, since dates repeat.")
            self.guesses.append("For one national brief, and to measure regional tests, write `regions` for `by`.")
        if summed:
            self.settings["grain"] = "week"
            self.guesses.append("Rows are summed, since dates repeat.")
        if skipped := [each for each in file.columns if each.is_number and each.says("spend") and each not in spend]:
            self.guesses.append(f"Not taken for spend: {listing((quote(each.heading) for each in skipped), 8)}.")
        if others := [column for column in others if not (file.spend and column.says("claim"))]:
            names = listing((quote(column.heading) for column in others), 8)
            doubt = f"Not used: {names}. Add any that are spend or controls."
            self.doubts.append(doubt if file.spend else f"No heading says spend. Check that these are money: {names}.")
        self._look_for_splits(file)

    def _add_source(self, file: Roles) -> None:
        name = file.path.name
        if not file.date and not file.across:
            raise DataError(Problem(name, "No date column was found, so it cannot be joined.", "Export it by day."))
        keys = {"file": self._relative(file.path), **self._reading_keys(file)}
        columns = {self.outcome.heading: self.outcome.heading} if file is self.holder else {}
        spend = file.spend
        if file is self.holder and any(other.spend for other in self._files if other is not file):
            spend = [each for each in spend if each.says("media") or "spend" in fold(each.heading)]  # not cost of goods
        if not spend and not file.across and file is not self.holder and (spend := self._unnamed_spend(file)):
            self.doubts.append(f"No heading in {name} says spend. Check that {quote(spend[0].heading)} is.")
        self._spend += [(file, column) for column in spend]
        used = [column.heading for column in spend]
        if names := file.across or file.pivot:
            pivot = {"pivot": {"names": names.heading, "values": spend[0].heading}} if spend else {}
            self._add_pivot(file, keys | pivot, names)
            used.append(f"a channel for each {names.heading}")
        else:
            stem = re.sub(r"^[-_ ]+|[-_ ]+$", "", file.path.stem.replace("*", "")) or "spend"
            for column in spend:
                label = self._unused(stem if len(spend) == 1 else column.heading, stem, column.heading)
                columns[label] = column.heading
                self._channels.append(label)
                self.spend_of[label] = file, column
            self._look_for_splits(file)
        if skipped := [each.heading for each in file.amounts if each.says("spend") and each not in spend]:
            self.doubts.append(f"{name}: {listing(map(quote, skipped))} may be spend too, and is not used.")
        controls = self._add_controls(file, summed=True)
        if columns or controls:
            self.entries.append((file, keys | {"columns": columns | {control: control for control in controls}}))
        if taken := listing([*([self.outcome.heading] if file is self.holder else []), *used, *controls]):
            self.guesses.append(f"{name}: {taken}, dated by {listing(c.heading for c in file.date) or 'its headings'}.")
        else:
            self.doubts.append(f"Nothing in {name} is used. If it has spend, add it under `data`.")
            if any(column.says("activity") for column in file.columns):
                self.doubts[-1] += " For unpaid activity, such as emails sent, also name its column under `organic`."

    @staticmethod
    def _unnamed_spend(file: Roles) -> list[Profile]:
        options = [column for column in file.amounts if column.says("value") and not column.says("revenue", "sales")]
        return options if len(options) == 1 else []

    def _add_pivot(self, file: Roles, keys: dict[str, Any], names: Profile) -> None:
        into: dict[str, str] = {}
        for name in names_in(names):
            if says(name, "impressions", "ratio"):
                self.doubts.append(f"{file.path.name}: {quote(name)} does not look like spend, and is not used.")
                continue
            label = self._unused(name, file.path.stem, name)
            self._channels.append(label)
            self.spend_of |= {label: (file, file.spend[0])} if file.pivot else {}
            into |= {label: name} if label != name else {}
        if into:
            keys["pivot"] = keys.get("pivot", {}) | {"into": into}
        self.entries.append((file, keys))

    def _unused(self, label: str, stem: str, heading: str) -> str:
        taken = set(map(fold, (*self._channels, *self._controls, self.outcome.heading)))
        return f"{stem} {heading}" if fold(label) in taken else label

    def _reading_keys(self, file: Roles) -> dict[str, Any]:
        dates = [column.heading for column in file.date]
        keys: dict[str, Any] = {"sheet": file.file.tab, "date": dates[0] if len(dates) == 1 else dates}
        if file.across:
            keys["across"] = file.across.heading
        if file.is_negative and file is not self.holder:
            keys["scale"] = -1
            self.guesses.append(f"{file.path.name}: its costs are negative, so `scale: -1` turns them round.")
            if any(column.positive for column in file.spend):
                self.doubts.append(f"{file.path.name} has positive amounts too. Leave out any payments with `where`.")
        return {key: value for key, value in keys.items() if value}

    def _add_controls(self, file: Roles, summed: bool) -> list[str]:
        usable, spoiled = file.controls(summed)
        if spoiled:
            names = listing(quote(column.heading) for column in spoiled)
            self.guesses.append(f"Not a control: {names}, since controls are averaged and this adds up.")
        new = [column.heading for column in usable if column.heading not in self._controls]
        self._controls += new
        return new

    def _look_for_splits(self, file: Roles) -> None:
        name = file.path.name
        if file.spend and (clients := file.varying("client")):
            heading = clients.heading
            self.doubts.append(
                f"{name} has several names under {heading}. To keep one, add where: {{{heading}: its name}}."
            )
        campaigns = file.varying("campaign") if len(file.spend) == 1 else None
        if campaigns and 0 < sum("brand" in fold(each) for each in names_in(campaigns)) < len(names_in(campaigns)):
            self.guesses.append(
                f"{name}: to tell brand campaigns from the rest, replace its `columns` with pivot: {{names: "
                f"{campaigns.heading}, values: {file.spend[0].heading}, into: {{brand: '*brand*', generic: '*'}}}}."
            )

    def _choose_currency(self) -> None:
        own = self.holder.currencies(self.outcome)
        codes = sorted(own) + sorted({code for file, each in self._spend for code in file.currencies(each)} - own)
        if codes:
            self.settings["currency"] = codes[0]
            self.guesses.append(f"Currency: {codes[0]}.")
        if codes[1:]:
            rates = ", ".join(f"{code}: its rate" for code in codes[1:])
            self.doubts.append(f"The files are in {listing(codes)}. Add rates: {{{rates}}}.")

    def _check_sizes(self, is_money: bool) -> None:
        for file, column in self._spend if is_money and self.outcome.total > 0 else ():
            share = abs(column.total) / self.outcome.total
            if not column.says("micros") and not SMALLEST_SHARE < share < 1:
                size = "more than" if share >= 1 else "tiny beside"
                self.doubts.append(f"{file.path.name}: {quote(column.heading)} is {size} the outcome. Check its unit.")

    def _relative(self, path: Path) -> str:
        path = path.absolute()
        folder = self._folder.resolve()
        return Path(os.path.relpath(path, folder)).as_posix() if path.anchor == folder.anchor else str(path)


def _downloads(files: list[SurveyedTable]) -> list[tuple[Path, list[SurveyedTable]]]:
    """Files whose names differ only in their digits, and whose headings agree, are parts of one download."""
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
