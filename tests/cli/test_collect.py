import os
from contextlib import contextmanager
from pathlib import Path

import dask
import pandas as pd
import pytest

from examples.toy_runs import METALS, write_tree
from sabatier.core import parallel
from sabatier.core.cluster import LOOPBACK


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    write_tree(root)
    return root


def test_it_writes_the_tables_and_says_what_it_skipped(cli, runs):
    done = cli("collect", runs, "--out", "out")
    assert (done.status, done.err) == (0, "")
    assert "*OOH became *O + *OH" in done.out
    assert pd.read_csv("out/energies.csv")["catalyst"].tolist() == sorted(METALS)
    assert pd.read_csv("out/molecules.csv")["species"].tolist() == ["H2", "H2O"]
    labels = pd.read_csv("out/labels.csv").set_index(["group", "adsorbate"])["energy_ads"]
    assert labels.unstack().T.to_dict() == {metal: pytest.approx(row[2]) for metal, row in METALS.items()}


def test_json_holds_the_tables_and_without_out_nothing_is_written(cli, runs):
    found = cli("collect", runs, "--json").json
    assert found["counts"] == {"used": 26, "skipped": 2}
    assert found["energies"][0]["*"] == METALS["Au"][1]
    assert found["molecules"][0]["free_energy"] is None
    assert not any(Path().iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--manifest", "no.toml"], "no.toml"),
        (["--workers", 0], "1 or more"),
        (["--temperature", 0], "above 0 K"),
        (["--scheduler", "tcp://127.0.0.1:1", "--workers", 2], "has its own workers"),
        (["--settings", "run.toml"], "--scheduler slurm or pbs"),
    ],
)
def test_a_wrong_option_gives_one_message(cli, runs, options, message):
    done = cli("collect", runs, *options)
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert message in done.err


def test_check_reads_a_tree_on_a_scheduler_unless_held_to_one_worker(cli, runs, monkeypatch):
    sent = []

    @contextmanager
    def cluster(address, workers, queue):
        with dask.config.set(scheduler=lambda *tasks, **_: sent.append(address) or dask.get(*tasks)):
            yield

    monkeypatch.setattr("sabatier.workflows.engine.cluster", cluster)
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "WORTH_SECONDS", 0)
    with cluster("unasked", 1, {}):
        here = cli("check", runs, "--workers", 1, "--json").json
    assert cli("check", runs, "--scheduler", "slurm", "--json").json == here
    assert set(sent) == {"slurm"}


def test_the_workers_of_a_scheduler_find_a_relative_root(cli, runs, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "WORTH_SECONDS", 0)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": LOOPBACK}
    with (
        LocalCluster(**options, dashboard_address=f"{LOOPBACK}:0") as started,
        Client(started, set_as_default=False) as client,
    ):
        client.run(os.chdir, runs)
        monkeypatch.chdir(runs.parent)
        found = cli("collect", runs.name, "--scheduler", started.scheduler_address, "--json").json
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(tasks.values()) > 0
    assert found["counts"] == {"used": 26, "skipped": 2}
