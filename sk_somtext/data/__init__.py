"""The values that pass between the steps: strings, tokens, statistics and matrices."""
