"""The five steps of the method: tokenize, prune, template, weight and normalize."""
