"""The progress bar."""

import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(**options: object) -> "tqdm":
    """Make a tqdm bar that suits the terminal or the notebook."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "IProgress not found")  # the text bar then serves
        from tqdm.auto import tqdm
    return tqdm(**options)
