"""How one column was read, and the notes that explain it to the user."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from dtviz.data.column import infer_feature_type, is_rejected_text
from dtviz.data.identifiers import is_identifier
from dtviz.files.cells import ColumnCells, convert_cells
from dtviz.files.header import Declaration
from dtviz.files.inference import MAX_CODE_COUNT, KindAmbiguity, infer_kind
from dtviz.files.kinds import ANY_CASE, CATEGORY, NUMBER, SKIP, SPECIFIC
from dtviz.files.options import LIMITS
from dtviz.i18n import gettext
from dtviz.rendering.formatting import format_list, format_value


@dataclass(frozen=True, eq=False)
class ColumnReport:
    """One column of a `Sheet`. Its `kind` is one of `choices`, or None while it has a question."""

    name: Hashable
    kind: str | None
    cells: ColumnCells = field(repr=False)
    _ambiguity: KindAmbiguity | None = field(default=None, repr=False)
    frame_kind: str | None = None  # The kind that a data frame's column came with.
    is_chosen: bool = False

    @classmethod
    def from_cells(cls, name: str, cells: ColumnCells, preferred: set[str]) -> ColumnReport:
        """Infer the kind of a file's column, unless the file declares it categorical."""
        kind = CATEGORY if cells.declaration.is_categorical else infer_kind(cells, preferred)
        if isinstance(kind, str):
            return cls(name, kind, cells)
        # The names of two people may differ only in case.
        is_name = ANY_CASE in kind.effects and cls(name, CATEGORY, cells).is_identifier
        return cls(name, CATEGORY, cells) if is_name else cls(name, None, cells, kind)

    @classmethod
    def from_series(cls, name: Hashable, series: pd.Series) -> ColumnReport:
        """A typed column keeps its values, and an ambiguity is only a note."""
        kind, cells = infer_feature_type(name, series), ColumnCells(series, Declaration())
        inferred = infer_kind(cells, {NUMBER}) if kind == CATEGORY else kind
        ambiguity = inferred if isinstance(inferred, KindAmbiguity) else None
        is_text = series.dtype != "category" and len(cells.values) > MAX_CODE_COUNT
        if is_text and not ambiguity and inferred != kind:
            cause = gettext("It holds dates or numbers written as text, so each is a category.")
            ambiguity = KindAmbiguity(cause, {})
        return cls(name, kind, cells, ambiguity, kind)

    def change_kind(self, kind: str) -> ColumnReport:
        """Where the cells show the decimal mark or the order, "number" or "date" is enough."""
        choices, general = self.choices, kind.split(",")[0] if kind in SPECIFIC else kind
        specific = [choice for choice in choices if choice.startswith(f"{kind},")]
        # Fixing a file can remove the ambiguity that `kind` resolved, and must not break the call.
        is_resolved = general == CATEGORY or [*self.cells.parsed] == [general]
        if kind not in choices:
            kind = specific[0] if len(specific) == 1 else general if is_resolved else kind
        if kind not in choices:
            message = gettext("Column {name!r} cannot be read as {kind!r}. Choose from {kinds}.")
            raise ValueError(message.format(name=self.name, kind=kind, kinds=format_list(choices)))
        return replace(self, kind=kind, is_chosen=True)

    @property
    def declaration(self) -> Declaration:
        return self.cells.declaration

    @property
    def choices(self) -> tuple[str, ...]:
        any_case = ANY_CASE if self.cells.near_duplicates else None
        choices = [self.frame_kind, *self.cells.best_kinds, CATEGORY, any_case, SKIP]
        return tuple(dict.fromkeys(filter(None, choices)))

    @cached_property
    def values(self) -> Any:
        """The cells as `kind`. With no kind, or "skip", they are as they were written."""
        kind = self.kind if self.kind and self.kind != SKIP else self.frame_kind or CATEGORY
        # A Categorical tells the learner that text such as "1" and "?" is meant as categories.
        values = convert_cells(self.cells, kind) if kind != self.frame_kind else self.cells.array
        needs_cast = self.is_chosen and kind == CATEGORY and is_rejected_text(pd.Series(values))
        return pd.Categorical(values) if needs_cast else values

    @cached_property
    def _distinct_values(self) -> pd.Series:
        return pd.Series(self.values).dropna().drop_duplicates()

    @property
    def missing_count(self) -> int:
        return int(pd.isna(self.values).sum())

    @property
    def distinct(self) -> int:
        """The number of distinct values."""
        return len(self._distinct_values)

    @property
    def examples(self) -> tuple[str, ...]:
        return tuple(map(format_value, self._distinct_values.iloc[:4]))

    @property
    def is_categorical(self) -> bool:
        return self.kind in (CATEGORY, ANY_CASE)

    @property
    def is_numeric(self) -> bool:
        return str(self.kind).startswith(NUMBER)

    @property
    def is_integer(self) -> bool:
        return bool((self._distinct_values % 1 == 0).all())

    @property
    def may_be_classes(self) -> bool:
        max_count = min(MAX_CODE_COUNT, (len(self.values) + 1) // 2)
        return self.is_numeric and 1 < self.distinct <= max_count

    @property
    def has_too_many_categories(self) -> bool:
        return self.is_categorical and self.distinct > LIMITS.max_categories

    @cached_property
    def is_identifier(self) -> bool:
        """Whether it identifies rows. Numbers that still await a kind are not judged as text."""
        if self.kind in (None, SKIP) and self.cells.parsed:
            return replace(self, kind=self.choices[0]).is_identifier
        return is_identifier(self.name, pd.Series(self.values))

    @property
    def exclusion_note(self) -> str:
        """Why the column is no feature unless its kind is chosen, or "" if it is one."""
        if self.is_identifier:
            message = gettext("Left out {name!r}, an identifier: few rows share a value.")
        elif not self.declaration.is_feature:
            message = gettext("Left out {name!r}, which the file does not give as a feature.")
        elif self.has_too_many_categories:
            message = gettext("Left out {name!r}, which has more than {limit:,} categories.")
        else:
            return ""
        cause = self._ambiguity.cause if self._ambiguity and self.cells.parsed else ""
        return f"{message.format(name=self.name, limit=LIMITS.max_categories)} {cause}".strip()

    @property
    def question(self) -> str:
        cause, effects = self._ambiguity or ("", {})
        request = gettext("Column {name!r} needs a kind, or a fix.").format(name=self.name)
        return " ".join([request, cause, *effects.values()]) if cause and not self.kind else ""

    @property
    def notes(self) -> tuple[str, ...]:
        if self.kind is None or self.kind == SKIP:
            return ()
        cells, notes, (cause, effects) = self.cells, [], self._ambiguity or ("", {})
        if cause and (cells.parsed or not self.is_identifier):
            notes.append(f"{cause} {effects.get(self.kind, '') if self.is_chosen else ''}".strip())
        if cells.is_marker.any():
            note = gettext("Read as missing: {values}.")
            if self.is_categorical:
                note = gettext("Kept as categories: {values}. For a missing value, clear the cell.")
            notes.append(note.format(values=format_list(cells.values[cells.is_marker])))
        if self.is_numeric and cells.unit and not self._ambiguity:
            notes.append(gettext("Removed the unit {unit!r}.").format(unit=cells.unit))
        if self.is_identifier and not (self._ambiguity and cells.parsed):
            notes.append(gettext("It only names each row, so a tree would learn nothing from it."))
        elif self.may_be_classes and self.is_integer:
            notes.append(gettext("It has few integers. If they are codes, choose category."))
        return tuple(notes)
