"""Print every table of the manual's pages of figures: python benchmarks/run.py CORPORA."""

import subprocess
import sys
from pathlib import Path

from harness import (
    corpora_folder,
)

SCRIPTS = (
    "vectorizing",
    "languages",
    "characters",
    "search",
    "neighbors",
    "tuning",
    "scaling",
    "files",
    "clusters",
    "maps",
    "page",
    "interfaces",
    "stress",
)

if __name__ == "__main__":
    for name in SCRIPTS:  # each in its own process, so that no peer's threads or memory linger
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script, corpora_folder()], check=True)
