import pytest

from examples.toy_runs import write_run
from sabatier.collection import collect_runs
from sabatier.collection.skipped import skipped_runs


class Tree:
    """A tree of toy VASP runs."""

    def __init__(self, root):
        self.root = root

    def add(self, name, atoms, energy, **options):
        write_run(self.root / name, atoms, energy, **options)

    def manifest(self, text):
        (self.root / "collect.toml").write_text(text)

    def collect(self, **options):
        self.found = collect_runs(self.root, **options)
        self.runs = self.found.runs.set_index("path")
        self.rows = self.found.energies.set_index("catalyst")
        self.notes = "\n".join([*self.found.notes, *skipped_runs(self.found.runs)])
        assert self.runs["reason"].isna().equals(self.runs["status"] == "used")
        return self.found

    def energies(self, **options):
        """Collect, and return each catalyst's total energies."""
        self.collect(**options)
        return {name: row.dropna().to_dict() for name, row in self.rows.filter(regex=r"^\*").iterrows()}


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "runs").mkdir()
    return Tree(tmp_path / "runs")
