"""Compare `formula` with gplearn on a published table: python -m benchmarks.formula Ea_data.csv [SEEDS]

The table is that of github.com/VlachosGroup/SAC-Scaling-Laws.
The comparison needs `pip install gplearn`, which takes minutes for each seed.
"""

import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

import sabatier
from benchmarks.measure import SABATIER, measure

FEATURES = ["Ec", "Ebind"]
# The population, generations and operators are the paper's, and the rest is from its authors' script.
GPLEARN = {
    "population_size": 5000,
    "generations": 100,
    "function_set": ("add", "sub", "mul", "div", "sqrt", "log"),
    "metric": "rmse",
    "p_crossover": 0.7,
    "p_subtree_mutation": 0.1,
    "p_hoist_mutation": 0.05,
    "p_point_mutation": 0.1,
    "max_samples": 0.9,
    "parsimony_coefficient": 0.01,
}


def seconds_of(table: pd.DataFrame, *options: object) -> float:
    with TemporaryDirectory() as scratch:
        table.to_csv(path := Path(scratch, "table.csv"), index=False)
        return measure(SABATIER, "formula", path, *options).processor_seconds


def published_table(path: str, seeds: int) -> None:
    train, test = train_test_split(pd.read_csv(path), test_size=0.2, random_state=0)

    def error(predicted: np.ndarray) -> str:
        return f"{np.sqrt(np.mean((predicted - test['Ea']) ** 2)):.3f}"

    for seed in range(seeds):
        seconds = seconds_of(train, "--target", "Ea", "--features", *FEATURES, "--seed", seed)
        found = sabatier.formula(train, target="Ea", features=FEATURES, seed=seed, regression=False)
        lowest = min(found.front, key=lambda one: one.cv_rmse)
        print(f"Seed {seed}: sabatier takes {seconds:.1f} s")
        for name, one in (("best", found.best), ("lowest cv_rmse", lowest)):
            print(f"  {name}: test RMSE {error(one.predict(test))}, {one.expression}", flush=True)
        if find_spec("gplearn"):
            from gplearn.genetic import SymbolicRegressor

            start = time.process_time()
            peer = SymbolicRegressor(**GPLEARN, random_state=seed).fit(train[FEATURES].values, train["Ea"])
            theirs = time.process_time() - start
            print(f"  gplearn: test RMSE {error(peer.predict(test[FEATURES].values))}, {peer}")
            print(f"  gplearn takes {theirs:.0f} s, {theirs / seconds:.0f} times as long", flush=True)


if __name__ == "__main__":
    published_table(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 5)
