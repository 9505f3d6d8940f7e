"""Making sense of a user's model, by what its steps can do and not by their classes."""

from .flow import Flow, Part, as_rows, trace
from .reading import Reading, tokenizer_input
from .steps import Input, Map, apply_steps, map_of, steps_of

__all__ = [
    "Flow",
    "Input",
    "Map",
    "Part",
    "Reading",
    "apply_steps",
    "as_rows",
    "map_of",
    "steps_of",
    "tokenizer_input",
    "trace",
]
