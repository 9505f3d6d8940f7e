"""Making the tables."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from .._utils.checks import import_extra

if TYPE_CHECKING:
    import pandas


def as_frame(columns: Mapping[str, object]) -> "pandas.DataFrame":
    """Make a frame, also of the terms with a lone surrogate, which Arrow's strings cannot hold."""
    pandas = import_extra("pandas", "notebook")
    series = {}
    for name, values in columns.items():
        try:
            series[name] = pandas.Series(values)
        except UnicodeEncodeError:
            series[name] = pandas.Series(values, dtype=object)
    return pandas.DataFrame(series)
