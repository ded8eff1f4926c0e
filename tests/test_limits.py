"""docs/limits.md states the limits that the code has, and inputs past them are refused."""

import csv
import pkgutil
import re
from pathlib import Path

import pytest

from sabatier import InputError
from sabatier.core.source import Source
from sabatier.core.toml_file import Strict, read_toml
from sabatier.io.tables import by_species, long, sheet
from sabatier.io.tables.energies import read_energies


def limit(name):
    return pkgutil.resolve_name(f"sabatier.{name}")


def test_the_page_and_the_code_agree():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\| (.+) \| ([\d,]+) \|$", page, re.MULTILINE)
    assert {what: int(number.replace(",", "")) for what, number in stated} == {
        "Table: file, in MB": limit("core.source:MAX_BYTES") / 2**20,
        "Table: workbook once unpacked, in GB": sheet.MAX_UNZIPPED_BYTES / 2**30,
        "Table: rows": sheet.MAX_ROWS,
        "Table: rows, with the empty ones": sheet.MAX_LINES,
        "Table: columns, or species": sheet.MAX_COLUMNS,
        "Table: cells": sheet.MAX_CELLS,
        "Table: characters in a cell of a text file": csv.field_size_limit(),
        "Table: rows above the header": sheet.ROWS_ABOVE_HEADER - 1,
        "TOML: file, in MB": limit("core.toml_file:MAX_BYTES") / 2**20,
        "TOML: levels of nesting": limit("core.toml_file:MAX_DEPTH"),
        "Reaction: steps": limit("chemistry.reaction:MAX_STEPS"),
        "Reaction: routes": limit("chemistry.reaction:MAX_ROUTES"),
        "DFT output: file once unpacked, in GB": limit("io.raw.content:MAX_UNPACKED_BYTES") / 2**30,
        "`build`: candidates": limit("structures.builders.candidates:MOST_CANDIDATES"),
        "`build`: atoms in a slab": limit("structures.builders.slab:MOST_ATOMS"),
        "`build`: metals in a perovskite": limit("structures.builders.perovskite_bulk:MOST_METALS"),
        "`run`: species in Quantum ESPRESSO": limit("compute.espresso:MOST_SPECIES"),
        "`formula`: rows": limit("learning.formulas.data:MAX_ROWS"),
        "`formula`: features": limit("learning.formulas.data:MAX_FEATURES"),
        "`suggest`: sites in a campaign": limit("workflows.campaign.start:MOST_SITES"),
        "`train`, `evaluate`: members": limit("workflows.train:MOST_MEMBERS"),
        "`explain`: shifts of a DOS": limit("learning.explanations.sweeps:MOST_SHIFTS"),
        "Local environment: atoms in an adsorbate": limit("structures.environment:MOST_ADSORBED"),
        "Local environment: atoms in its shells": limit("structures.shells:MOST_ATOMS"),
        "DOS models: atoms in a site": limit("learning.dos.site:MOST_ATOMS"),
        "DOS models: channels with names of their own": limit("learning.dos.reading:MOST_CURVES"),
        "DOS models: approach images of a row": limit("learning.dos.images:MOST_IMAGES"),
        "Per-site models: atoms in a structure": limit("learning.site_graphs:MOST_ATOMS"),
        "`dopant-kernel`: rows": limit("learning.site_descriptors:MOST_DOPED_ROWS"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * (2**20 + 1), "over 1 MB"),
        ("a = " + "[" * 51 + "]" * 51, "nested over 50"),
        ("a." * 200_000 + "a = 1", "nested over 50"),
        ("a = " + "{a = " * 5000, "not valid TOML"),
        ("a = " + "1" * 5000, "not valid TOML"),
    ],
    ids=["size", "brackets", "dotted key", "inline tables", "digits"],
)
def test_toml(text, message):
    with pytest.raises(InputError, match=message):
        read_toml(Source("t.toml", text.encode()), Strict)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("catalyst,H\n" + "\n" * 100, "over 99 rows with the empty ones"),
        ("note\n" * 50 + "catalyst,H\nPt,1\n", "in the first 50 rows"),
        ("catalyst,H\nPt," + "1" * 100_000 + "x\n", "is not a number"),
        ("catalyst,species,dG\n" + "".join(f"Pt,*C{n},1\n" for n in range(2, 7)), "over 4 species"),
        ("catalyst,species,dG\n" + "".join(f"M{n},*C{n},1\n" for n in range(2, 6)), "over 15 cells"),
    ],
    ids=["empty rows", "header", "digits", "species", "cells of a long table"],
)
def test_tables(text, message, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_LINES", 99)
    monkeypatch.setattr(long, "MAX_COLUMNS", 4)
    monkeypatch.setattr(long, "MAX_CELLS", 15)
    with pytest.raises(InputError, match=message):
        read_energies(Source("t.csv", text.encode()), "free")


def test_a_table_of_molecules():
    with pytest.raises(InputError, match="over 2,000 species"):
        by_species.read_molecules(Source("t.csv", b"species,energy\n" + b"H2,1\n" * 2001))
