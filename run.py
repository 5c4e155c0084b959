"""Sets zhailu up in .venv on first use, then runs it: `python run.py extract ...` or `python run.py test`."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
VERSION = (ROOT / ".python-version").read_text(encoding="ascii").strip()
# On Linux, PyPI's torch is a CUDA build of several gigabytes. Its makers have a CPU build.
CPU_TORCH = ("torch==2.16.*", "--index-url", "https://download.pytorch.org/whl/cpu", "--retries", "0")


def pip_install(*arguments: str, quietly: bool = False) -> bool:
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr, stderr=subprocess.DEVNULL if quietly else None) == 0


def create_environment() -> None:
    """Any Python may run this file, but ONNX Runtime has no build yet for one newer than VERSION."""
    if sys.version.startswith(f"{VERSION}."):
        python = [sys.executable]
    else:
        python = ["py", f"-{VERSION}"] if shutil.which("py") else [f"python{VERSION}"]
    if not shutil.which(python[0]) or subprocess.call([*python, "-m", "venv", "--clear", ENVIRONMENT], cwd=ROOT):
        sys.exit(f"run.py: zhailu needs Python {VERSION}, with its venv module; install it, then run this again")
    (ENVIRONMENT / f"python-{VERSION}").touch()


def install(extra: str) -> None:
    """Once for each state of pyproject.toml."""
    stamp, project = ENVIRONMENT / f"installed-{extra or 'base'}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not (ENVIRONMENT / f"python-{VERSION}").exists():
        create_environment()
    wants_cpu_torch = extra in ("train", "dev") and sys.platform == "linux" and not shutil.which("nvidia-smi")
    if wants_cpu_torch and not pip_install(*CPU_TORCH, quietly=True):
        print("torch's CPU build is out of reach, so its larger build is taken.", file=sys.stderr)
    if not pip_install("--editable", f".[{extra}]" if extra else "."):
        sys.exit("run.py: pip could not install what zhailu needs; see its message above")
    stamp.write_bytes(project)


def main(arguments: list[str]) -> int:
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
