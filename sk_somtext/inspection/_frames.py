"""Making the tables."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from .._utils.checks import import_extra

if TYPE_CHECKING:
    import pandas


def as_series(values: object) -> "pandas.Series":
    """Make a column, also of text with a lone surrogate, which Arrow's strings cannot hold."""
    pandas = import_extra("pandas", "notebook")
    try:
        return pandas.Series(values)
    except UnicodeEncodeError:
        return pandas.Series(values, dtype=object)


def as_frame(columns: Mapping[str, object]) -> "pandas.DataFrame":
    """Make a frame of such columns."""
    pandas = import_extra("pandas", "notebook")
    return pandas.DataFrame({name: as_series(values) for name, values in columns.items()})
