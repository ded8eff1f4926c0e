"""The model card: what a model predicts, from what, and how well."""

import pandas as pd

from sabatier.core.errors import listing
from sabatier.learning.record import Record, Target

_GEOMETRY = {
    True: "needs relaxed structures",
    False: "needs no relaxation",
    None: "not stated whether the training structures were relaxed",
}


def facts(record: Record) -> list[tuple[str, str]]:
    data = record.data
    found = [
        ("Model", f"{record.model}, {record.members} member{'s' * (record.members > 1)}, seed {record.seed}"),
        ("Data", f"{data.name}: {data.rows:,} rows in {data.groups:,} groups"),
        ("Fine-tuned from", record.parent or ""),
        ("Elements", " ".join(data.elements or ())),
        ("DFT method", "; ".join(f"{key} {value}" for key, value in data.method.items()) or "not stated"),
        ("Geometry", _GEOMETRY[data.relaxed]),
    ]
    for target in record.targets:
        kinds = listing(filter(None, target.intervals.widths), most=120)
        found += [
            ("Target", f"{target.name}, for each {'atom' if record.per_site else 'row'}"),
            ("Labelled elements" if record.per_site else "Adsorbates", kinds),
            ("Reference", target.reference.text),
            ("Held-out error", _errors(target, "element" if record.per_site else "adsorbate")),
            ("90 % interval", _widths(target)),
        ]
    return [(name, text) for name, text in found if text]


def summary_table(record: Record) -> pd.DataFrame:
    names, texts = zip(*facts(record), strict=True)
    return pd.DataFrame({"": texts}, index=names)


def model_card(record: Record) -> str:
    """Return the card as Markdown."""
    title = f"# {record.model} for {listing(target.name for target in record.targets)}"
    listed = "\n".join(f"- {name}: {text}" for name, text in facts(record))
    closing = (
        "The errors are those of single fits on groups that they did not see, so the ensemble's are a "
        "little smaller. The intervals hold for materials like the training data's. "
        f"Trained with sabatier {record.version}; the settings are in model.json."
    )
    return (
        "\n\n".join(filter(None, (title, record.description.strip(), listed, *record.notes, closing))) + "\n"
    )


def _errors(target: Target, kind: str) -> str:
    if not (errors := target.errors):
        return "not measured"
    return (
        f"MAE {errors['mae']:.3g}, RMSE {errors['rmse']:.3g} on {errors['count']:,} values; "
        f"the mean of each {kind} has MAE {errors['baseline_mae']:.3g}"
    )


def _widths(target: Target) -> str:
    widths = target.intervals.widths.values()
    return " to ".join(dict.fromkeys(f"± {width:.3g}" for width in (min(widths), max(widths))))
