"""Sets zhailu up in .venv on first use, then runs it: `python run.py extract ...` or `python run.py test`."""

import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
# On Linux, PyPI's torch is a CUDA build of several gigabytes. A mirror may have the CPU build; its makers do.
CPU_TORCH = "torch==2.13.0+cpu"
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments: str, quietly: bool = False) -> bool:
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr, stderr=subprocess.DEVNULL if quietly else None) == 0


def install(extra: str) -> None:
    """Once for each state of pyproject.toml."""
    stamp, project = ENVIRONMENT / f"installed-{extra or 'base'}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True)
    needs_torch = extra in ("train", "dev") and sys.platform == "linux" and not pip_install(CPU_TORCH, quietly=True)
    if needs_torch and not pip_install(CPU_TORCH, "--index-url", TORCH_INDEX):
        sys.exit("run.py: pip could not install torch's CPU build; see its message above")
    if not pip_install("--editable", f".[{extra}]" if extra else "."):
        sys.exit("run.py: pip could not install what zhailu needs; see its message above")
    stamp.write_bytes(project)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - This file is what an older Python meets first.
        sys.exit("run.py: zhailu needs Python 3.11 or later")
    match arguments:
        case ["setup", extra]:
            install(extra)
            return 0
        case ["test", *options]:
            install("dev")
            return subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT)
        case ["train" | "distill" | "experiment", *_] | ["models", "build", *_]:
            install("train")
        case _:
            install("")
    program = subprocess.Popen([PYTHON, "-m", "zhailu", *arguments])
    # Ctrl-C reaches zhailu by itself, and it needs a moment to finish what it is writing.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: program.terminate())
    return program.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
