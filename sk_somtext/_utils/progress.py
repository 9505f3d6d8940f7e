"""The progress bar."""

import warnings
from typing import Any


def progress_bar(**options: Any) -> Any:
    """Make a tqdm bar that suits the terminal or the notebook."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "IProgress not found")  # the text bar then serves
        from tqdm.auto import tqdm
    return tqdm(**options)
