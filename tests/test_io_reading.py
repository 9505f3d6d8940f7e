"""Reading files as people save them, and naming the faults of others."""

import gzip
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from sk_somtext import TermStatistics, io

SAMPLES = {
    "vec": "$TYPE vec\n$XDIM 2\n$YDIM 1\n$VEC_DIM 3\n0 1.5 -2E-3 café au lait\n? 0.0 4 7\n",
    "tv": "$TYPE template\n$XDIM 7\n$YDIM 2\n$VEC_DIM 2\n0 thé 2 3 1 2 1.5\n1 a_b 1 1 1 1 1.0\n",
    "cls": "$TYPE class_information\n$NUM_CLASSES 2\n$CLASS_NAMES a é\n"
    "$XDIM 2\n$YDIM 2\nx 1\ny 0\n",
    "wgt": "$TYPE som\n$XDIM 2\n$YDIM 1\n$VEC_DIM 2\n1 0 first\n0.5 2 second\n",
    "unit": "$XDIM 2\n$YDIM 1\n$POS_X 0\n$POS_Y 0\n$NR_VEC_MAPPED 0\n$POS_X 1\n$POS_Y 0\n"
    "$NR_VEC_MAPPED 2\n$MAPPED_VECS\nà b\nc\n$MAPPED_VECS_DIST 0.5 1\n",
}
READERS = {
    "vec": io.read_vectors,
    "tv": io.read_template,
    "cls": io.read_classes,
    "wgt": io.read_map,
    "unit": io.read_map,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("somlib")


def read(folder, kind, content, **options):
    path = folder / f"only_{kind}.{kind}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    result = READERS[kind](path, **options)
    if isinstance(result, TermStatistics):
        return result
    return {
        key: repr(v.toarray().tolist() if sparse.issparse(v) else np.asarray(v).tolist())
        for key, v in result.items()
    }


def test_the_samples(folder):
    found = {kind: read(folder, kind, text) for kind, text in SAMPLES.items()}
    assert found["vec"] == {
        "data": "[[0.0, 1.5, -0.002], [nan, 0.0, 4.0]]",
        "labels": "['café au lait', '7']",
    }
    assert found["tv"] == TermStatistics(["thé", "a_b"], [2, 1], [3, 1], [1, 1], [2, 1], 2)
    assert found["cls"] == {
        "labels": "['x', 'y']",
        "target": "[1, 0]",
        "target_names": "['a', 'é']",
    }
    assert (found["wgt"]["codebook"], found["wgt"]["labels"]) == (
        "[[1.0, 0.0], [0.5, 2.0]]",
        "None",
    )
    assert [found["unit"][key] for key in ("labels", "units", "distances")] == [
        "['à b', 'c']",
        "[1, 1]",
        "[0.5, 1.0]",
    ]


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.rstrip(),
        lambda text: "\ufeff# A comment\n" + text.replace("$VEC_DIM ", "$VECDIM\t "),
        lambda text: text.replace("$XDIM 2", "$XDIM 2 # two"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_files_as_people_save_them(folder, kind, save, monkeypatch):
    expected = read(folder, kind, SAMPLES[kind])
    monkeypatch.setattr("sk_somtext.io._rows._BLOCK", 5)
    assert read(folder, kind, save(SAMPLES[kind])) == expected
    assert read(folder, kind, SAMPLES[kind].encode("utf-16"), encoding="utf-16") == expected


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("vec", "? 0.0 4 7\n", "", "line 5: the file holds 1 vectors, but its header says 2"),
        ("vec", " 4 7\n", "", "line 6: expected 3 numbers and a label"),
        ("vec", " 7\n", "\n", "line 6: expected 3 numbers and a label"),
        ("vec", "4 7", "4 5 7", "line 6: the line has more than the 3 numbers"),
        ("vec", "DIM 3", "DIM 2", "line 5: the line has more than the 2 numbers"),
        ("vec", "DIM 3", "DIM 2000000000", "line 5: expected 2,000,000,000 numbers"),
        ("vec", "$XDIM 2", "$XDIM 999999999999999", "header says 999,999,999,999,999"),
        ("vec", "$XDIM 2", "$XDIM two", "line 2: \\$XDIM must be a whole number"),
        ("vec", "$XDIM 2\n", "", "no \\$XDIM"),
        *[
            ("vec", "1.5", x, "line 5: .* where a number should")
            for x in ["1,5", "1_5", "1e999", "inf", "1e", "-", "1.5.", "0:1", "1\xa05"]
        ],
        ("tv", "a_b", "a b", "line 6: expected 7 fields"),
        ("tv", "a_b", "thé", "line 6: 'thé' stands on line 5 too"),
        ("tv", "2 3 1", "2.5 3 1", "line 5: df must be a whole number"),
        ("tv", "$VEC_DIM 2", "$VEC_DIM 3", "holds 2 terms"),
        ("cls", "y 0", "y 2", "line 7: '2' is no class"),
        ("cls", "y 0\n", "", "holds 1 labels"),
        ("cls", "a é", "a", "line 3: expected 2"),
        ("wgt", " second\n", "", "line 6: the last unit has no name"),
        ("wgt", "$YDIM 1", "$YDIM 99999999999", "holds 2 units"),
        ("wgt", "$YDIM 1", "$YDIM 1\n$ZDIM 2", "line 4: only flat maps"),
        ("unit", "$POS_X 1", "$POS_X 0", "no position of its own"),
        ("unit", "MAPPED 2", "MAPPED 1", "line 11: expected a key"),
        ("unit", "0.5 1", "0.5", "as many documents"),
    ],
)
def test_a_faulty_file_gets_its_name_and_line(folder, kind, old, new, message):
    with pytest.raises(ValueError, match=rf"only_{kind}\.{kind}, .*{message}"):
        read(folder, kind, SAMPLES[kind].replace(old, new))


def test_a_wrong_encoding_and_a_cut_archive(folder):
    with pytest.raises(ValueError, match="not all in utf-8"):
        read(folder, "vec", SAMPLES["vec"].encode("cp1252"))
    with pytest.raises(ValueError, match="cut or damaged"):
        read(folder, "vec", gzip.compress(SAMPLES["vec"].encode())[:-9])


@pytest.mark.parametrize("kind", SAMPLES)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 130),
            st.integers(0, 9),
            st.binary(max_size=3) | st.from_regex(rb"[-0-9e.\n$ #]{0,12}", fullmatch=True),
        ),
        max_size=3,
    )
)
def test_a_mangled_file_is_read_or_named(folder, kind, edits):
    content = SAMPLES[kind].encode()
    for at, length, new in edits:
        content = content[:at] + new + content[at + length :]
    try:
        outcome = read(folder, kind, content)
    except ValueError as error:
        outcome = str(error)
    assert not isinstance(outcome, str) or f"only_{kind}.{kind}, line " in outcome


def halfway(x):
    return f"{(Decimal(x) + Decimal(np.nextafter(x, 0))) / 2:.18e}"


@given(
    st.lists(
        st.from_regex(
            r"[-+]?([0-9]{1,21}\.?[0-9]{0,9}|\.[0-9]{1,20})([eE][-+]?[12]?[0-9]{1,2})?",
            fullmatch=True,
        )
        | st.floats(-1e300, 1e300).map(halfway),
        min_size=1,
    )
)
def test_numbers_round_as_pythons_do(folder, fields):
    fields = [field for field in fields if abs(float(field)) < np.inf] or ["0"]
    content = f"$XDIM 1\n$VEC_DIM {len(fields)}\n{' '.join(fields)} label\n"
    assert read(folder, "vec", content)["data"] == repr([[float(field) + 0.0 for field in fields]])


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("é\na\n", "['0', '1']"),
        ("x\té\ny z\ta\n", "['x', 'y z']"),
        ("$NUM_CLASSES 2\n$CLASS_NAMES é a\n$YDIM 2\nx é\ny a", "['x', 'y']"),
    ],
)
def test_other_layouts_of_classes(folder, content, labels):
    assert read(folder, "cls", content) == {
        "labels": labels,
        "target": "[0, 1]",
        "target_names": "['é', 'a']",
    }


def test_cuts_and_gaps_that_would_shift_the_data(folder):
    first = "$NR_VEC_MAPPED 1\n$MAPPED_VECS\nz\n$MAPPED_VECS_DIST 1\n"
    whole = SAMPLES["unit"].replace("$NR_VEC_MAPPED 0\n", first)
    with pytest.raises(ValueError, match="as many documents and distances"):
        read(folder, "unit", whole[: whole.rindex("\n$MAPPED_VECS_DIST")])
    with pytest.raises(ValueError, match="line 3: a blank line"):
        read(folder, "cls", "cat\n\ndog\n")
    with pytest.raises(ValueError, match="line 2: a blank line"):
        read(folder, "cls", "\ncat\ndog\n")


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("saved", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_wins_over_the_encoding(folder, kind, saved):
    expected, content = read(folder, kind, SAMPLES[kind]), f"\ufeff{SAMPLES[kind]}".encode(saved)
    for encoding in ("utf-8", "cp1252", "utf-16", "utf-16-be", "utf-32", "shift_jis"):
        assert read(folder, kind, content, encoding=encoding) == expected
    assert read(folder, kind, gzip.compress(content)) == expected


@pytest.mark.parametrize("encoding", ["latin-1", "cp850", "utf-16-be", "utf-32", "utf-32-le"])
def test_an_encoding_is_pythons(folder, encoding):
    name = "a\x80é" if encoding == "latin-1" else "é"  # the web takes latin-1 for cp1252
    found = read(folder, "cls", name.encode(encoding), encoding=encoding)
    assert found["target_names"] == repr([name])


@pytest.mark.parametrize("saved", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "utf-32"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_wide_text_in_the_wrong_encoding_is_named(folder, saved, encoding):
    for kind, text in [*SAMPLES.items(), ("cls", "cat\ndog\n")]:
        with pytest.raises(ValueError, match="UTF-16 without a byte order mark, or UTF-32"):
            read(folder, kind, text.encode(saved), encoding=encoding)


@pytest.mark.parametrize(
    ("content", "doubt", "target"),
    [
        ("#sport\nnews\n#sport\n", "line 1: '#sport' may be a comment", [0, 1, 0]),
        ("# sport\nnews\n# sport\n", "line 3: .* may be a comment", [0, 1, 0]),
        ("#1\tcat\n#2\tdog\n", "line 1: .* may be a comment", [0, 1]),
        ("$5\tcheap\nten\tdear\n", "line 1: .* may be a key", [0, 1]),
        ("dove bird\nhen bird\n", "line 1: .* may be a label and a class", [0, 1]),
        ("dove,bird\nhen,bird\n", "may be a label and a class", [0, 1]),
        ("dove;bird\nhen;bird\ntom\n", "may be a label and a class", [0, 1, 2]),
        ("label\tclass\ndove\tbird\n", "line 1: .* may be a title row", [0, 1]),
        ("ID\tKlasse\ndove\tbird\n", "may be a title row", [0, 1]),
        (
            "Text\tRessort\n" + "".join(f"{i}\t{i % 2}x\n" for i in range(12)),
            "may be a title row",
            [0] + [1, 2] * 6,
        ),
        ("Category\nbird\ncat\n", "may be a title row", [0, 1, 2]),
        ("sep=,\nbird\n", "may be a title row", [0, 1]),
        ("Klasse\n" + "a\nb\n" * 6, "may be a title row", [0] + [1, 2] * 6),
        ('"dove"\t1\n"hen"\t1\n', "may be quoted", [0, 0]),
        ('a\n"b\nc"\n', "line 2: .* may be quoted", [0, 1, 2]),
        ("é\ne\u0301\n", "line 2: .* another Unicode form", [0, 1]),
        ("x\ta\ny\tb\nx\tb\n", "line 3: .* a second class", [0, 1, 0]),
        ("# mine\nx\ta\ny\tb\nx\tb\n", "line 4: .* a second class", [0, 1, 0]),
        ("# mine\nNew York\nSan Diego\n", "delete the comments at the top", [0, 1, 2]),
    ],
)
def test_a_doubtful_class_file_is_refused_unless_trusted(folder, content, doubt, target):
    with pytest.raises(ValueError, match=f"{doubt}.*trust_lines=True"):
        read(folder, "cls", content)
    assert read(folder, "cls", content, trust_lines=True)["target"] == repr(target)


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("# Pets\n\ncat\ndog\n\n", [0, 1]),
        ("news\n#sport\nnews\n", [0, 1, 0]),
        ("#my classes\na\tx\nb\ty\n", [0, 1]),
        ("".join(f"doc {i}\t{'ab'[i % 2] if i else 'c'}\n" for i in range(13)), [0] + [1, 2] * 6),
        ("big cat\nold dog\nbig cat\nold dog\n", [0, 1, 0, 1]),
        ("class\nrace\nclass\n", [0, 1, 0]),
        ('"It"\ta\ny\tb\ny\tb\n', [0, 1, 1]),
    ],
)
def test_a_class_file_that_leaves_no_doubt(folder, content, target):
    assert read(folder, "cls", content)["target"] == repr(target)


def test_the_kind_of_grid_is_given(folder):
    grid = "$GRID_LAYOUT hexagonal\n$GRID_TOPOLOGY toroid # wraps\n"
    for kind in ("wgt", "unit"):
        found = read(folder, kind, grid + SAMPLES[kind])
        assert (found["layout"], found["topology"]) == ("'hexagonal'", "'toroid'")
