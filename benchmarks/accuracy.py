"""Measure a model on a public data set, and rewrite the tables in docs/accuracy.md.

python -m benchmarks.accuracy SET MODEL [--split grouped|random|dosnet|pairs|crc32|COLUMN]

SET is a name under ../shared/data or a folder. Without arguments, only the tables are written again.
An interrupted run goes on where it stopped.
"""

import argparse
import fcntl
import os
import re
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import sabatier
from sabatier.cli.learning_options import parsed_settings
from sabatier.learning.examples import Examples
from sabatier.learning.fits import unfinished
from sabatier.learning.reading import read_examples
from sabatier.workflows.evaluate import Evaluation

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
RESULTS, SETS = ROOT / "benchmarks" / "accuracy.csv", ROOT / "benchmarks" / "accuracy-sets.csv"
PAGE = ROOT / "docs" / "accuracy.md"
KEY = ["set", "target", "split", "model", "variant", "seed"]
_TABLE = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_split(examples: Examples, split: str) -> Examples:
    """Add the column that a split of the literature needs."""
    labels = examples.labels
    if split == "dosnet":
        theirs = pd.read_csv(DATA / "dos" / "dosnet-mamun-predictions" / "labels.csv", index_col="id")
        column = theirs.loc[labels["id"].str.removeprefix("m").astype(int), "fold"].to_numpy()
    elif split == "pairs":
        column = ["-".join(sorted(pair)) for pair in zip(labels["A"], labels["B"], strict=True)]
    elif split == "crc32":
        column = [zlib.crc32(name.encode()) % 5 for name in labels["id"]]
    else:
        return examples
    return replace(examples, labels=labels.assign(**{split: column}))


def record(
    result: Evaluation, name: str, kind: str, seconds: float, variant: str = "", options: str = ""
) -> None:
    """Put a row for each target into the results. `kind` names the table: structures, dos or sites."""
    summary = result.summary()
    shared = {key: summary[key] for key in ("split", "model", "folds", "members")}
    shared |= {"set": name, "kind": kind, "variant": variant, "seed": result.models[0].record.seed}
    measures = (
        "count",
        "mae",
        "baseline_mae",
        "r",
        "r_within",
        "coverage",
        "in_domain",
        "coverage_in_domain",
    )
    rows = pd.DataFrame(
        shared | {"target": target} | {key: found.get(key, np.nan) for key in measures}
        for target, found in summary["targets"].items()
    )
    update(rows.assign(cpu_seconds=np.round(seconds), options=options).round(4))


def update(rows: pd.DataFrame | None = None) -> None:
    with SETS.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several runs may end at once
        known = pd.read_csv(RESULTS).fillna({"variant": ""}) if RESULTS.exists() else None
        table = pd.concat([known, rows]).drop_duplicates(KEY, keep="last").sort_values(KEY)
        table[[*KEY, *table.columns.drop(KEY)]].to_csv(RESULTS, index=False)
        page = _TABLE.sub(lambda m: m[1] + _markdown(table[table["kind"] == m[2]]) + m[3], PAGE.read_text())
        PAGE.write_text(page)


def _markdown(table: pd.DataFrame) -> str:
    sets = pd.read_csv(SETS, index_col=["set", "target"])
    lines = [
        "| Set | Split | Model | MAE | Mean | LightGBM | r | Coverage | Folds × members | CPU s |",
        "|---|---|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for (name, target, split, model, variant), seeds in table.groupby(KEY[:-1]):
        row = seeds.select_dtypes("number").mean()
        peer = sets.get(f"lightgbm_{split}", {}).get((name, target))
        has_others = table.loc[table["set"] == name, "target"].nunique() > 1
        spread = f" ± {seeds['mae'].std():.3f} ({len(seeds)} seeds)" * (len(seeds) > 1)
        cells = (
            name + f" `{target}`" * has_others,
            split,
            f"`{model}` {variant}".strip(),
            f"**{row['mae']:.3f}**{spread}",
            f"{row['baseline_mae']:.3f}",
            _cell(peer, ".3f"),
            _cell(row.get("r"), ".3f"),
            _coverage(row),
            f"{row['folds']:g} × {row['members']:g}",
            _cell(row["cpu_seconds"], ",.0f"),
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _coverage(row: pd.Series) -> str:
    overall, share = _cell(row.get("coverage"), ".1%"), row.get("in_domain", np.nan)
    if share == 0:
        return f"{overall} (all outside)"
    return f"{overall} ({row['coverage_in_domain']:.1%} of {share:.0%})" if share < 0.98 else overall


def _cell(value: float | None, form: str) -> str:
    return "" if pd.isna(value) else format(value, form)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", nargs="?")
    parser.add_argument("model", nargs="?")
    parser.add_argument("--target", nargs="+")
    parser.add_argument("--split", default="grouped")
    parser.add_argument("--only-folds", nargs="+", type=int)
    parser.add_argument("--members", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--preset")
    parser.add_argument("--set", dest="settings", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--from", dest="start")
    parser.add_argument("--no-intervals", action="store_true", help="train every member on all training rows")
    parser.add_argument("--variant", help="words beside the model's name; by default its preset")
    parser.add_argument("--no-record", action="store_true", help="print the errors, and write nothing")
    return parser.parse_args()


def main() -> None:
    given = _arguments()
    if given.set is None:
        update()
        return
    folder = next(DATA.glob(f"*/{Path(given.set).name}"), Path(given.set))
    targets = pd.read_csv(SETS, index_col="set")["target"]
    examples = with_split(
        read_examples(folder, given.target or targets.get(folder.name, "energy_ads")), given.split
    )
    variant = given.variant or given.preset or ""
    work = "-".join(map(str, (folder.name, given.model, given.split, variant, given.seed, *given.settings)))
    place = Path(tempfile.gettempdir(), f"sabatier-accuracy-{zlib.crc32(work.encode()):x}")
    # The time before an interruption is not known.
    before = np.nan if any(unfinished(place).glob("*")) else sum(os.times()[:4])
    result = sabatier.evaluate(
        examples,
        model=given.model,
        split=given.split,
        only_folds=given.only_folds or ([0] if given.split == "crc32" else None),
        seed=given.seed,
        preset=given.preset,
        settings=parsed_settings(given.settings),
        members=given.members,
        start=given.start,
        intervals=not given.no_intervals,
        work=place,
    )
    seconds = sum(os.times()[:4]) - before
    print(result, "Resumed" if np.isnan(seconds) else f"{seconds:.0f} CPU seconds", sep="\n")
    if not given.no_record:
        kind = "sites" if examples.per_site else "structures" if examples.dos is None else "dos"
        options = [*given.settings, *["--no-intervals"] * given.no_intervals]
        record(result, folder.name, kind, seconds, variant, " ".join(options))


if __name__ == "__main__":
    main()
