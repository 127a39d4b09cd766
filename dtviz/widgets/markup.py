"""HTML fragments in the widgets' style. Content that is not `Markup` is escaped."""

from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

from dtviz.i18n import gettext, gettext_noop
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.formatting import format_value

#: The tabs whose label differs from their name, which is the value of `BaseWidget.panel`.
PANEL_LABELS = {"Working": gettext_noop("Worked solution")}


def escape_value(value: object) -> Markup:
    """Format and escape a value of any type."""
    return Markup(_format_content(value))


def render_tag(name: str, *content: object, **attributes: object) -> Markup:
    """Render one element. An attribute that is None or False is omitted.

    >>> print(render_tag("td", "R&D", class_="wide", data_id=3, hidden=False))
    <td class="wide" data-id="3">R&amp;D</td>
    """
    attribute_text = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape_text(str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    end_tag = "" if name == "input" else f"</{name}>"
    return Markup(f"<{name}{attribute_text}>{''.join(map(_format_content, content))}{end_tag}")


def render_paragraph(*content: object) -> Markup:
    return render_tag("p", *content)


def render_heading(*content: object) -> Markup:
    return render_tag("div", *content, class_="dtv-heading")


def render_hint(*content: object) -> Markup:
    """Render a paragraph in the muted color."""
    return render_tag("p", *content, class_="dtv-hint")


def render_swatch(color: str, label: object) -> Markup:
    """Render a legend entry: a dot of `color`, then `label`."""
    dot = render_tag("i", style=f"background:{color}")
    return render_tag("span", dot, label, class_="dtv-swatch")


def render_table(
    header: Sequence[object], rows: Iterable[Sequence[object]], highlighted_index: int = -1
) -> Markup:
    """Render a table, with the row at `highlighted_index` highlighted."""
    head = render_tag("thead", render_tag("tr", *(render_tag("th", name) for name in header)))
    body = (
        render_tag(
            "tr",
            Markup("".join(f"<td>{_format_content(cell)}</td>" for cell in row)),
            class_=index == highlighted_index and "dtv-highlighted",
        )
        for index, row in enumerate(rows)
    )
    return render_tag("table", head, render_tag("tbody", *body), class_="dtv-table")


def render_button(label: object, action: str, value: object = "") -> Markup:
    """Render a small button. A click calls the widget's `handle_action(action, str(value))`."""
    return render_tag("button", label, data_action=action, value=value, class_="dtv-button")


def render_select(
    label: str, action: str, labels_by_value: Mapping[str, str], selected_value: str | None
) -> Markup:
    """Render a dropdown. A change calls the widget's `handle_action(action, value)`."""
    options = [
        render_tag("option", text, value=value, selected=value == selected_value)
        for value, text in labels_by_value.items()
    ]
    if selected_value is None:
        options.insert(0, render_tag("option", gettext("choose…"), selected=True, disabled=True))
    return render_tag("select", *options, data_action=action, aria_label=label)


def render_stats(values_by_caption: Mapping[str, str]) -> str:
    """Render each value in large type above its caption."""
    return "".join(
        render_tag("div", render_tag("b", value), render_tag("span", caption), class_="dtv-stat")
        for caption, value in values_by_caption.items()
    )


def render_tabs(names: Iterable[str], open_name: str | None) -> str:
    """Render the buttons that open and close the side panel's tabs."""
    return "".join(
        render_tag(
            "button",
            gettext(PANEL_LABELS.get(name, name)),
            data_action="panel",
            value=name,
            aria_pressed=str(name == open_name).lower(),
        )
        for name in names
    )


def _format_content(content: object) -> str:
    """Like `escape_value`, without the cost of creating a `Markup` for each table cell."""
    return content if isinstance(content, Markup) else escape_text(format_value(content))
