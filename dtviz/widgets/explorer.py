"""The explorer widget, which binds its controls to an `ExplorerState` and selects the page."""

import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ipywidgets

from dtviz.criteria import CRITERIA, list_criteria
from dtviz.diagram import Picture
from dtviz.files import ColumnKindError, ReadOptionError
from dtviz.i18n import gettext, pgettext
from dtviz.model import Tree
from dtviz.model.custom_criterion import resolve_criterion
from dtviz.plots.view import select_top_features
from dtviz.widgets import columns_page
from dtviz.widgets.base import BaseWidget
from dtviz.widgets.controls import (
    create_dropdown,
    create_group,
    create_selection_slider,
    create_slider,
    label_values,
    set_options,
)
from dtviz.widgets.explorer_state import MAX_VALIDATION_FRACTION, ExplorerState, ImpurityFunction
from dtviz.widgets.learning_task import LearningTask
from dtviz.widgets.loader import TableLoader
from dtviz.widgets.table_file import TableFile, create_option_dropdowns, update_option_dropdowns
from dtviz.widgets.tree_page import render_tree_page
from dtviz.widgets.view_state import ViewState

SETTING_NAMES = ("criterion", "branching", "depth", "alpha", "min_leaf", "validation")


def explore(
    table: Any = None,
    target: Hashable | None = None,
    *,
    columns: Iterable[Hashable] | None = None,
    criterion: str | ImpurityFunction | None = None,
    branching: str | None = None,
    depth: int | None = None,
    alpha: float = 0.0,
    min_leaf: int | None = None,
    validation: float | None = None,
    **read_options: Any,
) -> Explorer:
    """Show a live tree with controls for its parameters.

    Parameters
    ----------
    table : data frame, str or Path, optional
        A data frame (pandas, polars or pyarrow) or a file's path. Without it, the widget offers
        an upload.
    target : column name, optional
        The column to predict. The default is the file's declared class, or else the last column.
    columns : list of column names, optional
        The features. The default is every other column that is not an identifier.
    criterion : str or function, optional
        The initial criterion, as the estimators take it. A function is added to the dropdown.
    branching, depth, alpha, min_leaf, validation : optional
        The initial value of the control of that name.
    **read_options
        Passed to `read_table`, for the file or for the first upload.

    Returns
    -------
    Explorer
        The widget. Each control is an attribute, and `tree`, `scores` and `code` are the results.

    Examples
    --------
    >>> from dtviz import datasets
    >>> explorer = explore(datasets.load("play_tennis"))
    >>> explorer.tree
    <Tree of depth 2 with 5 leaves>
    >>> explorer.depth.value = 1
    >>> explorer
    <Explorer: leaves 3, train accuracy 71.4%>
    """
    values = (criterion, branching, depth, alpha, min_leaf, validation)
    loader = TableLoader(target, columns, read_options)
    return Explorer(table, loader, dict(zip(SETTING_NAMES, values, strict=True)))


class Explorer(BaseWidget):
    """The widget that `explore` returns.

    Attributes
    ----------
    criterion, branching, depth, alpha, min_leaf, validation, best_alpha : ipywidgets controls
        The tree's parameters. Set a control's `value` to change the tree.
    x, y : ipywidgets.Dropdown
        The features of the region plot.
    target, task, worksheet, header_row, separator, encoding : ipywidgets.Dropdown
        The controls of the columns page.

    Examples
    --------
    >>> from dtviz import datasets
    >>> explorer = explore(datasets.load("play_tennis"))
    >>> explorer.criterion.value = "gini"
    >>> explorer.code.splitlines()[-1]
    "model = dtviz.ID3Classifier(criterion='gini').fit(X, y)"
    """

    def __init__(self, table: Any, loader: TableLoader, settings: dict[str, Any]) -> None:
        self._loader, self._initial_settings = loader, settings
        self._custom_impurity = settings["criterion"] if callable(settings["criterion"]) else None
        self._state: ExplorerState | None = None
        self._plotted_features: list[Hashable] = []
        self._is_on_columns_page, read_error = True, ""
        # An invalid argument raises here, so that the traceback shows the user's call.
        if isinstance(table, str | os.PathLike):
            try:
                loader.load_file(TableFile(os.fspath(table), table, loader.read_options))
            except ReadOptionError as error:
                if error.option in loader.read_options:
                    raise
                read_error = error.cause
        elif table is not None:
            loader.load_data_frame(table)
            with suppress(ColumnKindError):  # the columns page asks for the column's kind
                self.state.get_tree_cache()
                self._is_on_columns_page = False
        super().__init__([*self._create_tree_controls(), self._create_table_controls()])
        self.add_class("dtv-explorer")
        self.error = self.view.error = self.error or read_error

    def _create_tree_controls(self) -> list[ipywidgets.Widget]:
        """Create the controls of the tree page. `update_controls` sets their ranges and values."""
        custom = [self._custom_impurity] if self._custom_impurity else []
        self.criterion = create_dropdown(
            gettext("Criterion"), _label_criteria([*CRITERIA, *custom])
        )
        branchings = [(gettext("multiway"), "multiway"), (gettext("binary"), "binary")]
        self.branching = create_dropdown(gettext("Splits"), branchings)
        tooltip = gettext("The maximum number of splits on any path")
        self.depth = create_slider(gettext("Depth"), 0, 10, 10, tooltip=tooltip)
        tooltip = gettext("The cost of a leaf. Each step gives a smaller tree.")
        self.alpha = create_selection_slider("α", [0.0], tooltip=tooltip)
        tooltip = gettext("The minimum number of rows in a leaf")
        self.min_leaf = create_slider(gettext("Min. leaf"), 0, 50, 0, tooltip=tooltip)
        self.validation = ipywidgets.FloatSlider(
            description=gettext("Validation"),
            max=MAX_VALIDATION_FRACTION,
            step=0.05,
            readout_format=".0%",
        )
        tooltip = gettext("Select the α with the best validation score")
        self.best_alpha = self.create_action_button(
            gettext("Best α"), lambda: self.state.choose_best_alpha(), tooltip
        )
        self.x = create_dropdown(gettext("X axis"), [])
        self.y = create_dropdown(gettext("Y axis"), [])
        tooltip = gettext("Choose the target and the features")
        columns = self.create_action_button(gettext("Columns…"), self._open_columns_page, tooltip)
        settings = (self.criterion, self.branching, self.min_leaf, self.validation, columns)
        pruning = create_group(self.alpha, self.best_alpha).add_class("dtv-alpha")
        return [
            create_group(*settings, name="settings"),
            create_group(self.depth, pruning, name="sliders"),
            create_group(self.x, self.y, name="features"),
        ]

    def _create_table_controls(self) -> ipywidgets.Widget:
        """Create the controls of the columns page."""
        self.target = create_dropdown(gettext("Predict"), [])
        tasks = [(gettext("classes"), "classes"), (gettext("numbers"), "numbers")]
        self.task = create_dropdown(pgettext("predict the target as", "as"), tasks)
        hint = gettext("This is just the last column. Is it your target?")
        self._target_hint = ipywidgets.Label(hint).add_class("dtv-target-hint")
        grow = self.create_action_button(gettext("Grow the tree"), self.grow, primary=True)
        self._option_dropdowns = create_option_dropdowns()
        dropdowns = self._option_dropdowns.values()
        self.worksheet, self.header_row, self.separator, self.encoding = dropdowns
        task = create_group(self.target, self.task, self._target_hint, grow, name="task")
        return create_group(task, create_group(*dropdowns, name="read-options"), name="source")

    # Public interface

    @property
    def tree(self) -> Tree:
        """The tree for the current values of the controls."""
        return self.state.tree

    @property
    def scores(self) -> dict[str, float]:
        """The tree's accuracy or R², on "train" and, if rows are held out, on "validation"."""
        return self.state.scores

    @property
    def code(self) -> str:
        """Python source that builds the tree as `model`."""
        return self.state.code

    @property
    def picture(self) -> Picture:
        if self._is_on_columns_page:
            self.grow()
        return super().picture

    def grow(self) -> None:
        """Leave the columns page and display the tree, as the "Grow the tree" button does.

        Examples
        --------
        >>> import pandas as pd
        >>> explorer = explore(pd.DataFrame({"size": ["1", "2", "?", "2"], "y": list("abbb")}))
        >>> explorer.read_as("size", "category")
        >>> explorer.grow()
        >>> explorer
        <Explorer: leaves 3, train accuracy 100.0%>
        """
        with self.batch_update():
            self._fit_tree()
            self._is_on_columns_page = False

    def read_as(self, column: Hashable, kind: str) -> None:
        """Change how a column is read.

        Parameters
        ----------
        column : column name
        kind : str
            "category", "number" or another kind that `read_table` takes, or "skip".

        Examples
        --------
        >>> from dtviz import datasets
        >>> explorer = explore(datasets.load("watermelon2"))
        >>> explorer.read_as("texture", "skip")
        >>> "texture" in explorer.tree.schema.names
        False
        """
        self._loader.task = self.learning_task.change_kind(column, kind)
        self.refresh_view()

    @property
    def learning_task(self) -> LearningTask:
        return self._loader.get_task()

    @property
    def state(self) -> ExplorerState:
        """The settings and their tree. Each new `learning_task` gets a new state."""
        task = self.learning_task
        if self._state is None or self._state.task is not task:
            self._state = ExplorerState(task, self._custom_impurity, **self._inherit_settings(task))
            self._plotted_features = []
        return self._state

    def _inherit_settings(self, task: LearningTask) -> dict[str, Any]:
        """Return the settings that apply to `task` too. α depends on the features, so it resets."""
        if self._state is None:
            settings = dict(self._initial_settings)
            if task is self._loader.first_task:
                return settings
            is_for_other_task = settings["criterion"] in list_criteria(not task.is_regression)
            if is_for_other_task or (self._custom_impurity and task.is_regression):
                settings["criterion"] = None
            return settings | {"alpha": 0.0}
        previous = self._state.task
        if (previous.original_sheet, previous.target) != (task.original_sheet, task.target):
            return {}
        if previous.is_regression != task.is_regression:
            return {}
        return {name: getattr(self._state, name) for name in SETTING_NAMES if name != "alpha"}

    # Hooks of BaseWidget

    def handle_change(self, control: ipywidgets.Widget) -> None:
        read_options = {dropdown: name for name, dropdown in self._option_dropdowns.items()}
        if control is self.target:
            self._loader.task = self.learning_task.change_target(control.value)
        elif control is self.task:
            prefers_classes = control.value == "classes"
            self._loader.task = replace(self.learning_task, prefers_classes=prefers_classes)
        elif control in read_options:
            self.show_busy_indicator()
            self._open_columns_page()
            self._loader.set_read_option(read_options[control], control.value)
        elif control in (self.x, self.y):
            self._plotted_features = [self.x.value, self.y.value]
        else:
            name = next(name for name in SETTING_NAMES if getattr(self, name) is control)
            self.state.set_option(name, control.value)
            self._is_on_columns_page = False

    def handle_action(self, action: str, value: Any) -> None:
        if action == "upload":
            self.show_busy_indicator()
            self._open_columns_page()
            self._loader.receive_chunk(**value)
            return
        task, (operation, column_index) = self.learning_task, action.split()
        name = list(task.sheet.columns)[int(column_index)]
        if operation == "target":
            self._loader.task = task.change_target(name)
        elif operation == "use":
            self._loader.task = task.include_column(name, value)
        else:
            self._loader.task = task.change_kind(name, value)

    def format_error(self, error: Exception) -> str:
        """Omit the advice on Python arguments: the widget has a control for each."""
        if isinstance(error, ReadOptionError | ColumnKindError):
            return error.cause
        return super().format_error(error)

    def render_view(self) -> ViewState:
        if self._loader.task is None:
            if self._loader.file:
                return columns_page.render_unreadable_page(self._loader.file)
            return columns_page.render_upload_page()
        if self._is_on_columns_page:
            return columns_page.render_columns_page(self._loader.task, self._loader.file)
        self._fit_tree()
        state, tree = self.state, self.state.tree
        if not self._plotted_features:
            importances = state.get_tree_cache().tree.importances
            self._plotted_features = select_top_features(tree.table, importances)
        node = self.get_selected_node(tree) or tree.root
        return render_tree_page(state, node, self._plotted_features)

    def update_controls(self) -> None:
        update_option_dropdowns(self._option_dropdowns, self._loader.file)
        if (task := self._loader.task) is None:
            return
        set_options(self.target, label_values(task.sheet.columns), task.target)
        self.task.value = "numbers" if task.is_regression else "classes"
        self.task.disabled = not task.target_column.may_be_classes
        is_last_column = task.target == list(task.sheet.columns)[-1]
        is_explicit = task.target_column.declaration.is_target or self._loader.target is not None
        self._target_hint.layout.display = None if is_last_column and not is_explicit else "none"
        if not self._is_on_columns_page and self.state.is_fitted:
            self._update_tree_controls(self.state)

    def _update_tree_controls(self, state: ExplorerState) -> None:
        alpha_options = state.pruning_path.slider_options
        set_options(self.alpha, alpha_options, alpha_options[state.pruning_step][1])
        self.depth.max, self.depth.value = state.max_depth, state.effective_depth
        set_options(self.criterion, _label_criteria(state.criteria), state.criterion)
        self.branching.value = state.branching if state.has_categories else "binary"
        self.branching.disabled = not state.has_categories
        max_leaf_size = min(state.row_count // 2, max(50, state.row_count // 100))
        self.min_leaf.max = max(max_leaf_size, 1, state.min_samples_leaf)
        self.min_leaf.value = state.min_samples_leaf
        self.validation.value = state.validation_fraction
        self.validation.disabled = state.is_small_table
        self.best_alpha.disabled = not state.validation_fraction
        if features := self._plotted_features:
            feature_options = label_values(state.task.feature_names)
            set_options(self.x, feature_options, features[0])
            set_options(self.y, feature_options, features[-1])

    def _fit_tree(self) -> None:
        if not self.state.is_fitted:
            self.show_busy_indicator()
            self.state.get_tree_cache()

    def _open_columns_page(self) -> None:
        self._is_on_columns_page = True


def _label_criteria(criteria: Iterable[Any]) -> list[tuple[str, Any]]:
    """Return a (label, value) pair for each name or impurity function."""
    return [(gettext(resolve_criterion(criterion).label), criterion) for criterion in criteria]
