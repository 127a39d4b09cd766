"""The sliders and dropdowns that several labs share."""

from typing import Any

import ipywidgets
from traitlets import Int, validate

from dtviz.criteria import CRITERIA, Criterion, list_criteria
from dtviz.i18n import gettext
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.model.params import BRANCHING_OPTIONS
from dtviz.rendering.choices import check_choice
from dtviz.widgets.controls import create_dropdown
from dtviz.widgets.explorer_state import get_default_branching


class CheckedSlider(ipywidgets.IntSlider):
    """An integer slider that never clamps: it extends `max` up to `limit`, or raises ValueError."""

    limit = Int(0)

    def __init__(self, label: str, low: int, high: int, value: int, **options: Any) -> None:
        super().__init__(value, low, high, description=label, **options)

    def create_range_error(self, value: object) -> ValueError:
        """Return the error for a `value` that this slider cannot take."""
        message = gettext("{label} takes an integer from {low:,} to {high:,}, not {value!r}.")
        high = max(self.max, self.limit)
        return ValueError(
            message.format(label=self.description, low=self.min, high=high, value=value)
        )

    @validate("value")
    def _validate_value(self, proposal: Any) -> int:
        value: int = proposal["value"]
        if not self.min <= value <= max(self.max, self.limit):
            raise self.create_range_error(value)
        self.max: int = max(self.max, value)
        return value


class CriterionDropdown(ipywidgets.Dropdown):
    """The criteria of a task, by name, and the user's function if `initial` is one."""

    def __init__(self, initial: Any, is_regression: bool, allow_gain_ratio: bool = True) -> None:
        names = list_criteria(is_regression)
        selected = resolve_criterion(names[0] if initial is None else initial, is_regression)
        self._criteria = {
            criterion.name: criterion
            for criterion in [*(CRITERIA[name] for name in names), selected]
            if allow_gain_ratio or not criterion.uses_gain_ratio
        }
        check_choice("criterion", selected.name, self._criteria)
        options = [(gettext(criterion.label), name) for name, criterion in self._criteria.items()]
        super().__init__(options=options, value=selected.name, description=gettext("Criterion"))

    def get_criterion(self) -> Criterion:
        return self._criteria[self.value]


def get_branching_labels() -> dict[str, str]:
    """Return the label of each value of `branching`."""
    return {"multiway": gettext("multiway"), "binary": gettext("binary")}


def create_branching_dropdown(initial: str | None, is_regression: bool) -> ipywidgets.Dropdown:
    initial = initial or get_default_branching(is_regression)
    check_choice("branching", initial, BRANCHING_OPTIONS)
    options = [(label, branching) for branching, label in get_branching_labels().items()]
    return create_dropdown(gettext("Splits"), options, value=initial)
