"""Time a screen with no DFT, in one fresh process: python -m benchmarks.predicted_screen [MODEL] [--large]

The peer is `sabatier predict` on the same candidates, which converts, ranks and draws nothing. Times are
processor seconds, which other work on the machine disturbs least.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import sabatier
from benchmarks.measure import SABATIER, Cost, measure

LARGE = ["H", "O", "OH", "N", "C", "CH"]  # on 37 metals, over 100,000 sites


def once(*words: object) -> Cost:
    return measure(SABATIER, *words, repeats=1)


def report(title: str, cost: Cost, out: Path) -> None:
    summary = json.loads((out / "summary.json").read_text())
    print(
        f"{title}: {summary['model']['sites']:,} sites, {summary['ranked']:,} of {summary['catalysts']:,} "
        f"ranked, {cost.processor_seconds:.1f} s, {cost.megabytes:,.0f} MB, "
        f"page {(out / 'report.html').stat().st_size / 1e6:.1f} MB",
        flush=True,
    )


def main(model: str, large: bool) -> None:
    with TemporaryDirectory() as scratch:
        root, options = Path(scratch), ("--model", model, "--workers", 1)
        if large:
            metals = sabatier.load_model(model).record.data.elements
            built = once(
                "build", "alloy", "--metals", *metals, "--adsorbates", *LARGE, "--out", root / "built"
            )
            print(f"build: {built.processor_seconds:.1f} s, {built.megabytes:,.0f} MB", flush=True)
            cost = once("screen", root / "built", "--reaction", "orr", *options, "--out", root / "large")
            report("screen", cost, root / "large")
            return
        for name in ("orr", "her"):
            cost = once("screen", "--reaction", name, *options, "--out", root / name)
            report(name, cost, root / name)
        peer = once("predict", model, root / "her" / "inputs" / "candidates", "--out", root / "peer.csv")
        print(f"her against predict: {cost.processor_seconds / peer.processor_seconds:.1f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="alloys")
    parser.add_argument("--large", action="store_true", help="build and screen over 100,000 sites")
    main(**vars(parser.parse_args()))
