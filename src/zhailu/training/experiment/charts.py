"""An experiment's charts, as SVG whose text stays text, so that the viewer's fonts show Chinese labels."""

import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from zhailu.training.experiment.summary import Results, mean_curve, mean_f1

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "zhailu",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}


def draw_charts(results: Results, folder: Path) -> None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, draw in (("curves", _curves), ("attention", _attention), ("labels", _label_shares)):
            if figure := draw(results):
                figure.savefig(folder / f"{name}.svg", metadata={"Date": None})


def _curves(results: Results) -> Figure:
    figure = Figure(figsize=(11, 4))
    titles = {"character_accuracy": "character accuracy on dev (%)", "f1": "entity F1 on dev"}
    for axes, (name, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for arch, runs in results.by_arch().items():
            curve = mean_curve(runs, name)
            axes.plot(range(1, len(curve) + 1), curve, ".-" if arch.startswith("bert") else ".--", label=arch)
        axes.set(xlabel="epoch", title=title)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(frameon=False, loc="lower right")
    return figure


def _attention(results: Results) -> Figure | None:
    runs = results.by_arch()
    heads = {"without attention": "bigru-crf", "with attention": "bigru-selfatt-crf"}
    if not (encoders := [e for e in ("word2vec", "bert") if all(f"{e}-{head}" in runs for head in heads.values())]):
        return None
    axes = Figure(figsize=(6, 4)).subplots()
    for shift, (title, head) in zip((-0.2, 0.2), heads.items(), strict=True):
        scores = [mean_f1(runs[f"{encoder}-{head}"]) for encoder in encoders]
        axes.bar_label(axes.bar([n + shift for n in range(len(encoders))], scores, 0.4, label=title), fmt="%.2f")
    axes.set(xticks=range(len(encoders)), xticklabels=encoders, ylim=(0, 115), title="BiGRU-CRF: test F1")
    axes.legend(frameon=False, loc="upper center", ncols=2)
    return axes.get_figure(root=True)


def _label_shares(results: Results) -> Figure | None:
    axes = Figure(figsize=(6, 1.2 + 0.3 * len(results.labels))).subplots()
    shares = [100 * count / sum(results.labels.values()) for count in results.labels.values()]
    axes.bar_label(axes.barh(list(results.labels), shares), fmt="%.1f%%", padding=3)
    axes.set(title="share of all entities")
    axes.invert_yaxis()
    return axes.get_figure(root=True)
