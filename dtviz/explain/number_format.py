"""Number formats with which the printed operands of an equation give its printed result."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from dtviz._utils.arrays import FloatArray
from dtviz.criteria import Criterion
from dtviz.explain.markup import ROUNDED, format_fraction, format_math, get_equality_sign
from dtviz.explain.working import Block, Paragraph
from dtviz.i18n import gettext
from dtviz.rendering.formatting import count_decimals, format_decimal, format_exact, round_half_up

#: A longer fraction is harder to read than a decimal.
MAX_DENOMINATOR, MAX_TABLE_DENOMINATOR, MAX_WEIGHT_DENOMINATOR = 9999, 400, 99


class FormattedNumber(str):
    """A number's markup. `value` is the number as printed, so after rounding."""

    value: float

    def __new__(cls, markup: str, value: float) -> FormattedNumber:
        number = super().__new__(cls, markup)
        number.value = value
        return number


class RoundingFootnote(Paragraph):
    def __init__(self) -> None:
        message = gettext(
            "Each number is rounded from its exact value, so the last digits may not add up."
        )
        super().__init__(message, style="note")


@dataclass
class NumberFormatter:
    """Formats numbers to one precision, and records whether the printed arithmetic holds."""

    decimals: int = 3
    uses_fractions: bool = False  # results are ratios of counts, as Gini impurities are
    is_consistent: bool = True

    @classmethod
    def from_impurity(cls, criterion: Criterion, impurity: float) -> NumberFormatter:
        """Return a formatter for the calculations at a node with this impurity."""
        if criterion.is_regression:
            decimals = count_decimals(impurity, 4)
            return cls(decimals if impurity >= 1e15 else max(decimals, 0))
        is_rational = not criterion.is_custom and "log" not in criterion.formula
        return cls(uses_fractions=is_rational).fit_magnitude(impurity)

    def fit_magnitude(self, number: float) -> NumberFormatter:
        """Return a formatter that gives `number` at least two significant digits."""
        required = min(count_decimals(abs(number), 2), self.decimals + 8) if number else -math.inf
        return NumberFormatter(int(max(self.decimals, required)), self.uses_fractions)

    def distinguish_values(self, numbers: Iterable[float]) -> NumberFormatter:
        """Return a formatter that prints two of `numbers` alike only if they tie."""
        numbers, decimals = set(numbers), self.decimals

        def count_distinct(decimals: int) -> int:
            return len({round_half_up(number, decimals) for number in numbers})

        if count_distinct(decimals) == len(numbers):
            return NumberFormatter(decimals, self.uses_fractions)
        required = count_distinct(decimals + 7)
        while count_distinct(decimals) < required:
            decimals += 1
        return NumberFormatter(decimals, self.uses_fractions)

    def limit_fractions(self, numbers: Iterable[float]) -> NumberFormatter:
        """Return a formatter that uses fractions only if all of a column's `numbers` are short."""
        is_short = (_find_fraction(n, MAX_TABLE_DENOMINATOR) is not None for n in numbers)
        return NumberFormatter(self.decimals, self.uses_fractions and all(is_short))

    def format_decimal(self, number: float, decimals: int | None = None) -> FormattedNumber:
        decimals = _clamp_decimals(number, self.decimals if decimals is None else decimals)
        rounded = round_half_up(number, decimals)
        is_exact = math.isclose(rounded, number, rel_tol=1e-15, abs_tol=10.0 ** -(decimals + 9))
        is_padded = not is_exact and 0 <= decimals < 12
        text = format_decimal(number, decimals) if is_padded else format_exact(rounded)
        return FormattedNumber(("" if is_exact else ROUNDED) + text.replace("-", "−"), rounded)

    def format_operand(self, number: float) -> FormattedNumber:
        """Format an intermediate result, as an exact fraction if possible."""
        fraction = self.uses_fractions and _format_rational(number, MAX_DENOMINATOR)
        return fraction or self.format_decimal(number)

    def format_result(self, number: float) -> list[str]:
        """Return the last steps of an equation: the fraction, if there is one, and the decimal."""
        operand, decimal = self.format_operand(number), self.format_decimal(number)
        return [f"<b>{decimal}</b>"] if operand == decimal else [operand, f"<b>{decimal}</b>"]

    def format_cell(self, number: float) -> str:
        """Format a result for a table, such as `4/9 ≈ 0.444`."""
        operand, decimal = self.format_operand(number), self.format_decimal(number)
        if operand == decimal:
            return decimal
        return f"<t>{operand} {get_equality_sign(decimal)} {decimal}</t>"

    def format_statement(self, left: str, number: float) -> str:
        """Format `left = number` for a sentence."""
        sign = get_equality_sign(self.format_operand(number))
        return format_math(f"{left} {sign} {self.format_cell(number)}")

    def format_weight(self, weight: float) -> FormattedNumber:
        """Format a row count or a weight: 8, or 97/15 after a missing value."""
        return _format_rational(weight, MAX_WEIGHT_DENOMINATOR) or self._round_weight(weight)

    def format_share(self, part: float, total: float) -> FormattedNumber:
        """Format `part` / `total`. Counts are not reduced, so that 3/6 matches the table."""
        top, bottom = self.format_weight(part), self.format_weight(total)
        if "<f>" in top + bottom:
            if ROUNDED not in top + bottom and (counts := scale_to_integers([part, total])):
                return FormattedNumber(format_fraction(*counts), part / total)
            top, bottom = self._round_weight(part), self._round_weight(total)
        return FormattedNumber(format_fraction(top, bottom), top.value / bottom.value)

    def _round_weight(self, weight: float) -> FormattedNumber:
        digits = min(max(self.decimals + 1, 4), 6)  # a more precise result needs more digits
        number = self.format_decimal(weight, max(count_decimals(weight, digits), 2))
        self.is_consistent &= ROUNDED not in number
        return number

    def check_result(
        self, recomputed: float | FloatArray, result: float, decimals: int | None = None
    ) -> None:
        """Record whether `recomputed`, from the printed operands, rounds to the printed result."""
        decimals = self.decimals if decimals is None else decimals
        printed, unit = round_half_up(result, _clamp_decimals(result, decimals)), 10.0**-decimals
        self.is_consistent &= abs(float(recomputed) - printed) < 0.4999 * unit

    @property
    def footnote(self) -> list[Block]:
        return [] if self.is_consistent else [RoundingFootnote()]

    def create_consistent(self, create: Callable[[NumberFormatter], list[Block]]) -> list[Block]:
        """Create blocks with up to two more decimals until every check holds, or add a footnote."""
        attempts = []
        for decimals in range(self.decimals, self.decimals + 3):
            formatter = NumberFormatter(decimals, self.uses_fractions)
            attempts.append(create(formatter))
            if formatter.is_consistent:
                return attempts[-1]
        return [*attempts[1], RoundingFootnote()]


def drop_repeated_footnotes(blocks: list[Block]) -> list[Block]:
    footnotes = [block for block in blocks if isinstance(block, RoundingFootnote)]
    return [block for block in blocks if block not in footnotes[1:]]


def scale_to_integers(numbers: Sequence[float]) -> list[int]:
    """Multiply short fractions by their common denominator. Return [] if they are not short.

    >>> scale_to_integers([7 / 15, 1 / 3, 1 / 5])
    [7, 5, 3]
    """
    fractions = [f for number in numbers if (f := _find_fraction(number)) is not None]
    denominator = math.lcm(*(fraction.denominator for fraction in fractions))
    is_short = len(fractions) == len(numbers) and denominator * max(numbers) < 1000
    return [int(fraction * denominator) for fraction in fractions] if is_short else []


def _clamp_decimals(number: float, decimals: int) -> int:
    """Below 1e15 every digit of the integer part is printed, so none of them may be rounded."""
    return max(decimals, 0) if abs(number) < 1e15 else decimals


@lru_cache(256)
def _find_fraction(number: float, max_denominator: int = MAX_DENOMINATOR) -> Fraction | None:
    """Return the short fraction that equals `number` up to rounding error, if there is one.

    >>> _find_fraction(6 + 7 / 15), _find_fraction(math.pi)
    (Fraction(97, 15), None)
    """
    fraction = Fraction(number).limit_denominator(max_denominator)
    return fraction if math.isclose(fraction, number, rel_tol=1e-12) else None


def _format_rational(number: float, max_denominator: int) -> FormattedNumber | None:
    if float(number).is_integer() and abs(number) < 1e15:
        return FormattedNumber(str(int(number)), number)
    fraction = _find_fraction(number, max_denominator)
    if fraction is None:
        return None
    if fraction.is_integer():
        return FormattedNumber(str(fraction), number)
    if fraction.numerator > 10 * max_denominator:
        return None
    return FormattedNumber(format_fraction(*fraction.as_integer_ratio()), number)
