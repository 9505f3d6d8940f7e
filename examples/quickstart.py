"""Vectorise SciPy's docstrings, or the text files of a folder, and show what came of it."""

import argparse
import sys
from pathlib import Path

from sklearn.pipeline import make_pipeline

from sk_somtext import (
    DFPruner,
    SomlibTfidf,
    StemmingTokenizer,
    TemplateVectorizer,
    TermStatistics,
    UnitNormalizer,
)
from sk_somtext.datasets import load_scipy_docs


def read_folder(folder, pattern):
    paths = sorted(
        path
        for path in folder.rglob(pattern)
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )
    if not paths:
        sys.exit(f"No file in {folder} matches {pattern}. Name other files with --pattern.")
    return paths, [str(path.relative_to(folder)) for path in paths]


def show(documents, names, tokenizer):
    tokens = tokenizer.transform(documents)
    # The default bounds, of 3 documents and 90%, leave little of a handful of documents.
    pruner = DFPruner() if len(tokens) >= 20 else DFPruner(min_df=1, max_df=1.0)
    steps = make_pipeline(pruner, TemplateVectorizer(), SomlibTfidf(), UnitNormalizer())
    X = steps.fit_transform(tokens)
    terms = steps.get_feature_names_out()

    seen = TermStatistics.from_tokens(tokens)
    kept = set(terms)
    pruned = [term for term in seen.terms[(-seen.df).argsort(kind="stable")] if term not in kept]
    print(f"{len(tokens):,} documents, {seen.tf_total.sum():,} words")
    print(f"{len(seen):,} terms before pruning, {len(terms):,} after")
    if pruned:
        print("Commonest pruned terms:", ", ".join(pruned[:5]))
        words = [term for term in pruned if term.isalpha()]
        print("Some other pruned terms:", ", ".join(words[:4:-97][:5]))

    print("\nHeaviest terms")
    for row in range(0, len(tokens), -(-len(tokens) // 6)):
        vector = X[[row]]
        heaviest = (-vector.data).argsort(kind="stable")[:5]
        weights = (f"{terms[vector.indices[i]]} {vector.data[i]:.2f}" for i in heaviest)
        print(f"  {names[row]}\n    {', '.join(weights) or '(none)'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--pattern", default="*.[tT][xX][tT]", help="the files to read (*.txt)")
    parser.add_argument("--language", default="english")
    parser.add_argument("--encoding", default="utf-8")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every script
    if arguments.folder:
        documents, names = read_folder(arguments.folder, arguments.pattern)
    else:
        collection = load_scipy_docs()
        documents, names = collection.data, collection.names
    try:
        show(documents, names, StemmingTokenizer(arguments.language, encoding=arguments.encoding))
    except ValueError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
