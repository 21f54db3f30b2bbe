"""The workbook's sheets for the decision: its inputs, profit, the plan and its calendar."""

import numpy as np

from reportgen.render.xlsx.layout import Sheets
from reportgen.render.xlsx.worksheet import CENTS, DAY, FINE, FIRST_ROW, SHARE, Cell, Formula, letter, span


class DecisionSheets(Sheets):
    def write_inputs(self) -> None:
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

    def write_profit(self) -> None:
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
                        figures.break_even_margin,
                    ),
                ]
            evidence = f"{figures.evidence}, tested" if self.figures.channels[labels[0]].tested else figures.evidence
            # A channel that cannot be measured has no profit of its own, and only its cost counts in the total.
            profit = margin and (-figures.spend if figures.profit is None else figures.profit)
            sheet.add([*cells, Formula(f'=IF(Margin="","",Margin*C{row}-B{row})', profit), evidence])
        total = sheet.next_row
        profit = margin and (-period.spend if period.profit is None else period.profit)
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

    def write_plan(self) -> None:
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

    def write_calendar(self) -> None:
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

    def write_curves(self) -> None:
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
