"""Collections to try things on, which need no download."""

from .everyday import load_everyday_texts
from .scipy_docs import load_scipy_docs

__all__ = ["load_everyday_texts", "load_scipy_docs"]
