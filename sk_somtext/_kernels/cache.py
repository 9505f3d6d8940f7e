"""Compiled kernels on disk: one file for each signature, good for one state of all the source.

numba's own cache looks only at a function's own file, so it misses a change to a constant or an
inlined function in another. Its signatures also share an index, which two processes can garble.
"""

import hashlib
import os
import pickle
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import llvmlite
import numba
import numpy as np
from numba.core import caching, config, serialize, sigutils, types
from numba.core.codegen import CPUCodegen
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext
from numba.core.runtime import rtsys
from numba.core.typing import Signature

Arguments: TypeAlias = Signature | tuple[types.Type, ...]

_SUFFIX = ".kernel"
_DIGEST_SIZE = hashlib.sha256().digest_size
_VERSIONS = f"{sys.version} {numba.__version__} {llvmlite.__version__} {np.__version__}"


def _fingerprint(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


# Read on import, since an upgrade may replace the files under a running process.
_FILES = sorted(Path(__file__).parent.glob("[!.]*.py"))
_SOURCE = _fingerprint([(path.name, hashlib.sha256(path.read_bytes()).digest()) for path in _FILES])


def _checksum(code: bytes) -> bytes:
    """Vouch for code. The versions are here and not in the name, so an upgrade reuses the file."""
    return hashlib.sha256(_VERSIONS.encode() + code).digest()


def _describe(kind: types.Type) -> object:
    """Spell a type in full. Its name lacks a NamedTuple's fields, whose order is compiled in."""
    if not isinstance(kind, types.NamedTuple | types.NamedUniTuple | types.Tuple | types.UniTuple):
        return str(kind)
    named = getattr(kind, "instance_class", tuple)
    return named, getattr(named, "_fields", ()), [_describe(member) for member in kind]


def _path(store: caching.CacheImpl, signature: Arguments, codegen: CPUCodegen) -> Path:
    arguments, _ = sigutils.normalize_signature(signature)
    machine = codegen.magic_tuple(), getattr(config, "BOUNDSCHECK", None)
    variant = _fingerprint((list(map(_describe, arguments)), machine))
    name = f"{_SOURCE}-{store.filename_base}-{variant}{_SUFFIX}"
    return Path(store.locator.get_cache_path(), name)


class KernelCache(caching.NullCache):
    """What a numba dispatcher asks for compiled code. Any failure only means compiling again."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    @cached_property
    def _store(self) -> caching.CompileResultCacheImpl | None:
        """The choice of a folder, and the conversion of compiled code, which both stay numba's."""
        if not _FILES:  # a zipped or frozen program, where a change could not be seen
            return None
        try:
            return caching.CompileResultCacheImpl(self._function)
        except RuntimeError:  # there is no folder that it can write to
            return None

    @property
    def cache_path(self) -> str | None:
        """The folder of the files, if there is one."""
        return self._store.locator.get_cache_path() if self._store else None

    def load_overload(self, signature: Arguments, context: CPUContext) -> CompileResult | None:
        """Give the code for a signature, if a whole and current file holds it."""
        if not self._store:
            return None
        try:
            content = _path(self._store, signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
        if checksum != _checksum(code):
            return None
        # All that compiled code can need. numba's own cache also loads the whole compiler here.
        rtsys.initialize(context)
        return self._store.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: Arguments, compiled: CompileResult) -> None:
        """Store the code for a signature, and delete what other source was compiled to."""
        if not self._store or not self._store.check_cachable(compiled):
            return
        path = _path(self._store, signature, compiled.codegen)
        draft = path.with_name(f"{_SOURCE}-{secrets.token_hex(8)}{_SUFFIX}")
        code = serialize.dumps(self._store.reduce(compiled))
        with suppress(OSError):
            for other in path.parent.glob(f"*{_SUFFIX}"):
                if not other.name.startswith(_SOURCE):
                    other.unlink(missing_ok=True)
        with suppress(OSError):
            try:
                self._store.locator.ensure_cache_path()
                draft.write_bytes(_checksum(code) + code)
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)
