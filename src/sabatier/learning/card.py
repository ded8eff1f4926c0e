"""The model card: what a model predicts, from what, and how well."""

import re

from sabatier.core.errors import listing
from sabatier.core.words import counted
from sabatier.learning.record import Record, Target

_GEOMETRY = {
    True: "needs relaxed structures",
    False: "needs no relaxation",
    None: "not stated whether the training structures were relaxed",
}
_MOST_LISTS = 4


def facts(record: Record) -> list[tuple[str, str]]:
    data = record.data
    found = [
        ("Model", f"{record.model}, {counted(record.members, 'member')}, seed {record.seed}"),
        ("Data", f"{data.name}: {counted(data.rows, 'row')} in {counted(data.groups, 'group')}"),
        ("Fine-tuned from", record.parent or ""),
        ("Elements", " ".join(data.elements or ())),
        ("Structures", ", ".join(data.shapes)),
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
            ("Wider for", _strangers(target, data.elements or ())),
        ]
    return [(name, text) for name, text in found if text]


def model_card(record: Record) -> str:
    """Return the card as Markdown."""
    title = f"# {record.model} for {_inert(listing(target.name for target in record.targets))}"
    listed = "\n".join(f"- {name}: {_inert(text)}" for name, text in facts(record))
    closing = (
        "The errors are those of single fits on groups that they did not see, so the ensemble's are a "
        "little smaller. The intervals hold for materials like the training data's. "
        f"Trained with sabatier {record.version}; the settings are in model.json."
    )
    return (
        "\n\n".join(
            filter(None, (title, record.description.strip(), listed, *map(_inert, record.notes), closing))
        )
        + "\n"
    )


def _inert(text: str) -> str:
    """Keep names from the user's data from acting as HTML or as links."""
    return re.sub(r"[<\[]", r"\\\g<0>", text)


def _errors(target: Target, kind: str) -> str:
    if not (errors := target.errors):
        return "not measured"
    return (
        f"MAE {errors['mae']:.3g}, RMSE {errors['rmse']:.3g} on {counted(int(errors['count']), 'value')}; "
        f"the mean of each {kind} has MAE {errors['baseline_mae']:.3g}"
    )


def _strangers(target: Target, elements: tuple[str, ...]) -> str:
    """Name the adsorbates that hardly met some elements, by the shorter of the two lists."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for adsorbate, strangers in target.strangers.items():
        alike.setdefault(strangers, []).append(adsorbate)
    parts = []
    for strangers, adsorbates in alike.items():
        known = [element for element in elements if element not in strangers]
        named = ["any but", *known] if 0 < len(known) < len(strangers) else strangers
        parts.append(f"{', '.join(adsorbates)} with {' '.join(named)}")
    return "; ".join(parts[:_MOST_LISTS]) + "; and more, in model.json" * (len(parts) > _MOST_LISTS)


def _widths(target: Target) -> str:
    widths = target.intervals.widths.values()
    return " to ".join(dict.fromkeys(f"± {width:.3g}" for width in (min(widths), max(widths))))
