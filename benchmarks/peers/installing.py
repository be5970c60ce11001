"""Each peer's own virtual environment, kept in the user's cache folder between runs."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("nomint-benchmarks")
# The newest that all three run on. uv fetches it where the machine has none.
PYTHON = "3.11"


def installed(name: str, requirements: Sequence[str]) -> Path:
    folder, wanted = CACHE / name, " ".join(requirements)
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing {wanted} in {folder}", file=sys.stderr)
        uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs", "--no-config"]
        subprocess.run([*uv, "venv", "--clear", "--python", PYTHON, str(folder)], check=True)
        # Compiled, as pip leaves it, so that no start is timed with the compiling in it.
        install = ["pip", "install", "--compile-bytecode", "--python", str(folder)]
        subprocess.run([*uv, *install, *requirements], check=True)
        stamp.write_text(wanted)
    return folder
