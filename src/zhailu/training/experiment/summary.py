"""An experiment's results, and their table."""

from statistics import mean, stdev

from pydantic import BaseModel

from zhailu.training.architectures import ARCHITECTURES


class Run(BaseModel):
    arch: str
    seed: int
    test: dict[str, float]
    f1_by_label: dict[str, float]
    epochs: list[dict[str, float]]
    asked_epochs: int | None = None


class Results(BaseModel):
    study: str
    """A digest of the data and the encoders."""
    labels: dict[str, int]
    runs: list[Run] = []

    def by_arch(self) -> dict[str, list[Run]]:
        return {arch: runs for arch in ARCHITECTURES if (runs := [run for run in self.runs if run.arch == arch])}


def mean_f1(runs: list[Run]) -> float:
    return mean(run.test["f1"] for run in runs)


def mean_curve(runs: list[Run], figure: str) -> list[float]:
    return [mean(epoch[figure] for epoch in epochs) for epochs in zip(*(run.epochs for run in runs), strict=False)]


def as_table(results: Results) -> str:
    """Means over the seeds; ± is their standard deviation."""
    rows = [["model", "seeds", "P", "R", "F1", "epochs", "first epoch at 95%", "training s", "CPU s"], ["---"] * 9]
    for arch, runs in results.by_arch().items():
        precision, recall = (mean(run.test[name] for run in runs) for name in ("precision", "recall"))
        spread = f" ± {stdev(run.test['f1'] for run in runs):.2f}" if len(runs) > 1 else ""
        accuracy = mean_curve(runs, "character_accuracy")
        reached = next((str(epoch) for epoch, share in enumerate(accuracy, 1) if share >= 95), "none")
        times = (f"{mean(run.epochs[-1][name] for run in runs):.0f}" for name in ("seconds", "cpu_seconds"))
        scores = f"{precision:.2f}", f"{recall:.2f}", f"{mean_f1(runs):.2f}{spread}"
        rows.append([arch, str(len(runs)), *scores, str(len(accuracy)), reached, *times])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
