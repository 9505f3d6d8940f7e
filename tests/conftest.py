import os

import pytest
from hypothesis import HealthCheck, settings

from sk_somtext.datasets import load_scipy_docs

os.environ.setdefault("MPLBACKEND", "Agg")

quiet = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=100, derandomize=True, **quiet)
settings.register_profile("thorough", max_examples=3000, **quiet)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def scipy_docs():
    return load_scipy_docs()


@pytest.fixture(scope="session")
def texts(scipy_docs):
    return scipy_docs.data[::5]


@pytest.fixture(scope="session")
def labels(scipy_docs):
    return scipy_docs.target[::5]


@pytest.fixture
def small_blocks(monkeypatch):
    """Make small inputs cross every boundary between chunks, batches, buffers and threads."""
    for name, size in {
        "_utils.threads.MIN_BLOCK": 8,
        "steps._counted.BATCH_SIZE": 100,
        "steps._counted._PER_TERM": 0,
        "data.strings._BLOCK": 7,
        "text._lexicon._STEM_BLOCK": 3,
        "text._lanes._SLAB": 16,
        "text._lanes._BATCH": 3,
        "text._lanes.MIN_BLOCK": 8,
        "text._lanes._RUN": 2,
        "text._documents.CHUNK_SIZE": 40,
        "text._ngrams._BLOCK": 5,
        "text._splitting._MAX_EDGES": 12,
        "text._grams._MAX_EDGES": 6,
    }.items():
        monkeypatch.setattr(f"sk_somtext.{name}", size)
