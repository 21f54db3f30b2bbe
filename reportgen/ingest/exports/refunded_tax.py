"""A refund usually pays back the tax too. Taking both the tax and the refund off sales would then remove it twice."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.headings import says, unqualified
from reportgen.config.sources import Formula

HALF_A_CENT = 0.005


@dataclass
class RefundedTax:
    """This class adds up the tax in a file's refunds. A refund of an order's whole total shows that they hold it."""

    amount: float = 0.0
    is_evident: bool = False

    def take(self, amounts: Array, is_whole_order: Array) -> None:
        self.amount += float(amounts.sum())
        self.is_evident |= bool(is_whole_order.any())


@dataclass(frozen=True)
class TaxedSales:
    """This class sorts the terms of a formula that takes off both tax and refunds, by their place in its headings."""

    gross: list[int]
    taxes: list[int]
    refunds: dict[int, int]  # with -1 for a column that is added, because it writes refunds as negative amounts

    @classmethod
    def of(cls, formula: Formula) -> "TaxedSales | None":
        headings, added = list(map(unqualified, formula.headings)), len(formula.add)
        taxes = [at for at in range(added, len(headings)) if says(headings[at], "tax")]
        refunds = {at: 1 if at >= added else -1 for at in range(1, len(headings)) if says(headings[at], "refund")}
        takes_refunded_tax_apart = any(says(headings[at], "tax") for at in refunds)
        if not (added and taxes and refunds) or takes_refunded_tax_apart:
            return None
        return cls([at for at in range(added) if at not in refunds], taxes, refunds)

    def refunded_tax(self, terms: Array) -> tuple[Array, Array]:
        """Return the tax in each row's refund, and whether that refund is the row's whole total with its tax.

        `terms` is (heading, row). The tax in a refund is tax * refund / total.
        """
        terms = np.nan_to_num(terms)
        gross, tax = terms[self.gross].sum(axis=0), terms[self.taxes].sum(axis=0)
        refund = np.sum([sign * terms[at] for at, sign in self.refunds.items()], axis=0)
        refunded = tax * refund / np.where(gross == 0, np.inf, gross)
        return refunded, (np.abs(refund - gross) < HALF_A_CENT) & (refunded != 0)
