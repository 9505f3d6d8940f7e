"""SciPy's docstrings as a labelled collection."""

import importlib
import inspect
import warnings

import numpy as np
from sklearn.utils import Bunch

_SUBPACKAGES = (
    "fft", "integrate", "interpolate", "linalg", "ndimage", "optimize", "signal", "sparse",
    "spatial", "special", "stats",
)  # fmt: skip
_SHORTEST = 200


def load_scipy_docs() -> Bunch:
    """Load the docstrings of SciPy's public functions and classes, labelled by subpackage.

    There are about 1,200 texts and 4 MB. They are the work of the SciPy developers, and are read
    from the installed SciPy, so they differ a little between its versions.

    Returns
    -------
    Bunch
        ``data`` is the list of texts, and ``names`` says what each describes. ``target`` holds
        each text's subpackage, as an index into ``target_names``.

    Examples
    --------
    >>> from sk_somtext.datasets import load_scipy_docs
    >>> docs = load_scipy_docs()
    >>> docs.target_names[docs.target[docs.names.index("scipy.linalg.svd")]]
    'linalg'
    """
    found: dict[str, tuple[str, int]] = {}  # by text, so that an alias is no second document
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        for label, subpackage in enumerate(_SUBPACKAGES):
            module = importlib.import_module(f"scipy.{subpackage}")
            for name in sorted(module.__all__):
                member = getattr(module, name)
                text = inspect.cleandoc(member.__doc__ or "") if callable(member) else ""
                if len(text) >= _SHORTEST:
                    found.setdefault(text, (f"scipy.{subpackage}.{name}", label))
    return Bunch(
        data=list(found),
        target=np.array([label for _, label in found.values()]),
        target_names=list(_SUBPACKAGES),
        names=[name for name, _ in found.values()],
    )
