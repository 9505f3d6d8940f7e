"""Compiled loops: arrays in, arrays out, and no knowledge of estimators.

Callers allocate every array, because allocating inside numba multiplies the time to compile.
Callers also guarantee the bounds: nothing here checks an index.
"""
