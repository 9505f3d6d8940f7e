"""Vectorise the files of a folder, or else some everyday texts, and write a map of them."""

import argparse
import math
import os
import sys
from pathlib import Path
from urllib.parse import quote

from sklearn.pipeline import make_pipeline

from sk_somtext import (
    DFPruner,
    DocumentMap,
    SomlibTfidf,
    StemmingTokenizer,
    TemplateVectorizer,
    TermStatistics,
    UnitNormalizer,
)
from sk_somtext.datasets import load_everyday_texts
from sk_somtext.plot import map_page
from sk_somtext.text import read_texts, strip_html

HTML = (".html", ".htm")
SUFFIXES = (".txt", ".md", *HTML)


def is_map_page(path):
    with path.open("rb") as file:
        return b'<meta name="generator" content="sk_somtext">' in file.read(200)


def walk(folder, seen):
    """Yield a folder and those inside it, but for hidden ones. Links are followed once."""
    seen.add(folder.resolve())
    yield folder
    for path in sorted(folder.glob("[!.]*"), key=lambda path: (path.is_symlink(), path)):
        if path.is_dir() and path.resolve() not in seen:
            yield from walk(path, seen)


def find_files(folder, pattern):
    if not folder.is_dir():
        sys.exit(f"{folder} is no folder. Name the folder that holds your files.")
    paths = sorted(
        path
        for path in {path for inner in walk(folder, set()) for path in inner.glob(pattern or "*")}
        if (pattern or path.suffix.lower() in SUFFIXES)
        and not any(part[0] == "." for part in path.relative_to(folder).parts)
        and path.is_file()
        and not is_map_page(path)
    )
    if not paths:
        wanted = pattern or ".txt, .md or .html"
        sys.exit(f"No {wanted} file is in {folder}. Name other files with --pattern.")
    return paths


def link(path, page):
    """Link from the page, so that it still works when both are moved."""
    if path.absolute().drive != page.absolute().drive:
        return path
    return quote(os.fsencode(Path(os.path.relpath(path, page.parent)).as_posix()))


def read_file(path, encoding):
    try:
        [text] = read_texts([path], encoding)
    except ValueError:
        sys.exit(
            f"{path} cannot be read as {encoding}. Give its codec, or auto, as --encoding; if it "
            "is no text, move it away."
        )
    return strip_html(text) if path.suffix.lower() in HTML else text


def read_folder(folder, pattern, encoding, page):
    """Give the texts, their names, their sub-folders if there are any, and links to them."""
    paths = find_files(folder, pattern)
    texts = [read_file(path, encoding) for path in paths]
    names = [path.relative_to(folder) for path in paths]
    classes = [name.parts[0] if len(name.parts) > 1 else None for name in names]
    links = [link(path, page) for path in paths]
    return texts, [name.as_posix() for name in names], classes if any(classes) else None, links


def five_steps(tokenizer, n_documents):
    # The defaults drop what all documents share, which leaves nothing of one or two.
    few = n_documents < 3
    return make_pipeline(
        tokenizer,
        DFPruner(min_df=1, max_df=1.0) if few else DFPruner(),
        TemplateVectorizer(),
        SomlibTfidf(idf="smooth") if few else SomlibTfidf(),
        UnitNormalizer(),
    )


def show(tokens, X, terms, names):
    seen = TermStatistics.from_tokens(tokens)
    kept = set(terms)
    pruned = [term for term in seen.terms[(-seen.df).argsort(kind="stable")] if term not in kept]
    print(f"{len(tokens):,} documents, {seen.tf_total.sum():,} words")
    print(f"{len(seen):,} terms before pruning, {len(terms):,} after")
    if pruned:
        print("Commonest pruned terms:", ", ".join(pruned[:5]))
    if rare := [term for term in pruned if term.isalpha()][:4:-97][:5]:
        print("Some other pruned terms:", ", ".join(rare))

    print("\nHeaviest terms")
    for row in range(0, len(tokens), -(-len(tokens) // 6)):
        vector = X[[row]]
        heaviest = (-vector.data).argsort(kind="stable")[:5]
        weights = (f"{terms[vector.indices[i]]} {vector.data[i]:.2f}" for i in heaviest)
        print(f"  {names[row]}\n    {', '.join(weights) or '(none)'}")


def map_shape(n_documents):
    """Choose a grid that is wider than high, with about eight documents in a unit."""
    rows = min(max(round(math.sqrt(n_documents / 11)), 1), 15)
    return rows, min(round(4 * rows / 3 + 0.4), n_documents, 20)


def run(folder, pattern, language, encoding, page):
    if page.exists() and not is_map_page(page):
        sys.exit(f"{page} exists, and is no map page. Name another file with --page.")
    if folder:
        texts, names, classes, links = read_folder(folder, pattern, encoding, page)
    else:
        docs = load_everyday_texts()
        texts, names, links = docs.data, docs.names, None
        classes = [docs.target_names[label] for label in docs.target]

    steps = five_steps(StemmingTokenizer(language), len(set(texts)))
    X = steps.fit_transform(texts)
    show(steps[0].transform(texts), X, steps.get_feature_names_out(), names)

    model = make_pipeline(steps, DocumentMap(map_shape(len(texts)), random_state=0).fit(X))
    heading = folder.resolve().name if folder else "Everyday texts"
    map_page(model, texts, names, classes, links, heading=heading).save(page)
    print(f"\nOpen the map in a browser: {page.absolute().as_uri()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="its sub-folders become classes")
    parser.add_argument("--pattern", help="the files to read, if not .txt, .md and .html")
    parser.add_argument("--language", default="english")
    parser.add_argument("--encoding", default="utf-8", help="a codec, or auto for a mixed folder")
    parser.add_argument("--page", type=Path, default="map.html", help="the file to write")
    sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every script
    try:
        run(**vars(parser.parse_args()))
    except (ImportError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
