import numpy as np
import pytest
from helpers import assert_canonical
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from sk_somtext import UnitNormalizer


@pytest.mark.parametrize(("norm", "order"), [("l2", 2), ("l1", 1), ("max", np.inf)])
@given(arrays(float, (5, 4), elements=st.integers(-3, 3)), st.sampled_from([1, 1e-310, 1e307]))
def test_unit_rows_at_any_scale(norm, order, X, scale):
    lengths = np.linalg.norm(X, order, axis=1, keepdims=True)
    result = UnitNormalizer(norm).transform(X * scale)
    assert_canonical(result)
    np.testing.assert_allclose(result.toarray(), X / np.where(lengths, lengths, 1), rtol=1e-12)


def test_no_norm_gives_a_copy():
    X = UnitNormalizer().transform([[3.0, 4.0]])
    same = UnitNormalizer(None).transform(X)
    assert same.toarray().tolist() == [[0.6, 0.8]]
    assert not np.shares_memory(same.data, X.data)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("part", ["data", "indices", "indptr"])
def test_arrays_in_the_other_byte_order(kind, part):
    X = kind([[3.0, 4.0], [0.0, 2.0]])
    setattr(X, part, getattr(X, part).astype(getattr(X, part).dtype.newbyteorder()))
    assert UnitNormalizer().fit_transform(X).toarray().tolist() == [[0.6, 0.8], [0, 1]]
