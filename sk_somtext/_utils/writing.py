"""Writing text files so that a failure leaves the earlier ones whole."""

import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write_files(*files: tuple[FilePath, Iterable[str]]) -> None:
    """Write each file's lines as UTF-8, gzipped if its name ends in ``.gz``.

    Each line gets an LF. No earlier file is replaced until all are written.
    """
    targets = [_writable_target(path) for path, _ in files]
    drafts = [target.with_name(f".{secrets.token_hex(8)}.tmp") for target in targets]
    with ExitStack() as cleanup:
        for (path, lines), target, draft in zip(files, targets, drafts, strict=True):
            cleanup.callback(draft.unlink, missing_ok=True)
            with open(draft, "xb") as raw:
                if target.exists():
                    shutil.copymode(target, draft)
                _write_lines(raw, lines, compress=os.fspath(path).lower().endswith(".gz"))
                raw.flush()
                os.fsync(raw.fileno())
        for draft, target in zip(drafts, targets, strict=True):
            os.replace(draft, target)


def _writable_target(path: FilePath) -> Path:
    """Give the file that `path` leads to, if it can be written."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}. Create it first.")
    if target.is_file():
        # A rename asks only the folder's permission. This asks the file's, and changes nothing.
        os.close(os.open(path, os.O_WRONLY))
    elif target.exists():
        raise ValueError(f"{os.fspath(path)} is no regular file. Give the name of one.")
    return target


def _write_lines(raw: BinaryIO, lines: Iterable[str], *, compress: bool) -> None:
    encoded = (f"{line}\n".encode() for line in lines)
    if compress:
        with io.BufferedWriter(gzip.GzipFile("", "wb", 6, raw, mtime=0), 1 << 17) as packed:
            packed.writelines(encoded)
    else:
        raw.writelines(encoded)
