"""The version of saved state.

Each class saves named fields, and migrates those of earlier versions itself.
"""

from .types import State

FORMAT_VERSION = 2


def write_state(state: State) -> State:
    """Copy state for saving, with the format's version."""
    return {**state, "_format_version": FORMAT_VERSION}


def read_state(state: State) -> tuple[State, int]:
    """Copy saved state for use, and give the version that it was saved in."""
    state = dict(state)
    version = state.pop("_format_version")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This object was saved in format {version}, and this sk_somtext reads formats up to "
            f"{FORMAT_VERSION}. Upgrade sk_somtext."
        )
    return state, version
