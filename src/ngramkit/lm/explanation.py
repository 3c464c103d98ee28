"""A text's probability, token by token."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ngramkit.runtime.terminal import printable

if TYPE_CHECKING:
    import polars as pl


class Step(NamedTuple):
    token: str
    context: tuple[str, ...]  # the tokens before it, as far as the model looks
    order: int  # of the longest n-gram that the model has; for the rest it backed off
    probability: float
    known: bool

    def __str__(self) -> str:
        given = f" | {' '.join(self.context)}" if self.context else ""
        return f"P({self.token}{given})"


@dataclass(frozen=True, repr=False)
class Explanation(Sequence[Step]):
    """The steps of the chain rule. Printed, it is the chain and its factors."""

    steps: tuple[Step, ...]

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, place: Any) -> Any:
        return self.steps[place]

    @property
    def score(self) -> float:
        """The log10 of the product."""
        return sum(math.log10(s.probability) if s.probability else -math.inf for s in self.steps)

    def __repr__(self) -> str:
        chain = printable(" · ".join(map(str, self.steps)))
        factors = " · ".join(f"{step.probability:.3g}" for step in self.steps)
        product = (
            f"{10**self.score:.3g}" if not -math.inf < self.score < -300 else f"10^{self.score:.1f}"
        )
        return f"{chain}\n= {factors}\n= {product}"

    def to_frame(self) -> "pl.DataFrame":
        import polars as pl

        rows = [(token, " ".join(context), *more) for token, context, *more in self.steps]
        kinds = pl.String, pl.String, pl.Int64, pl.Float64, pl.Boolean
        return pl.DataFrame(rows, dict(zip(Step._fields, kinds, strict=True)), orient="row")
