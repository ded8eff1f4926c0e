"""Replay campaigns on public data with the labels hidden: python -m benchmarks.replay DATA [TASK...]

DATA holds the data-set folders. The choice is made by the code of `sabatier suggest`, with no model.
"""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sabatier.chemistry.reaction import built_in_reaction
from sabatier.chemistry.references import measured_energies
from sabatier.learning.campaign.choice import choose, survey
from sabatier.learning.campaign.contest import Contest, Effort
from sabatier.learning.campaign.goal import Goal
from sabatier.learning.campaign.pool import Pool, Results, describe
from sabatier.learning.campaign.surrogate import Surrogate
from sabatier.learning.reading import read_examples
from sabatier.report.replay import replay_plot
from sabatier.screening.estimates import parse_estimate
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.uncertainty import TOP
from sabatier.workflows.campaign.record import TOLERANCE

BEST, SOUGHT = 0.02, 0.8  # the share of catalysts that count as the best, and of those, the share to find
BATCH, LONGEST = 0.01, 0.3  # shares of all calculations
FIRST = 10  # calculations, chosen by the survey
QUICK = 200  # results, from which a kernel is learned in no time
SURFACE = ("group", "miller", "shift", "top")


@dataclass(frozen=True)
class Task:
    """`shifts` turn each adsorbate's labels into the goal's energies. `catalyst` names a candidate."""

    title: str
    data: str
    shifts: dict[str, float]
    goal: Goal
    catalyst: tuple[str, ...] = ("group",)


def oxygen_goal(reaction):
    mechanism = Mechanism.of(built_in_reaction(reaction), measured_energies())
    return Goal.of(mechanism, ["*O", "*OH"], [parse_estimate("*OOH = *OH + 3.2").relation])


# Each was fixed before it was first replayed. The method was developed on other targets and seeds.
TASKS = {
    "alloys-her": Task("Alloys, H2 evolution", "mamun-bimetallic", {"H": 0.24}, Goal.near(0.0)),
    "alloys-orr": Task(
        "Alloys, O2 reduction", "mamun-bimetallic", {"O": 0.05, "OH": 0.35}, oxygen_goal("orr")
    ),
    # The apex of the volcano that *OOH = *OH + 3.2 gives.
    "gaspy-oh": Task("Intermetallics, OH", "gaspy-oh-shells", {"OH": 0.35}, Goal.near(0.86), SURFACE),
    # The optimum of Tran and Ulissi, Nat. Catal. 1, 696 (2018).
    "gaspy-co": Task("Intermetallics, CO", "gaspy-co-shells", {"CO": 0.0}, Goal.near(-0.67), SURFACE),
    # 0.1 eV weaker than platinum.
    "tinnet-oh": Task("Top sites, OH", "tinnet-oh", {"OH": 1.99}, Goal.near(0.1), ("id",)),
    # The same aim. These labels are already measured against platinum.
    "hea-oh": Task("Solid solutions, OH", "hea-orr", {"OH": 0.0}, Goal.near(0.1), ("id",)),
}


def load(task, data):
    """Return the pool, and the hidden energy of each of its sites."""
    examples = read_examples(data / task.data)
    labels = examples.labels[examples.labels["adsorbate"].isin(task.shifts)]
    groups = labels.groupby(list(task.catalyst), dropna=False)
    labels = labels[groups["adsorbate"].transform("nunique") == len(task.shifts)]
    unknown = np.full(len(labels), np.nan)
    pool = Pool(
        describe(examples[labels.index.to_numpy()]),
        labels.groupby(list(task.catalyst), dropna=False).ngroup().to_numpy(),
        labels["adsorbate"].map(list(task.shifts).index).to_numpy(),
        unknown,
        unknown,
    )
    return pool, (labels["energy_ads"] + labels["adsorbate"].map(task.shifts)).to_numpy()


def costs_of(pool, goal, energies):
    return goal.costs(pool.lowest(energies[:, None], np.arange(len(pool))))[0][:, 0]


def top_count(pool):
    return round(BEST * pool.shape[1])


def contest_for(top, posterior, goal, done, count, random):
    pool = posterior.pool
    # As in the ranking, a computed energy wins over the predictions of other sites.
    shown = np.where(~done & np.isin(pool.cells, pool.cells[done]), np.inf, posterior.means)
    shortlist = np.argsort(costs_of(pool, goal, shown), kind="stable")[:top]
    effort = Effort.suited(pool, count)
    return shortlist, Contest.play(posterior, goal, shortlist, np.ones_like(done), effort, random)


def by_chance(posterior, goal, done, count, random):
    _, contest = contest_for(top_count(posterior.pool), posterior, goal, done, count, random)
    return choose(contest, ~done, np.zeros_like(done), count)


def by_greed(posterior, goal, done, count, random):
    """Take the sites predicted to be most stable, of the catalysts predicted to be best."""
    pool, means = posterior.pool, posterior.means
    is_lowest = means <= pd.Series(means).groupby(pool.cells).transform("min").to_numpy()
    order = np.lexsort((costs_of(pool, goal, means)[pool.catalysts], ~is_lowest))
    return order[~done[order]][:count]


def campaign(pool, energies, goal, policy, seed):
    """Yield the sites that are computed so far, after each batch. Only their energies are ever read."""
    random, done = np.random.default_rng(seed), np.zeros(len(pool), bool)
    order, learned = survey(pool, ~done, done, FIRST, random), 0
    while len(order) < LONGEST * len(pool):
        done[order] = True
        results = Results(order, energies[order], np.zeros(len(order), bool))
        # `suggest` learns the kernel at every call. To save time, a replay waits for the results to grow.
        if len(order) >= learned * (1.25 if len(order) < QUICK else 2):
            surrogate, learned = Surrogate.learn(pool, results, random), len(order)
        batch = policy(surrogate.given(results), goal, done, round(BATCH * len(pool)), random)
        if not len(batch):
            return
        yield (order := np.concatenate([order, batch]))


def found_after(pool, energies, goal, order):
    """Return how many calculations it took to know each of the best catalysts, sorted; infinite for never.

    A catalyst is known once the most stable site of each of its adsorbates has been computed.
    """
    best = np.argsort(costs_of(pool, goal, energies), kind="stable")[: top_count(pool)]
    sites = pd.DataFrame({"catalyst": pool.catalysts, "cell": pool.cells, "energy": energies, "at": np.inf})
    sites.loc[order, "at"] = np.arange(1.0, len(order) + 1)
    sites = sites[sites["catalyst"].isin(best)]
    deciding = sites[sites["energy"] == sites.groupby("cell")["energy"].transform("min")]
    return np.sort(deciding.groupby(["catalyst", "cell"])["at"].min().groupby("catalyst").max())


def replay(pool, energies, goal, policy, seed):
    """Return `found_after` for one campaign, which ends once enough of the best are found."""
    if policy is None:
        # Whole catalysts in a random order, which for several adsorbates beats random sites.
        random = np.random.default_rng(seed)
        order = np.lexsort((random.random(len(pool)), random.random(pool.shape[1])[pool.catalysts]))
        return found_after(pool, energies, goal, order)
    for order in campaign(pool, energies, goal, policy, seed):
        if np.isfinite((found := found_after(pool, energies, goal, order))[sought(pool) - 1]):
            break
    return found


def sought(pool):
    return math.ceil(SOUGHT * top_count(pool))


POLICIES = {"suggest": by_chance, "greedy": by_greed, "random": None}


def measure(title, pool, energies, goal, seeds):
    """Print one row of the table in docs/suggest.md, and return the curves."""
    curves, needs = [], {}
    for name, policy in POLICIES.items():
        found = np.array(
            [replay(pool, energies, goal, policy, seed)[: sought(pool)] for seed in range(seeds)]
        )
        needs[name] = found[:, -1]
        columns = {"found": np.arange(1, sought(pool) + 1) / top_count(pool), "sites": len(pool)}
        columns |= {"least": found.min(axis=0), "median": np.median(found, axis=0), "most": found.max(axis=0)}
        curves.append(pd.DataFrame({"task": title, "policy": name, **columns}))
    cells = [f"{np.median(n):,.0f} ({n.min():,.0f} to {n.max():,.0f})" for n in needs.values()]
    ratio = np.median(needs["random"]) / np.median(needs["suggest"])
    sizes = f"{len(pool):,} | {sought(pool)} of {top_count(pool)}"
    print(f"| {title} | {sizes} | {' | '.join(cells)} | {ratio:.1f} |", flush=True)
    return pd.concat(curves)


def stop(pool, energies, goal, seed):
    """Go on until the top ten are called settled. Return the calculations, and the true regret in V."""
    answers, costs = [], costs_of(pool, goal, energies)

    def until_settled(posterior, goal, done, count, random):
        shortlist, contest = contest_for(TOP, posterior, goal, done, count, random)
        if not contest.is_settled(TOLERANCE, ~done):
            return choose(contest, ~done, np.zeros_like(done), count)
        answers.append((done.sum(), costs[shortlist].max() - np.delete(costs, shortlist).min()))
        return []

    list(campaign(pool, energies, goal, until_settled, seed))
    return answers


def measure_stops(title, pool, energies, goal, seeds):
    answers = [answer for seed in range(seeds) for answer in stop(pool, energies, goal, seed)]
    counts, regrets = np.reshape(answers, (-1, 2)).T
    found = (
        f"{np.median(counts):,.0f} | {(regrets > TOLERANCE).sum()} | {regrets.max():.2f}"
        if answers
        else "| |"
    )
    print(f"| {title} | {len(answers)} | {found} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--out", type=Path, help="a folder for replay.svg and replay.csv")
    parser.add_argument("--stops", action="store_true", help="test the rule for when to stop instead")
    arguments = parser.parse_args()
    tasks = [TASKS[name] for name in arguments.tasks or TASKS]
    if arguments.stops:
        print("| Task | Settled | Calculations | Wrongly | Worst regret |")
        for task in tasks:
            measure_stops(task.title, *load(task, arguments.data), task.goal, arguments.seeds)
        return
    print("| Task | Calculations | Sought | suggest | greedy | random | random / suggest |")
    curves = [measure(task.title, *load(task, arguments.data), task.goal, arguments.seeds) for task in tasks]
    if arguments.out:
        replay_plot(pd.concat(curves)).save(arguments.out)


if __name__ == "__main__":
    main()
