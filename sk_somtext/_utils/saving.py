"""The version of saved state.

Each class saves named fields, and migrates those of earlier versions itself.
"""

import numpy as np

from .types import State

FORMAT_VERSION = 2


def write_state(state: State) -> State:
    """Copy state for saving, with the format's version."""
    return {**state, "_format_version": FORMAT_VERSION}


def read_state(state: State) -> tuple[State, int]:
    """Copy saved state for use, and give the version that it was saved in."""
    state = {name: _in_memory(value) for name, value in state.items()}
    version = state.pop("_format_version")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This object was saved in format {version}, and this sk_somtext reads formats up to "
            f"{FORMAT_VERSION}. Upgrade sk_somtext."
        )
    return state, version


def _in_memory(saved: object) -> object:
    """Copy the arrays that joblib has mapped, which saving over their file would destroy."""
    if isinstance(saved, np.memmap):
        return np.array(saved)
    if type(saved) is dict:
        return {name: _in_memory(value) for name, value in saved.items()}
    if type(saved) is list or type(saved) is tuple:
        return type(saved)(map(_in_memory, saved))
    return saved
