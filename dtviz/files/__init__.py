"""Reading of a user's data file as a table to learn from.

`delimited`, `workbook` and `arff` parse a format. `header` and `layout` locate the table among the
cells. `cells` tries the `parsers` on each column, `inference` chooses its kind, and a `Sheet`
reports all these decisions.
"""

from dtviz.files.kinds import SKIP, get_kind_label
from dtviz.files.loading import FILE_EXTENSIONS
from dtviz.files.options import LIMITS, ColumnKindError, ReadOptionError
from dtviz.files.report import ColumnReport
from dtviz.files.sheet import Sheet, read_table

__all__ = ["ColumnKindError", "ColumnReport", "ReadOptionError", "Sheet", "read_table"]
__all__ += ["FILE_EXTENSIONS", "LIMITS", "SKIP", "get_kind_label"]  # For the widgets.
