"""Any commit of this project, installed beside this checkout so that the two can be compared."""

import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_BUILD = ROOT / "build" / "commits"
_SAME_FOR_BOTH = ("numba", "llvmlite", "numpy", "pyarrow", "joblib")

Environment = dict[str, str]


def _importing_from(*folders: Path) -> Environment:
    """Both sides keep their bytecode, as an installed program does."""
    return {
        "PYTHONPATH": os.pathsep.join(map(str, folders)),
        "PYTHONPYCACHEPREFIX": str(_BUILD / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }


THIS = _importing_from(ROOT / "enumerate", ROOT / "pipelines")


def installed(commit: str) -> Environment:
    """The variables with which this interpreter runs that commit. The first call installs it."""
    git = ["git", "-C", ROOT]
    found = subprocess.run([*git, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}"], capture_output=True)
    if found.returncode:
        sys.exit(f"{commit} is no commit of this repository")
    folder = _BUILD / found.stdout.decode().strip()
    if not folder.exists():
        _BUILD.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_BUILD) as scratch:
            archive, target = Path(scratch, "source.tar"), Path(scratch, "target")
            subprocess.run([*git, "archive", "--output", archive, folder.name], check=True)
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            same = [f"{name}=={version(name)}" for name in _SAME_FOR_BOTH]
            subprocess.run([*pip, "--no-compile", "--target", target, archive, *same], check=True)
            target.rename(folder)
    return _importing_from(folder)
