"""What `accurate`'s shortcuts cost, on the blind styles: `python -m benchmarks.shortcuts`."""

import zhailu
from recipes.held_out import score_forms
from recipes.layers import ROLES
from recipes.markup import read_records
from zhailu.models import find_model
from zhailu.tagging import tagger
from zhailu.training.running import torch_tagger


def show(title: str, extractor: zhailu.Extractor) -> None:
    scores = (score_forms(extractor, form, read_records(form, "blind"))[0].total.f1 for form in ROLES)
    print(f"{title}:", ", ".join(f"{form} {f1:.2f}" for form, f1 in zip(ROLES, scores, strict=True)), flush=True)


def main() -> None:
    extractor, folder = zhailu.load("accurate"), find_model("accurate")
    show("as it runs", extractor)
    tagger.SURE_ENOUGH = 2
    show("with BERT on every window", extractor)
    show("its BERT alone, in fp32", zhailu.Extractor(torch_tagger(folder, "cpu")))


if __name__ == "__main__":
    main()
