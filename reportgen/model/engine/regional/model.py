"""The pooled model implements `Model` as the national one does, and adds the evidence from comparing regions."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.model import NationalModel
from reportgen.model.engine.posterior import unit_return
from reportgen.model.regional import RegionalEffects

NOTHING = 1e-10  # of the largest eigenvalue


@dataclass(frozen=True)
class PooledModel(NationalModel):
    contrasts: Likelihood | None = None  # the regions' likelihood, in the stricter form that judges evidence
    by_region: RegionalEffects = field(default_factory=dict)

    @property
    def regional_effects(self) -> RegionalEffects:
        return self.by_region

    def with_shapes_as_known(self) -> Self:
        return replace(super().with_shapes_as_known(), contrasts=None)

    def regional_regression(self) -> tuple[Array, Array]:
        if not self.contrasts:
            return super().regional_regression()
        unit = unit_return(self.dataset, [effect.transform for effect in self.effects])
        columns = np.einsum("cs,csd->cd", [each.weights for each in self.effects], self.contrasts.coordinates) / unit
        gram = np.einsum("cd,cdef,ef->ce", columns, self.contrasts.gram, columns, optimize=True)
        cross = np.sum(columns * self.contrasts.cross, axis=1)
        sizes, directions = np.linalg.eigh(gram)
        kept = sizes > NOTHING * sizes.max()
        roots, directions = np.sqrt(sizes[kept]), directions[:, kept]
        scale = self.hyperparameters.noise.scales[self.training_rows].mean()
        return cross @ directions / roots * scale, directions * roots * scale
