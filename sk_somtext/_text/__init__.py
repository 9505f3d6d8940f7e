"""From documents to terms: read, split, normalise, drop, stem, and form n-grams."""
