"""One split's contingency table and equations, all in one number format."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz._utils.arrays import FloatArray, IntArray
from dtviz.criteria import ENTROPY, Criterion
from dtviz.explain import labels, notation
from dtviz.explain.markup import (
    format_fraction,
    format_group,
    format_math,
    format_name,
    format_superscript,
    join_names,
    to_text,
)
from dtviz.explain.number_format import NumberFormatter
from dtviz.explain.working import Block, Equation, Paragraph, TableBlock
from dtviz.i18n import gettext, ngettext
from dtviz.model import NodeSamples
from dtviz.rendering.formatting import format_weight, join_items
from dtviz.training import SplitEvaluation

MAX_LISTED_BRANCHES = 20
MAX_BRANCH_EQUATIONS = 5


@dataclass(frozen=True)
class SplitCalculation:
    """Each `show_*` method returns the blocks of one stage of the calculation."""

    samples: NodeSamples
    evaluation: SplitEvaluation
    criterion: Criterion
    fmt: NumberFormatter

    @cached_property
    def known_weight(self) -> float:
        return float(self.evaluation.known.weight[0])

    @property
    def has_missing(self) -> bool:
        return self.evaluation.weight > self.known_weight

    @property
    def d(self) -> str:
        """The notes' D: the symbol for the rows that are counted."""
        return notation.KNOWN_ROWS if self.has_missing else "D"

    @cached_property
    def a(self) -> str:
        """The notes' a: the split's label, unless that is too long for an equation."""
        label = labels.format_split(self.evaluation.split)
        return label if len(to_text(label)) <= 24 else "a"

    @cached_property
    def nonempty_branches(self) -> IntArray:
        return self.evaluation.branches.weight.nonzero()[0]

    @cached_property
    def listed_branches(self) -> IntArray:
        """The branches that get a table row of their own."""
        count = len(self.evaluation.branches.weight)
        if count <= MAX_LISTED_BRANCHES:
            return np.arange(count)
        return self.nonempty_branches[: MAX_LISTED_BRANCHES // 2]

    @cached_property
    def listed_classes(self) -> IntArray:
        return notation.select_classes(self.evaluation.known.value[0])

    @cached_property
    def _target_decimals(self) -> int:
        mean, loss = self.evaluation.known.value[0, 0], self.evaluation.impurity_before
        extra = self.fmt.decimals - NumberFormatter.from_impurity(self.criterion, loss).decimals
        return notation.count_target_decimals(mean, loss) + extra

    def _format_subset(self, branch: int) -> str:
        return self.d + format_superscript(branch + 1)

    def _sum_unlisted(self) -> list[tuple[str, FloatArray, float]]:
        """Return the label, class counts and weight of the unlisted branches, if there are any."""
        branches = self.evaluation.branches
        others = np.delete(np.arange(len(branches.weight)), self.listed_branches)
        if not (count := len(others)):
            return []
        label = ngettext("{count:,} more branch", "{count:,} more branches", count)
        value, weight = branches.value[others].sum(axis=0), branches.weight[others].sum()
        return [(label.format(count=count), value, weight)]

    def show_table(self, sizes_only: bool = False) -> list[Block]:
        """Tabulate each branch's class counts (in regression, its mean), size and impurity."""
        split, branches = self.evaluation.split, self.evaluation.branches
        known, fmt, listed = self.evaluation.known, self.fmt, self.listed_classes
        classes = self.samples.dataset.schema.target.classes
        other_count = int(np.count_nonzero(np.delete(known.value[0], listed)))

        def format_row(
            label: str, value: FloatArray, weight: float, impurity: float | None = None
        ) -> list[str]:
            size = format_math(fmt.format_weight(weight))
            if sizes_only:
                return [label, size]
            score = "" if impurity is None or not weight else format_math(fmt.format_cell(impurity))
            if not classes:
                mean = format_math(fmt.format_decimal(value[0], self._target_decimals))
                return [label, size, mean if score else "", score]
            counts = value[listed].tolist()
            if other_count:
                counts.append(np.delete(value, listed).sum())
            return [label, *(format_math(fmt.format_weight(n)) for n in counts), size, score]

        rows = []
        for v in self.listed_branches:
            label = f"{format_math(self._format_subset(v))}: {labels.format_branch(split, v)}"
            rows += [format_row(label, branches.value[v], branches.weight[v], branches.impurity[v])]
        rows += [format_row(*others) for others in self._sum_unlisted()]
        label = gettext("{symbol}: all known") if self.has_missing else gettext("{symbol}: all")
        label = label.format(symbol=format_math(self.d))
        rows.append(format_row(label, known.value[0], known.weight[0], known.impurity[0]))

        header = [gettext("rows") if self.samples.dataset.weights is None else gettext("weight")]
        if not sizes_only:
            names = [format_name(classes[k]) for k in listed if classes]
            if other_count:
                names.append(labels.format_other_classes(other_count))
            header = [*names, *header] if classes else [*header, gettext("mean")]
            header.append(gettext(self.criterion.impurity_label))
        return [TableBlock([format_name(split.feature_text), *header], rows, has_total=True)]

    def show_rho(self) -> list[Block]:
        """Work out the share of the rows with a known value, unless that is all of them."""
        if not self.has_missing:
            return []
        weight, known = self.evaluation.weight, self.known_weight
        if self.samples.dataset.weights is None:
            message = gettext("{feature} is missing (缺失) in {missing} of the {total} rows.")
        else:
            message = gettext(
                "{feature} is missing (缺失) in a weight of {missing} out of {total}."
            )
        introduction = Paragraph(
            message.format(
                feature=format_name(self.evaluation.split.feature_text),
                missing=format_weight(weight - known),
                total=format_weight(weight),
            ),
            gettext("The rows where it is known form <m>D\u0303</m>, and <m>ρ</m> is their share."),
        )
        steps = [format_fraction(f"|{self.d}|", "|D|"), self.fmt.format_share(known, weight)]
        result = f"<b>{self.fmt.format_decimal(self.evaluation.rho, 3)}</b>"
        return [introduction, Equation("ρ", [*steps, result])]

    def show_impurities(self) -> list[Block]:
        """Work out the impurity before the split, and in each branch."""
        criterion, branches = self.criterion, self.evaluation.branches
        symbol, impurity = criterion.symbol, gettext(criterion.impurity_label)
        nonempty = self.nonempty_branches
        # A custom impurity may be 0 for mixed classes too.
        is_mixed = (branches.impurity > 0) | (np.count_nonzero(branches.value, axis=1) > 1)
        mixed, pure = nonempty[is_mixed[nonempty]], nonempty[~is_mixed[nonempty]]
        formula = notation.format_formula(
            criterion, self.d, is_weighted=self.samples.frontier.weights is not None
        )
        message = gettext("The {impurity} before the split, and then in each branch:")
        blocks: list[Block] = [
            Paragraph(message.format(impurity=impurity)),
            Equation(f"{symbol}({self.d})", formula, self._substitute_branch(None)),
        ]
        for v in mixed[:MAX_BRANCH_EQUATIONS]:
            blocks += [Equation(f"{symbol}({self._format_subset(v)})", self._substitute_branch(v))]
        remarks = []
        if len(mixed) > MAX_BRANCH_EQUATIONS:
            remarks.append(gettext("The other mixed branches are worked in the same way."))
        if len(pure):
            if criterion.is_regression:
                message = ngettext(
                    "{branches} holds one value of the target, so its {impurity} is 0.",
                    "{branches} each hold one value of the target, so their {impurity} is 0.",
                    len(pure),
                )
            else:
                message = ngettext(
                    "{branches} holds one class, so its {impurity} is 0.",
                    "{branches} each hold one class, so their {impurity} is 0.",
                    len(pure),
                )
            subsets = (format_math(self._format_subset(v)) for v in pure.tolist())
            listed = join_items(subsets, max_count=4, conjunction=True)
            remarks.append(message.format(branches=listed, impurity=impurity))
        if len(nonempty) < len(branches.weight):
            remarks.append(gettext("An empty branch adds nothing."))
        return [*blocks, Paragraph(*remarks)] if remarks else blocks

    def _substitute_branch(self, branch: int | None) -> list[str]:
        """Return the steps to the impurity of one branch, or of all rows with a known value."""
        evaluation, samples, fmt = self.evaluation, self.samples, self.fmt
        stats, index = (evaluation.known, 0) if branch is None else (evaluation.branches, branch)
        value, impurity = stats.value[index], stats.impurity[index]
        if self.criterion.is_regression:
            branches = evaluation.split.route_rows(samples.dataset.values, samples.rows)
            mask = branches >= 0 if branch is None else branches == branch
            y, weights, decimals = samples.y[mask], samples.weights[mask], self._target_decimals
            terms = notation.substitute_targets(y, weights, value[0], impurity, fmt, decimals)
        else:
            terms = notation.substitute_counts(self.criterion, value, fmt, self.listed_classes)
        return [terms, *fmt.format_result(impurity)]

    def _format_weighted_sum(self) -> tuple[str, str]:
        """Return Σ share × impurity as a formula, and with the numbers substituted."""
        branches, nonempty, d = self.evaluation.branches, self.nonempty_branches, self.d
        formula = f"<sum>ᵥ {format_fraction(f'|{d}ᵛ|', f'|{d}|')} {self.criterion.symbol}({d}ᵛ)"
        weights, impurities = branches.weight[nonempty], branches.impurity[nonempty]
        return formula, notation.format_weighted_impurity(
            weights, self.known_weight, impurities, self.evaluation.impurity_after, self.fmt
        )

    @property
    def _after_symbol(self) -> str:
        return f"{notation.format_symbol(self.criterion.weighted_symbol)}({self.d}, {self.a})"

    def show_impurity_after(self) -> list[Block]:
        """Work out the branches' weighted impurity, such as the Gini index."""
        result = self.fmt.format_result(self.evaluation.impurity_after)
        return [
            Paragraph(gettext("Weight each branch by its share of the rows. Lower is better:")),
            Equation(self._after_symbol, *self._format_weighted_sum(), result),
        ]

    def show_gain(self) -> list[Block]:
        """Work out the impurity decrease, and multiply it by ρ if values are missing."""
        evaluation, fmt, criterion = self.evaluation, self.fmt, self.criterion
        decrease = evaluation.gain / evaluation.rho
        before = fmt.format_operand(evaluation.impurity_before)
        after = fmt.format_operand(evaluation.impurity_after)
        fmt.check_result(before.value - after.value, decrease)
        symbol = notation.format_symbol(criterion.gain_symbol)
        left, minuend = f"{symbol}({self.d}, {self.a})", f"{criterion.symbol}({self.d})"
        blocks: list[Block]
        if criterion.ranks_by_gain:  # the notes give the weighted impurity no equation of its own
            formula, terms = self._format_weighted_sum()
            lines = [f"{minuend} − {formula}", f"{before} − {format_group(terms)}"]
            message = gettext("Weight each branch by its share of the rows, and subtract:")
            blocks = [Paragraph(message)]
        else:
            lines = [f"{minuend} − {self._after_symbol}"]
            message = gettext("The gain is the decrease in {impurity}:")
            introduction = Paragraph(message.format(impurity=gettext(criterion.impurity_label)))
            blocks = [*self.show_impurity_after(), introduction]
        blocks.append(Equation(left, *lines, [f"{before} − {after}", *fmt.format_result(decrease)]))
        if self.has_missing:
            rho = fmt.format_share(self.known_weight, evaluation.weight)
            operand = fmt.format_operand(decrease)
            fmt.check_result(rho.value * operand.value, evaluation.gain)
            steps = [f"{rho} × {operand}", *fmt.format_result(evaluation.gain)]
            message = gettext(
                "The split says nothing where the value is missing, so scale by <m>ρ</m>:"
            )
            blocks += [Paragraph(message), Equation(f"{symbol}(D, {self.a})", f"ρ × {left}", steps)]
        return blocks

    def show_intrinsic_value(self) -> list[Block]:
        share = format_fraction(f"|{self.d}ᵛ|", f"|{self.d}|")
        lines = [
            f"−<sum>ᵥ {share} log₂<h>(</h>{share}<h>)</h>",
            notation.substitute_counts(ENTROPY, self.evaluation.branches.weight, self.fmt),
            f"<b>{self.fmt.format_decimal(self.evaluation.intrinsic_value)}</b>",
        ]
        return [
            Paragraph(gettext("The intrinsic value is the entropy of the branch sizes:")),
            Equation(f"IV({self.a})", *lines),
        ]

    def show_gain_ratio(self) -> list[Block]:
        evaluation, fmt, a = self.evaluation, self.fmt, self.a
        if not evaluation.intrinsic_value:
            message = gettext("All rows take one branch, so IV is 0 and the ratio counts as 0.")
            return [Paragraph(message)]
        gain, divisor = map(fmt.format_decimal, (evaluation.gain, evaluation.intrinsic_value))
        recomputed = gain.value / divisor.value if divisor.value else np.inf
        fmt.check_result(recomputed, evaluation.gain_ratio)
        steps = [format_fraction(f"Gain(D, {a})", f"IV({a})"), format_fraction(gain, divisor)]
        return [
            Paragraph(gettext("Dividing by it penalizes a split that has many small branches:")),
            Equation(f"Gain_ratio(D, {a})", [*steps, *fmt.format_result(evaluation.gain_ratio)]),
        ]

    def show_missing_shares(self) -> list[Block]:
        """Tabulate the share of a row with a missing value that each branch gets."""
        split, samples, fmt, d = self.evaluation.split, self.samples, self.fmt, self.d
        weights = self.evaluation.branches.weight
        groups = [(labels.format_branch(split, v), weights[v]) for v in self.listed_branches]
        groups += [(label, weight) for label, _, weight in self._sum_unlisted()]
        rows = []
        for label, weight in groups:
            cells = fmt.format_weight(weight), fmt.format_share(weight, self.known_weight)
            rows.append([label, *map(format_math, cells)])
        missing = samples.rows[split.route_rows(samples.dataset.values, samples.rows) < 0]
        if len(missing):
            message = gettext("A row with a missing value (here {rows}) goes down every branch.")
        else:
            message = gettext("A row with a missing value goes down every branch.")
        share = "r\u0303ᵥ"
        introduction = Paragraph(
            message.format(rows=join_names(samples.dataset.index[missing])),
            gettext("There its weight is multiplied by {formula}.").format(
                formula=format_math(f"<t>{share} = |{d}ᵛ| / |{d}|</t>")
            ),
        )
        share_header = gettext("share {symbol}").format(symbol=format_math(share))
        header = [format_name(split.feature_text), format_math(f"|{d}ᵛ|"), share_header]
        return [introduction, TableBlock(header, rows)]
