name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - python: "3.11"
            pins: scikit-learn==1.6.* numba==0.61.* numpy==2.0.* scipy==1.13.* pandas==2.2.* nltk==3.9.1
          - python: "3.14"
            pins: ""
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run
        env:
          PINS: ${{ matrix.pins }}

  # The tests need the dask extra, and so NumPy 2.
  numpy-1:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ".[notebook]" "numpy==1.26.*"
      - run: python examples/quickstart.py
