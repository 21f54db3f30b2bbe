"""The workbook's sheets for the evidence: the rows, the lines, the model's columns and the data alone."""

from collections import defaultdict

import numpy as np

from reportgen.render.xlsx.layout import FIRST_SPEND, OUTCOME, OUTCOME_IN_FIT, Sheets
from reportgen.render.xlsx.rows import CellColumn, Formulas
from reportgen.render.xlsx.worksheet import CENTS, DAY, FINE, FIRST_ROW, Cell, Formula, letter, span
from reportgen.schema.brief import Refit


class EvidenceSheets(Sheets):
    def write_contributions(self) -> None:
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
        texts = ["=Model!B{below}"]
        for unit in range(count):
            column = letter(self._model_column(unit))
            texts.append(f"=Model!{column}${FIRST_ROW}*Model!{column}{{below}}")
        texts.append(f"={letter(count + 4)}{{row}}-SUM(C{{row}}:{letter(count + 2)}{{row}})")
        texts.append(f"=Table!{letter(OUTCOME)}{{row}}")
        names = np.array(detail.period_names)[self.rows]
        sheet.end_with([self._keys(self.rows), names, *map(Formulas, texts, values[self.rows].T)])
        for name in dict.fromkeys(names.tolist()):
            sums, keys = values[self.rows[names == name]].sum(axis=0).tolist(), span("Contributions", 1, len(self.rows))
            texts = [
                f"=SUMIF({keys},A{quarters.next_row},{span('Contributions', 2 + at, len(self.rows))})"
                for at in range(len(sums))
            ]
            quarters.add([name, *map(Formula, texts, sums)])

    def write_lines(self) -> None:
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

    def write_table(self) -> None:
        detail, name = self.detail, self.figures.about.outcome
        columns = [
            ("Share in the period", "0.##"),
            (name, CENTS),
            (f"{name}, if in the fit", CENTS),
            *((label, CENTS) for label in self.labels),
        ]
        columns += [(control, "General") for control in (*detail.controls, *detail.organic)]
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
            *detail.organic.values(),
        ]
        sheet.end_with([self._keys(self.rows), *(values[self.rows] for values in series)])

    def write_days(self) -> None:
        columns = [(name, CENTS) for name in (self.figures.about.outcome, *self.labels)]
        sheet = self._sheet("Days", "The period's own days, which its totals are summed from.", ("Date", DAY), *columns)
        for day, amounts in self.detail.days.items():
            sheet.add([day, *amounts])

    def write_model(self) -> None:
        detail, last = self.detail, letter(1 + len(self.detail.column_names))
        note = "The planning model's columns and estimates. A channel's is its spend after carry-over and bend."
        columns = [(name, FINE) for name in (*detail.column_names, *self.names)]
        sheet = self._sheet("Model", note, self.first_column, ("Base", self.amount), *columns)
        sheet.add(["Coefficient", None, *detail.coefficients.tolist()], bold=True, bottom=1)
        base: CellColumn = detail.base[self.rows]
        if detail.dates:
            text = f"=SUMPRODUCT(C${FIRST_ROW}:{last}${FIRST_ROW},C{{row}}:{last}{{row}})"
            base = Formulas(text, detail.base[self.rows])
        sheet.end_with([self._keys(self.rows), base, *detail.columns[self.rows].T])

    def write_data_alone(self, refit: Refit) -> None:
        count, rows = len(self.units), len(refit.values)
        note = "LINEST fits the channels with no prior. The rows are Model's, less its baseline and weighted for noise."
        columns = [(name, FINE) for name in self.names]
        sheet = self._sheet("Fit", note, ("Data alone", "@"), ("Outcome", CENTS), *columns)
        top = FIRST_ROW + 5
        fit = f"LINEST(B{top}:B{top + rows - 1},C{top}:{letter(count + 1)}{top + rows - 1},FALSE,TRUE)"
        # LINEST cannot know that the baseline used up some of the rows' freedom.
        widening = (
            f"TINV({refit.miss_rate!r},{refit.degrees_of_freedom})*SQRT({rows - count}/{refit.degrees_of_freedom})"
        )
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
        sheet.end_with([self._keys(refit.rows).astype(str), *refit.values.T])
