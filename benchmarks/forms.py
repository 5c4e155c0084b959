"""Form scores on the house styles kept out of training: `python -m benchmarks.forms --model fast`."""

import typer

import zhailu
from recipes.held_out import auroc, padded_transcripts, score_forms
from recipes.markup import read_records


def main(model: str = "fast", split: str = "blind") -> None:
    extractor = zhailu.load(model)
    for title, form, records in (
        ("incident", "incident", read_records("incident", split)),
        ("transcript", "transcript", read_records("transcript", split)),
        ("transcript + 5,000 characters about others", "transcript", padded_transcripts(split, 5000)),
    ):
        report, results = score_forms(extractor, form, records)
        passed = [is_right for result, is_right in results if not result.needs_review]
        print(f"{title}: {len(records)} records, {report.total.to_dict()}")
        print(
            "  F1 by field:", ", ".join(f"{name} {report.labels[name].f1:.1f}" for name in extractor.forms[form].fields)
        )
        print(f"  fully right {sum(is_right for _, is_right in results)}, doubt AUROC {auroc(results):.3f}")
        print(f"  not marked for review {len(passed)}, of which fully right {sum(passed)}")


if __name__ == "__main__":
    typer.run(main)
