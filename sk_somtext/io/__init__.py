"""SOMLib's files, for exchange with the Java SOMToolbox and PySOMVis.

Readers take plain or gzipped files. Writers compress if the name ends in ``.gz``, and leave an
earlier file whole if they fail.
"""

from .classes import read_classes, write_classes
from .maps import read_map, write_map
from .template import read_template, write_template
from .vectors import read_vectors, write_vectors

__all__ = [
    "read_classes",
    "read_map",
    "read_template",
    "read_vectors",
    "write_classes",
    "write_map",
    "write_template",
    "write_vectors",
]
