"""The tabs that describe one node: its worked solution, its candidate splits and its rows."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from markupsafe import Markup

from dtviz import explain
from dtviz.data import Dataset
from dtviz.i18n import gettext, gettext_noop, pgettext
from dtviz.model import Node
from dtviz.model.frontier import NodeStats
from dtviz.rendering.formatting import format_row_count, format_weight
from dtviz.widgets.markup import escape_value, render_heading, render_hint, render_table, render_tag

MAX_DISPLAYED_ROWS, MAX_DISPLAYED_COLUMNS = 50, 30
# The last result for each full tree. Its cut and pruned versions share its NodeStats.
_candidates_cache: WeakKeyDictionary[NodeStats, tuple[tuple[int, bool], Markup]] = (
    WeakKeyDictionary()
)


def create_node_panels(node: Node) -> dict[str, Callable[[], str]]:
    """Return the tabs for `ViewState.panels`."""
    return {
        "Working": lambda: render_title(node) + render_worked_solution(node),
        gettext_noop("Candidates"): lambda: render_title(node) + render_candidates(node),
        gettext_noop("Rows"): lambda: render_title(node) + render_rows(node),
    }


def render_title(node: Node) -> Markup:
    """Render the conditions that lead to `node`, and its row count."""
    conjunction = pgettext("between conditions", " and ")
    conditions = conjunction.join(step.condition for step in node.path[1:]) or gettext("The root")
    size = render_tag("small", format_row_count(node.n_rows))
    return render_heading(conditions, " ", size)


def render_worked_solution(node: Node) -> Markup:
    """Render the calculation of the node's split, or the reason why it is a leaf."""
    if node.tree.training_data is None:
        return _render_no_data_hint()
    return Markup((explain.leaf(node) if node.is_leaf else explain.split(node)).html)


def render_candidates(node: Node) -> Markup:
    """Render each feature's best split. The search is cached, so sliders do not repeat it."""
    if node.tree.training_data is None:
        return _render_no_data_hint()
    stats, key = node.tree.stats, (node.id, node.is_leaf)
    if stats not in _candidates_cache or _candidates_cache[stats][0] != key:
        _candidates_cache[stats] = key, Markup(explain.candidates(node).html)
    return _candidates_cache[stats][1]


def render_rows(node: Node) -> Markup:
    """Render the first training rows at `node`, with the target and the tested features first."""
    if (dataset := node.tree.training_data) is None:
        return _render_no_data_hint()
    samples, schema = node.samples, dataset.schema
    if samples.is_empty:
        return render_hint(gettext("No training row reaches this node."))
    tested = [schema.get_index(n.feature) for n in node.path[::-1] if n.feature in schema.names]
    feature_indices = [*dict.fromkeys([*tested, *range(len(schema.names))])][:MAX_DISPLAYED_COLUMNS]
    order = samples.rows.argsort(kind="stable")[:MAX_DISPLAYED_ROWS]

    # A long name may wrap after an underscore, so that more columns fit in the panel.
    names = (escape_value(schema.names[j]).replace("_", Markup("_<wbr>")) for j in feature_indices)
    header = [gettext("row"), schema.target.name, *names]
    rows = [_render_cells(dataset, row, feature_indices) for row in samples.rows[order]]
    if (samples.fractions < 1).any():  # a missing value sent only a fraction of a row here
        header.insert(1, gettext("weight"))
        for cells, fraction in zip(rows, samples.fractions[order], strict=True):
            cells.insert(1, format_weight(fraction))

    table = render_table(header, rows)
    if len(rows) == len(samples.rows) and len(feature_indices) == len(schema.names):
        return table
    message = gettext(
        "Rows shown: {rows} of {total_rows:,}. Columns shown: {columns} of {total_columns:,}."
    ).format(
        rows=len(rows),
        total_rows=len(samples.rows),
        columns=len(feature_indices),
        total_columns=len(schema.names),
    )
    return table + render_hint(message)


def _render_cells(dataset: Dataset, row_index: int, feature_indices: list[int]) -> list[object]:
    """Return one row's label, target and feature values."""
    columns, classes = dataset.schema.columns, dataset.schema.target.classes
    target = dataset.y[row_index]
    values = (columns[j].decode_value(dataset.values[j, row_index]) for j in feature_indices)
    return [
        dataset.index[row_index],
        render_tag("b", classes[target] if classes else target),
        *(render_tag("i", gettext("missing")) if value is None else value for value in values),
    ]


def _render_no_data_hint() -> Markup:
    return render_hint(
        gettext("This tree was loaded without its training rows. Use tree.attach_data(X, y).")
    )
