"""`read_table`, and `Sheet`, the report of how a table was read."""

import re
import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from dtviz.data.frames import convert_to_pandas
from dtviz.files.kinds import NUMBER, SKIP, get_kind_label
from dtviz.files.layout import RawTable
from dtviz.files.loading import FileSource, load_columns
from dtviz.files.options import LIMITS, ColumnKindError, ReadOptions
from dtviz.files.report import ColumnReport
from dtviz.i18n import gettext, ngettext
from dtviz.rendering.choices import suggest_choice
from dtviz.rendering.escaping import escape_text
from dtviz.rendering.formatting import format_list


def read_table(
    source: FileSource, target: Hashable = None, names: Sequence[str] | None = None, **options: Any
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, ARFF, Orange or space-separated file as a DataFrame.

    The format and the options are detected. Where a file can be read in two ways, the error names
    the cell and the argument that decides it.

    Parameters
    ----------
    source : path or bytes
        The file.
    target : str, optional
        The column to predict. It comes last, identifier columns and rows with no target are left
        out, and a warning says so. By default every column and row is kept.
    names : list of str, optional
        A name for each column, for a file with no header. If it has one, they replace it.
    kinds : dict, optional
        How to read columns, such as ``{"zip": "category", "remarks": "skip"}``.
    sheet : str, optional
        The worksheet of an xlsx file.
    header_row : int, optional
        The row with the column names, counted from 1, or 0 if there is none.
    separator : str, optional
        The character between cells. A space stands for any run of spaces and tabs.
    encoding : str, optional
        The text's encoding, such as ``"gbk"``.
    decimal : {".", ","}, optional
        The decimal mark, for numbers that can be read in two ways.
    dayfirst : bool, optional
        Whether the day or the month comes first, for dates that can be read in several ways.

    Returns
    -------
    pandas.DataFrame
        Rows are numbered from 1, and text is categorical.

    Examples
    --------
    >>> read_table(b"Harvest\\n\\nripe;sugar\\nyes;0,46\\nno;0,09\\nno;NA\\n", target="ripe")
       sugar ripe
    1   0.46  yes
    2   0.09   no
    3    NaN   no
    """
    sheet = Sheet.read(source, names, **options)
    table = sheet.table() if target is None else sheet.for_learning(target)
    learning_notes = "" if target is None else "\n".join(sheet.learning_notes(target))
    for message in filter(None, [*sheet.warnings, learning_notes]):
        warnings.warn(message, stacklevel=2)
    return table


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """A table with a report of how each column was read. Create one with `read` or `of`.

    Attributes
    ----------
    columns : dict
        A `ColumnReport` for each column name.
    notes : tuple of str
        What was decided about the file as a whole.
    options : dict
        The header_row, separator, encoding and sheet that were used.

    Examples
    --------
    >>> sheet = Sheet.read(b"age,plays\\n31,yes\\nforty,no\\n25,no\\n")
    >>> sheet.questions
    ["Column 'age' needs a kind, or a fix. It holds mostly numbers, but also 'forty' (row 3)..."]
    """

    columns: Mapping[Hashable, ColumnReport]
    index: pd.Index
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # What `read_table` warns of.
    worksheets: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, source: FileSource, names: Sequence[str] | None = None, **options: Any) -> Sheet:
        """Read a file. An ambiguous column is one of `questions`, and not an error.

        Parameters
        ----------
        source, names, **options
            As in `read_table`.

        Returns
        -------
        Sheet

        Examples
        --------
        >>> Sheet.read(b"age;plays\\n31;yes\\n").options["separator"]
        ';'
        """
        kinds = options.pop("kinds", None) or {}
        table = RawTable(ReadOptions(names, **options))
        reports = load_columns(source, table)
        columns, index = {r.name: r for r in reports}, pd.RangeIndex(1, len(reports[0].values) + 1)
        notes, warned = tuple(table.notes), tuple(table.warnings)
        sheet = cls(columns, index, notes, warned, table.worksheets, table.used_options)
        for name, kind in kinds.items():
            sheet = sheet.change(name, kind)
        return sheet

    @classmethod
    def of(cls, table: Any) -> Sheet:
        """Report on a data frame, whose columns keep their types until they are changed.

        Parameters
        ----------
        table : data frame
            From pandas, polars, pyarrow or another library that narwhals knows.

        Returns
        -------
        Sheet

        Examples
        --------
        >>> Sheet.of(pd.DataFrame({"age": [31, 25]})).columns["age"].kind
        'number'
        """
        table = convert_to_pandas(table)
        if table.empty:
            raise ValueError(gettext("The table is empty. Pass one with at least one row."))
        if len(repeated := table.columns[table.columns.duplicated()].unique()):
            message = gettext("The table has two columns named {names}. Rename one.")
            raise ValueError(message.format(names=format_list(repeated.tolist())))
        LIMITS.check_shape(*table.shape)
        columns = {name: ColumnReport.from_series(name, series) for name, series in table.items()}
        return cls(columns, table.index)

    @property
    def row_count(self) -> int:
        return len(self.index)

    @property
    def default_target(self) -> Hashable:
        """The class that the file declares, or else the last column that is not skipped."""
        columns = self._kept_columns or list(self.columns.values())
        return next((c for c in columns if c.declaration.is_target), columns[-1]).name

    @property
    def questions(self) -> list[str]:
        """A question for each column whose kind is ambiguous."""
        return [column.question for column in self.columns.values() if column.question]

    @property
    def kinds(self) -> dict[Hashable, str | None]:
        """The changes made so far, as `read_table` takes them."""
        return {name: column.kind for name, column in self.columns.items() if column.is_chosen}

    def change(self, name: Hashable, kind: str) -> Sheet:
        """Read one column as another kind.

        Parameters
        ----------
        name : str
            The column.
        kind : str
            One of the column's `choices`, such as "number", "category" or "skip".

        Returns
        -------
        Sheet
            A new sheet.

        Examples
        --------
        >>> Sheet.read(b"age,plays\\n31,yes\\nforty,no\\n").change("age", "number").questions
        []
        """
        changed = self.get_column(name).change_kind(kind)
        return replace(self, columns={**self.columns, name: changed})

    def table(self) -> pd.DataFrame:
        """Return every column that is not skipped.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> list(Sheet.read(b"age,plays\\n31,yes\\n").change("age", "skip").table())
        ['plays']
        """
        return self._create_frame(self._kept_columns)

    def get_features(self, target: Hashable = None) -> list[ColumnReport]:
        """Return the columns to learn from. An identifier is one if its kind was chosen."""
        column = self._get_target(target)
        others = [other for other in self._kept_columns if other is not column]
        return [c for c in others if c.is_chosen or not c.exclusion_note] or others

    def for_learning(self, target: Hashable = None) -> pd.DataFrame:
        """Return a table to learn from: no identifier columns, and no rows without a target.

        Parameters
        ----------
        target : str, optional
            The column to predict, which comes last. The default is `default_target`.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> list(Sheet.read(b"id,y,x\\n1,a,5\\n2,b,5\\n3,a,6\\n").for_learning("y"))
        ['x', 'y']
        """
        column = self._get_target(target)
        columns = [*self.get_features(column.name), column]
        if len(columns) < 2:
            message = gettext("There is no column to learn {name!r} from. Keep at least one.")
            raise ValueError(message.format(name=column.name))
        table = self._create_frame(columns)
        if large := next((c for c in columns if c.has_too_many_categories), None):
            message = gettext("Column {name!r} has {count:,} categories. The limit is {limit:,}.")
            limit = LIMITS.max_categories
            raise ValueError(message.format(name=large.name, count=large.distinct, limit=limit))
        if column.missing_count == self.row_count:
            message = gettext("The target {name!r} is missing in every row. Choose another.")
            raise ValueError(message.format(name=column.name))
        return table[~pd.isna(column.values)] if column.missing_count else table

    def learning_notes(self, target: Hashable = None) -> tuple[str, ...]:
        """Say what `for_learning` leaves out, and why.

        Parameters
        ----------
        target : str, optional
            As in `for_learning`.

        Returns
        -------
        tuple of str

        Examples
        --------
        >>> Sheet.read(b"x,y\\n1,a\\n2,\\n3,b\\n").learning_notes("y")
        ("Left out 1 row with no 'y'.",)
        """
        column = self._get_target(target)
        used = {*self.get_features(column.name), column}
        notes = [c.exclusion_note for c in self._kept_columns if c not in used]
        if column.is_categorical and column.is_identifier:
            note = gettext("The target {name!r} differs in nearly every row. Choose another.")
            notes.append(note.format(name=column.name))
        if count := column.missing_count:
            note = ngettext(
                "Left out {count:,} row with no {name!r}.",
                "Left out {count:,} rows with no {name!r}.",
                count,
            )
            notes.append(note.format(count=count, name=column.name))
        return tuple(notes)

    def summary(self) -> pd.DataFrame:
        """Return each column's kind, counts of missing and distinct values, and notes."""
        rows = []
        for c in self.columns.values():
            kind = get_kind_label(c.kind) if c.kind else "?"
            rows.append((kind, c.missing_count, c.distinct, c.question or " ".join(c.notes)))
        headings = [gettext("kind"), gettext("missing"), gettext("distinct"), gettext("notes")]
        return pd.DataFrame(rows, list(self.columns), headings)

    def __repr__(self) -> str:
        lines = self._caption
        for name, (kind, missing, distinct, notes) in self.summary().iterrows():
            counts = gettext("{distinct:,} distinct, {missing:,} missing")
            counts = counts.format(distinct=distinct, missing=missing)
            lines.append(f"{name}: {kind} ({counts}). {notes}".rstrip())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        table = self.summary().to_html(border=0)
        table = re.sub("<(t[dh])>", r'<\1 style="text-align:left">', table)
        caption = escape_text(" ".join(self._caption))
        return f'<div class="mathjax_ignore tex2jax_ignore"><p>{caption}</p>{table}</div>'

    def get_column(self, name: Hashable) -> ColumnReport:
        if not isinstance(name, Hashable) or name not in self.columns:
            message = gettext("There is no column {name!r}.").format(name=name)
            raise ValueError(f"{message} {suggest_choice(name, self.columns)}")
        return self.columns[name]

    @property
    def _caption(self) -> list[str]:
        size = ngettext("{count:,} row.", "{count:,} rows.", self.row_count)
        return [size.format(count=self.row_count), *self.notes]

    @property
    def _kept_columns(self) -> list[ColumnReport]:
        return [column for column in self.columns.values() if column.kind != SKIP]

    def _get_target(self, name: Hashable) -> ColumnReport:
        column = self.get_column(self.default_target if name is None else name)
        if column.kind == SKIP:
            message = gettext("The target {name!r} is skipped. Give it a kind.")
            raise ValueError(message.format(name=column.name))
        return column

    def _create_frame(self, columns: list[ColumnReport]) -> pd.DataFrame:
        if ambiguous := [column for column in columns if column.kind is None]:
            kinds = {c.name: [*c._ambiguity.effects, NUMBER][0] for c in ambiguous if c._ambiguity}
            raise ColumnKindError("\n".join(c.question for c in ambiguous[:10]), self.kinds | kinds)
        return pd.DataFrame({column.name: column.values for column in columns}, self.index)
