"""The pages before a tree is fitted: the upload, the file's preview, and its columns."""

from markupsafe import Markup

from dtviz.files import FILE_EXTENSIONS, LIMITS, SKIP, ColumnReport, get_kind_label
from dtviz.i18n import gettext, ngettext
from dtviz.rendering.formatting import format_value, join_items
from dtviz.widgets import markup
from dtviz.widgets.learning_task import LearningTask
from dtviz.widgets.markup import render_tag
from dtviz.widgets.table_file import TableFile
from dtviz.widgets.view_state import ViewState

MAX_PREVIEW_COLUMNS, MAX_PREVIEW_CHARACTERS = 30, 200


def render_upload_page() -> ViewState:
    """Return what `explore()` shows until it has a file."""
    formats = gettext("A file with one row for each sample: {extensions}.")
    extensions = join_items(FILE_EXTENSIONS, max_count=len(FILE_EXTENSIONS))
    limits = gettext("Up to {megabytes} MB, {rows:,} rows and {columns:,} columns.").format(
        megabytes=LIMITS.max_megabytes, rows=LIMITS.max_rows, columns=LIMITS.max_columns
    )
    page = render_tag(
        "div",
        markup.render_heading(gettext("Grow a tree from a table of your own")),
        markup.render_paragraph(formats.format(extensions=extensions)),
        _render_upload_button(gettext("Upload a file")),
        markup.render_hint(limits),
        class_="dtv-upload-page",
    )
    return ViewState([page])


def render_unreadable_page(file: TableFile) -> ViewState:
    """Return the page for a file that its present read options cannot parse."""
    note = gettext("This file could not be read. Change an option above, or upload another file.")
    page = render_tag(
        "div", _render_title(file.name), _render_preview(file), class_="dtv-unreadable"
    )
    return ViewState([page], notes=[note])


def render_columns_page(task: LearningTask, file: TableFile | None) -> ViewState:
    """Return the page that shows how each column is read, and which one is the target."""
    sheet, feature_count = task.sheet, len(task.feature_names)
    used_names = {*task.feature_names, task.target}
    header = [
        gettext("predict"),
        gettext("use"),
        gettext("column"),
        gettext("read as"),
        gettext("values"),
        gettext("missing"),
        gettext("examples"),
    ]
    rows = (
        _render_row(index, column, column.name in used_names, column is task.target_column)
        for index, column in enumerate(sheet.columns.values())
    )
    preview = _render_preview(file) if file else ""
    content = _render_title(task.source_name), preview, markup.render_table(header, rows)
    stats = {
        ngettext("row", "rows", sheet.row_count): f"{sheet.row_count:,}",
        ngettext("feature", "features", feature_count): f"{feature_count:,}",
    }
    advice = gettext("Choose what to predict, check how each column is read, and grow the tree.")
    if question_count := sum(bool(sheet.columns[name].question) for name in used_names):
        advice = ngettext(
            "First choose how to read the marked column.",
            "First choose how to read the marked columns.",
            question_count,
        )
    notes = [advice, *sheet.notes, *sheet.learning_notes(task.target)]
    return ViewState([render_tag("div", *content, class_="dtv-columns")], stats, notes)


def _render_title(name: str) -> Markup:
    button = _render_upload_button(gettext("Upload another file"))
    return render_tag("div", markup.render_heading(name), button, class_="dtv-file-title")


def _render_preview(file: TableFile) -> Markup:
    """Render the file's first rows as stored, numbered, with the header row highlighted."""
    header_row = file.effective_options.get("header_row")
    rows = [
        render_tag(
            "tr",
            render_tag("th", number),
            *(
                render_tag("td", _truncate_text(format_value(cell), MAX_PREVIEW_CHARACTERS))
                for cell in cells[:MAX_PREVIEW_COLUMNS]
            ),
            class_=number == header_row and "dtv-header-row",
        )
        for number, cells in enumerate(file.preview_rows, start=1)
    ]
    if not rows:
        return Markup("")
    label = gettext("The first rows of the file")
    return render_tag(
        "div", render_tag("table", *rows), class_="dtv-preview", role="region", aria_label=label
    )


def _render_row(index: int, column: ColumnReport, is_used: bool, is_target: bool) -> list[object]:
    name = format_value(column.name)
    target_radio = render_tag(
        "input",
        type="radio",
        checked=is_target,
        data_action=f"target {index}",
        aria_label=gettext("Make {name} the target").format(name=name),
    )
    use_checkbox = render_tag(
        "input",
        type="checkbox",
        checked=is_used,
        data_action=f"use {index}",
        aria_label=gettext("Use {name}").format(name=name),
    )
    kind_select = markup.render_select(
        gettext("Read {name} as").format(name=name),
        f"kind {index}",
        {kind: get_kind_label(kind) for kind in column.choices if kind != SKIP},
        column.kind,
    )
    notes = [markup.render_hint(note) for note in column.notes]
    if column.question:
        notes.append(
            render_tag("p", column.question, class_="dtv-question" if is_used else "dtv-hint")
        )
    return [
        target_radio,
        render_tag("span", gettext("target"), class_="dtv-badge") if is_target else use_checkbox,
        render_tag("b", name),
        gettext("left out") if column.kind == SKIP else kind_select,
        f"{column.distinct:,}",
        f"{column.missing_count:,}" if column.missing_count else "",
        render_tag("div", join_items(map(_truncate_text, column.examples)), *notes),
    ]


def _truncate_text(text: str, max_length: int = 24) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def _render_upload_button(label: str) -> Markup:
    file_input = render_tag(
        "input",
        type="file",
        accept=",".join(FILE_EXTENSIONS),
        data_action="upload",
        data_limit=LIMITS.max_megabytes * 2**20,
    )
    return render_tag("label", label, file_input, class_="dtv-upload")
