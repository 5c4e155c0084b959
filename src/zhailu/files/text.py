from pathlib import Path
def open_text(path: Path): return path.open(encoding="utf-8")
