"""The brief as a workbook whose answers are live formulas."""

import io
from collections import defaultdict
from datetime import datetime

import numpy as np
import xlsxwriter

from reportgen.brief.brief import Brief, Refit
from reportgen.render.worksheet import CENTS, DAY, FINE, FIRST_ROW, SHARE, WHOLE, Cell, Formula, Worksheet, letter, span

CREATED = datetime(2000, 1, 1)  # fixed, so that the same input gives the same bytes
IN_PERIOD, OUTCOME, OUTCOME_IN_FIT, FIRST_SPEND = 1, 2, 3, 4  # columns of the Table sheet


def render_workbook(brief: Brief) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(
        file, {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        book.set_properties({"title": brief.figures.about.title, "created": CREATED})
        book.set_custom_property("Figures", brief.fingerprint)
        _Sheets(book, brief).write()
    return file.getvalue()


class _Sheets:
    def __init__(self, book: xlsxwriter.Workbook, brief: Brief) -> None:
        self.book, self.figures, self.detail = book, brief.figures, brief.detail
        self.rows = np.flatnonzero(~np.isnan(self.detail.outcome))
        self.labels, self.units = list(self.figures.channels), list(self.detail.contributions)
        self.names = [" + ".join(unit) for unit in self.units]
        self.amount = WHOLE if abs(self.figures.period.outcome) >= 1e5 else CENTS
        self.first_column = ("Date", DAY) if self.detail.dates else ("Row", "0")

    def write(self) -> None:
        self._inputs()
        self._profit()
        self._plan()
        if self.figures.plan.calendar:
            self._calendar()
        if self.detail.dates:
            self._contributions()
        self._lines()
        self._table()
        if self.detail.days:
            self._days()
        self._model()
        if self.detail.refit:
            self._data_alone(self.detail.refit)
        self._curves()

    def _sheet(self, name: str, note: str, *columns: tuple[str, str]) -> Worksheet:
        colour = self.figures.about.colour
        return Worksheet(
            self.book, name, note, columns, colour if len(colour) == 7 else "#" + "".join(c * 2 for c in colour[1:])
        )

    def _key(self, row: int) -> Cell:
        return self.detail.dates[row] if self.detail.dates else row + 1

    def _in_period(self, sheet: str, column: int, first: int = FIRST_ROW) -> str:
        return f"SUMPRODUCT({span('Table', IN_PERIOD, len(self.rows))},{span(sheet, column, len(self.rows), first)})"

    def _actual(self, label: str | None) -> str:
        """The period's total of a channel's spend, or with None, of the outcome."""
        if self.detail.days:
            return f"SUM({span('Days', 2 + self.labels.index(label) if label else 1, len(self.detail.days))})"
        return self._in_period("Table", FIRST_SPEND + self.labels.index(label) if label else OUTCOME)

    def _spend(self, labels: tuple[str, ...]) -> str:
        return "+".join(map(self._actual, labels))

    def _bought(self, unit: int) -> str:
        at = self._model_column(unit)
        return f"Model!{letter(at)}{FIRST_ROW}*{self._in_period('Model', at, FIRST_ROW + 1)}"

    def _model_column(self, unit: int) -> int:
        return 2 + len(self.detail.column_names) + unit

    def _inputs(self) -> None:
        about = self.figures.about
        note = f"Change the blue cells, and Profit and Plan follow. Period: {self.figures.period.label}."
        sheet = self._sheet(
            "Inputs",
            note + (f" Money in {about.currency}." if about.currency else ""),
            ("Input", "@"),
            ("Value", CENTS),
        )
        sheet.add_input("Margin", about.margin, SHARE if about.unit == "money" else CENTS)
        self.book.define_name("Margin", f"=Inputs!$B${FIRST_ROW}")
        for label, move in self.figures.plan.channels.items():
            sheet.add_input(f"Proposed spend: {label}", move.proposed, CENTS)

    def _profit(self) -> None:
        period, margin = self.figures.period, self.figures.about.margin
        columns = ("Spend", CENTS), ("Incremental", self.amount), ("Return per 1", FINE), ("Break-even margin", FINE)
        note = "Profit is the margin times what was bought, less spend. An unclear figure is largely assumed."
        sheet = self._sheet("Profit", note, ("Channel", "@"), *columns, ("Profit", self.amount), ("Evidence", "@"))
        cap = f"*{self.detail.cap!r}" if self.detail.cap < 1 else ""  # nothing buys more than was sold
        combined = {group.channels: group for group in self.figures.combined}
        unmeasured = [(label,) for label in self.labels if not any(label in unit for unit in self.units)]
        for labels in sorted([*self.units, *unmeasured], key=lambda unit: self.labels.index(unit[0])):
            figures, row = combined.get(labels) or self.figures.channels[labels[0]], sheet.next_row
            spend = Formula(f"={self._spend(labels)}", figures.spend)
            cells: list[Cell] = [" + ".join(labels), spend, None, None, None]
            if labels in self.units:
                cells[2:] = [
                    Formula(f"={self._bought(self.units.index(labels))}{cap}", figures.incremental),
                    Formula(f'=IF(B{row}>0,C{row}/B{row},"")', figures.return_),
                    Formula(
                        f'=IF(MIN(B{row}:C{row})>0,B{row}/C{row},"")',
                        1 / figures.return_ if (figures.return_ or 0) > 0 and figures.return_ else None,
                    ),
                ]
            profit = margin and margin * (figures.incremental or 0) - figures.spend
            sheet.add([*cells, Formula(f'=IF(Margin="","",Margin*C{row}-B{row})', profit), figures.evidence])
        total, profit = sheet.next_row, margin and margin * period.incremental - period.spend
        sums = [
            Formula(f"=SUM({column}{FIRST_ROW}:{column}{total - 1})", value)
            for column, value in (("B", period.spend), ("C", period.incremental))
        ]
        sheet.add(
            ["All channels", *sums, None, None, Formula(f'=IF(Margin="","",Margin*C{total}-B{total})', profit)],
            bold=True,
            top=1,
        )
        sheet.add(["Base", None, Formula("=" + self._in_period("Model", 1, FIRST_ROW + 1), period.base)])
        sheet.add(["Unexplained", None, Formula(f"=C{total + 3}-C{total + 1}-C{total}", period.unexplained)])
        sheet.add(["Actual", None, Formula("=" + self._actual(None), period.outcome)], bold=True, top=1)

    def _plan(self) -> None:
        plan, has_margin = self.figures.plan, self.figures.about.margin is not None
        note = (
            "Gains are over usual spend, read off Curves for the amounts in Inputs. Past its end a curve stays level."
        )
        columns = [(name, CENTS) for name in ("Usual", "Proposed", "Change")]
        columns += [("Gain", self.amount), ("Change in profit", self.amount), ("Spent last period", CENTS)]
        sheet = self._sheet("Plan", note, ("Channel", "@"), *columns)

        def add(name: str, usual: float, proposed: Cell, amount: float, gain: Cell, gained: float, spent: Cell) -> None:
            row, change = sheet.next_row, amount - usual
            profit = (self.figures.about.margin or 0) * gained - change if has_margin else None
            formulas = (
                Formula(f"=C{row}-B{row}", change),
                gain,
                Formula(f'=IF(Margin="","",Margin*E{row}-D{row})', profit),
            )
            sheet.add([name, usual, proposed, *formulas, spent])

        for at, (label, move) in enumerate(plan.channels.items()):
            row, gain = sheet.next_row, "=0"
            if label in self.detail.curves:
                gain = f"={self._on_curve(label, f'C{row}')}-{self._on_curve(label, f'B{row}')}"
            proposed = Formula(f"=Inputs!B{FIRST_ROW + 1 + at}", move.proposed)
            spent = Formula("=" + self._actual(label), move.current)
            add(label, move.usual or 0.0, proposed, move.proposed, Formula(gain, move.gain), move.gain, spent)
        for name, amount in plan.set_aside.items():
            add(f"Set aside: {name}", 0.0, amount, amount, 0.0, 0.0, None)
        usual, placed = plan.usual or 0.0, plan.total - plan.unspent
        totals = (usual, placed, placed - usual, plan.gain, plan.profit_gain, self.figures.period.spend)
        spans = [f"{column}{FIRST_ROW}:{column}{sheet.next_row - 1}" for column in "BCDEFG"]
        sums = [
            Formula(f'=IF(COUNT({cells})=0,"",SUM({cells}))', total) for cells, total in zip(spans, totals, strict=True)
        ]
        sheet.add(["All channels", *sums], bold=True, top=1)

    def _calendar(self) -> None:
        plan = self.figures.plan
        note = f"The amounts in Inputs, spread over {plan.label} as each channel's spend usually is."
        columns = [(label, CENTS) for label in (*self.labels, "All channels")]
        sheet = self._sheet("Calendar", note, ("From", DAY), *columns)
        last = letter(len(self.labels))
        for slots in zip(*plan.calendar.values(), strict=True):
            cells: list[Cell] = []
            for at, (slot, move) in enumerate(zip(slots, plan.channels.values(), strict=True)):
                share = slot.amount / move.proposed if move.proposed else 1 / len(plan.calendar[self.labels[at]])
                cells.append(Formula(f"=Inputs!B{FIRST_ROW + 1 + at}*{share!r}", slot.amount))
            total = Formula(f"=SUM(B{sheet.next_row}:{last}{sheet.next_row})", sum(slot.amount for slot in slots))
            sheet.add([slots[0].start, *cells, total])
        totals = [move.proposed for move in plan.channels.values()]
        spans = [f"{letter(at + 1)}{FIRST_ROW}:{letter(at + 1)}{sheet.next_row - 1}" for at in range(len(totals) + 1)]
        sums = [Formula(f"=SUM({cells})", total) for cells, total in zip(spans, [*totals, sum(totals)], strict=True)]
        sheet.add(["Total", *sums], bold=True, top=1)
        for quarter in plan.quarters:
            sheet.add([f"{quarter.label}, as proposed", *quarter.amounts.values(), sum(quarter.amounts.values())])

    def _on_curve(self, label: str, amount: str) -> str:
        at, points = 3 * list(self.detail.curves).index(label), len(self.detail.curves[label].amounts)
        amounts, outcome, slopes = (span("Curves", at + offset, points) for offset in range(3))
        x = f"MAX({amount},0)"
        return f"(LOOKUP({x},{amounts},{outcome})+({x}-LOOKUP({x},{amounts}))*LOOKUP({x},{amounts},{slopes}))"

    def _curves(self) -> None:
        curves = self.detail.curves
        parts = (("spend", CENTS), ("outcome", self.amount), ("slope", FINE))
        columns = [(f"{label}: {part}", code) for label in curves for part, code in parts]
        sheet = self._sheet(
            "Curves", "What the planned period's spend buys, with its carry-over, in the planning model.", *columns
        )
        series = [
            values.tolist()
            for curve in curves.values()
            for values in (curve.amounts, curve.outcome, np.r_[np.diff(curve.outcome) / np.diff(curve.amounts), 0])
        ]
        for point in range(max(map(len, series), default=0)):
            sheet.add(values[point] if point < len(values) else None for values in series)

    def _contributions(self) -> None:
        detail, count = self.detail, len(self.units)
        columns = [(name, self.amount) for name in ("Base", *self.names, "Unexplained", "Actual")]
        quarters = self._sheet("Quarters", "The Contributions sheet, summed by quarter.", ("Quarter", "@"), *columns)
        sheet = self._sheet(
            "Contributions",
            "Each channel's column in Model times its coefficient.",
            self.first_column,
            ("Quarter", "@"),
            *columns,
        )
        parts = np.array([detail.base, *detail.contributions.values()])
        values = np.vstack([parts, detail.outcome - parts.sum(axis=0), detail.outcome]).T
        for row in self.rows.tolist():
            here = sheet.next_row
            texts = [f"=Model!B{here + 1}"]
            texts += [
                f"=Model!{c}${FIRST_ROW}*Model!{c}{here + 1}"
                for c in (letter(self._model_column(u)) for u in range(count))
            ]
            texts += [
                f"={letter(count + 4)}{here}-SUM(C{here}:{letter(count + 2)}{here})",
                f"=Table!{letter(OUTCOME)}{here}",
            ]
            sheet.add([self._key(row), detail.period_names[row], *map(Formula, texts, values[row].tolist())])
        names = np.array(detail.period_names)[self.rows]
        for name in dict.fromkeys(names.tolist()):
            sums, keys = values[self.rows[names == name]].sum(axis=0).tolist(), span("Contributions", 1, len(self.rows))
            texts = [
                f"=SUMIF({keys},A{quarters.next_row},{span('Contributions', 2 + at, len(self.rows))})"
                for at in range(len(sums))
            ]
            quarters.add([name, *map(Formula, texts, sums)])

    def _lines(self) -> None:
        columns = ("Intercept", CENTS), ("Slope per 1", FINE), ("R²", "0.0000"), ("MSE", CENTS)
        sheet = self._sheet(
            "Lines", "Each channel alone. These lines overlap: do not add them up.", ("Channel", "@"), *columns
        )
        outcome = span("Table", OUTCOME_IN_FIT, len(self.rows))
        for at, (label, line) in enumerate(self.figures.alone.items()):
            if line:
                pair = f"({outcome},{span('Table', FIRST_SPEND + at, len(self.rows))})"
                texts = f"=INTERCEPT{pair}", f"=SLOPE{pair}", f"=RSQ{pair}", f"=(1-D{sheet.next_row})*VARP({outcome})"
                sheet.add([label, *map(Formula, texts, (line.intercept, line.slope, line.r2, line.mse))])

    def _table(self) -> None:
        detail, name = self.detail, self.figures.about.outcome
        columns = [
            ("Share in the period", "0.##"),
            (name, CENTS),
            (f"{name}, if in the fit", CENTS),
            *((label, CENTS) for label in self.labels),
        ]
        columns += [(control, "General") for control in detail.controls]
        sheet = self._sheet(
            "Table", "The rows that were modelled, with the scales applied.", self.first_column, *columns
        )
        in_fit = np.isin(np.arange(len(detail.outcome)), detail.fitted)
        in_period = np.bincount(detail.reported, detail.shares, len(detail.outcome))
        series = [
            in_period,
            detail.outcome,
            np.where(in_fit, detail.outcome, np.nan),
            *detail.spend.values(),
            *detail.controls.values(),
        ]
        for row, *cells in zip(self.rows.tolist(), *(values[self.rows].tolist() for values in series), strict=True):
            sheet.add([self._key(row), *cells])

    def _days(self) -> None:
        columns = [(name, CENTS) for name in (self.figures.about.outcome, *self.labels)]
        sheet = self._sheet("Days", "The period's own days, which its totals are summed from.", ("Date", DAY), *columns)
        for day, amounts in self.detail.days.items():
            sheet.add([day, *amounts])

    def _model(self) -> None:
        detail, last = self.detail, letter(1 + len(self.detail.column_names))
        note = "The planning model's columns and estimates. A channel's is its spend after carry-over and bend."
        columns = [(name, FINE) for name in (*detail.column_names, *self.names)]
        sheet = self._sheet("Model", note, self.first_column, ("Base", self.amount), *columns)
        sheet.add(["Coefficient", None, *detail.coefficients.tolist()], bold=True, bottom=1)
        for row in self.rows.tolist():
            base: Cell = float(detail.base[row])
            if detail.dates:
                base = Formula(
                    f"=SUMPRODUCT(C${FIRST_ROW}:{last}${FIRST_ROW},C{sheet.next_row}:{last}{sheet.next_row})",
                    float(detail.base[row]),
                )
            sheet.add([self._key(row), base, *detail.columns[row].tolist()])

    def _data_alone(self, refit: Refit) -> None:
        count, rows = len(self.units), len(refit.values)
        note = "LINEST fits the channels with no prior. The rows are Model's, less its baseline and weighted for noise."
        columns = [(name, FINE) for name in self.names]
        sheet = self._sheet("Fit", note, ("Data alone", "@"), ("Outcome", CENTS), *columns)
        top = FIRST_ROW + 5
        fit = f"LINEST(B{top}:B{top + rows - 1},C{top}:{letter(count + 1)}{top + rows - 1},FALSE,TRUE)"
        # LINEST cannot know that the baseline used up some of the rows' freedom.
        widening = f"TINV({refit.miss_rate!r},{refit.freedom})*SQRT({rows - count}/{refit.freedom})"
        lines: dict[str, list[Cell]] = defaultdict(list)
        for at, unit in enumerate(self.units):
            coefficient, margin = (f"{letter(2 + at)}{FIRST_ROW + row}" for row in range(2))
            lines["Coefficient"].append(Formula(f"=INDEX({fit},1,{count - at})", refit.coefficients[at]))
            lines["Give or take"].append(Formula(f"=INDEX({fit},2,{count - at})*{widening}", refit.margins[at]))
            column, spend = self._in_period("Model", self._model_column(at), FIRST_ROW + 1), self._spend(unit)
            spent = sum(self.figures.channels[label].spend for label in unit)
            for name, sign in (("Return in the period", 0), ("Low", -1), ("High", 1)):
                value = refit.coefficients[at] + sign * refit.margins[at]
                text = f'=IF({spend}>0,({coefficient}+({sign})*{margin})*{column}/({spend}),"")'
                lines[name].append(Formula(text, value * refit.to_period[at] / spent if spent > 0 else None))
        for name, cells in lines.items():
            sheet.add([name, None, *cells], bold=True, bottom=int(name == "High"))
        for row, values in zip(refit.rows.tolist(), refit.values.tolist(), strict=True):
            sheet.add([str(self._key(row)), *values])
