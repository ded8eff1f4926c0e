import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import sabatier
from sabatier.cli import COMMANDS
from sabatier.workflows.demo import DATA
from tests.tables import oxides

OER = ("--reaction", "oer", "--energies", "free", "--no-report")


@pytest.fixture
def energies(cli):
    oxides(15).to_csv("energies.csv", index=False)
    return "energies.csv"


def test_the_demo_writes_three_reports(cli):
    run = cli("demo", "--out", "demo")
    assert "Ir@divacancy-graphene" in run.out
    for folder, reaction in [(".", "co2rr-ch4"), ("co2rr-co", "co2rr-co"), ("her", "her")]:
        assert len(pd.read_csv(Path("demo", folder, "ranking.csv"))) == 114
        assert json.loads(Path("demo", folder, "summary.json").read_text())["reaction"] == reaction
        assert Path("demo", folder, "report.html").exists()


def test_the_outputs_have_the_fixed_form(cli, energies):
    run = cli("screen", energies, *OER, "--descriptors", "OH", "--json")
    out = Path(run.json["out"])
    ranking = pd.read_csv(out / "ranking.csv")
    assert " ".join(ranking.columns[:9]) == (
        "rank catalyst limiting_potential overpotential limiting_step limiting_step_number "
        "selectivity estimated flags"
    )
    assert run.json["shortlist"][0]["catalyst"] == ranking["catalyst"][0]
    summary = json.loads((out / "summary.json").read_text())
    assert summary["scaling"]["*OOH"]["slopes"]["*OH"] == pytest.approx(1, abs=0.1)
    assert summary["apex"]["descriptors"].keys() == {"*OH"}
    for stated in (summary, ranking.iloc[0], pd.read_csv(out / "free-energies.csv").iloc[0]):
        assert (stated["reference"], stated["corrections"]) == ("H2, H2O", "included in the input")


def test_a_study_runs_again_after_a_move_and_in_its_own_folder(cli):
    files = [word for name in ("molecules", "corrections") for word in (f"--{name}", DATA / f"{name}.csv")]
    options = ("--reaction", "co2rr-co", "--terms", "solvation", "--where", "support == g-C3N4", "--ph", "7")
    cli("screen", DATA / "total-energies.csv", *files, *options, "--no-report", "--out", "first")
    expected = Path("first/ranking.csv").read_text()
    shutil.move("first", "moved")
    for out in ("second", "moved"):
        assert cli("screen", "moved/study.toml", "--no-report", "--out", out).status == 0
        assert Path(out, "ranking.csv").read_text() == expected

    edited = Path("moved/study.toml").read_text().replace("ph = 7.0", "ph = 1.0  # acid")
    Path("moved/study.toml").write_text(edited)
    assert cli("screen", "moved/study.toml", "--no-report", "--out", "moved", "--json").json["ph"] == 1
    assert Path("moved/study.toml").read_text() == edited
    assert (
        "is an input" in cli("screen", "moved/study.toml", "--ph", "3", "--no-report", "--out", "moved").err
    )


def test_a_study_of_format_1_opens(cli, energies):
    Path("study.toml").write_text(
        'format = 1\ninput = "energies.csv"\nreaction = "oer"\n'
        'energies = "free"\ndescriptors = ["*O"]\nuncertainty = 0.1'
    )
    assert sabatier.screen("study.toml").summary["descriptors"] == ["*O"]
    Path("study.toml").write_text('format = 2\ninput = "energies.csv"')
    assert "reads format 1, not 2" in cli("screen", "study.toml").err


def test_free_energies_read_back_with_their_origins_and_awkward_names(cli):
    rows = oxides(4).drop(columns="*OOH").assign(catalyst=["=1+1", "[bold]x", "../y", 'Pé, "1"'], rank=9)
    first = sabatier.screen(rows, reaction="oer", energies="free", estimate="*OOH = *OH + 3.2")
    first.write("out", report=False)
    assert "'=1+1" in pd.read_csv("out/ranking.csv")["catalyst"].tolist()
    second = sabatier.screen("out/free-energies.csv", reaction="oer", energies="free")
    pd.testing.assert_frame_equal(first.ranking.iloc[:, :11], second.ranking.iloc[:, :11], atol=1e-5)
    assert "[bold]x" in cli("screen", "out/study.toml", "--no-report").out


def test_results_never_replace_an_input(cli, energies):
    Path(energies).rename("ranking.csv")
    before = Path("ranking.csv").read_text()
    assert "is an input" in cli("screen", "ranking.csv", *OER, "--out", ".").err
    assert ([path.name for path in Path().iterdir()], Path("ranking.csv").read_text()) == (
        ["ranking.csv"],
        before,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["screen", "energies.csv", "--reaction", "oer"], "--energies electronic"),
        (["screen", "energies.csv", "--energies", "free"], "--reaction"),
        (["screen", "absent.csv", *OER], "absent.csv: cannot read"),
        (["screen", "energies.csv", *OER, "--descriptors", "H"], "--descriptors"),
        (["screen", "energies.csv", *OER, "--ph", "70"], "ph"),
        (["screen", "energies.csv", *OER, "--colour"], "--colour"),
        (["check", "energies.csv", "--energies", "free", "--references", "O2"], "leave out --references"),
    ],
)
def test_refusals_exit_1_with_one_message_and_write_nothing(cli, energies, arguments, message):
    run = cli(*arguments)
    assert (run.status, run.out) == (1, "")
    assert message in run.err
    assert [path.name for path in Path().iterdir()] == [energies]


@pytest.mark.parametrize("reaction", [(), ("--reaction", "orr")])
def test_check_lists_bad_rows_and_writes_nothing(cli, energies, reaction):
    with Path(energies).open("a") as file:
        file.write("split,1.0,2.0,2.5\n")
    [row] = cli("check", energies, "--energies", "free", *reaction, "--json").json["set_apart"]
    assert row == {"catalyst": "split", "reason": "*OOH - *OH is 1.50 eV, so *OOH probably split"}
    assert row["reason"] in cli("check", energies, "--energies", "free", *reaction).out
    assert [path.name for path in Path().iterdir()] == [energies]


def test_volcano(cli):
    Path("lines.csv").write_text("Species;OH;Intercept\nO;2;0\nOOH;1;3,2\n")
    run = cli("volcano", "--scaling", "lines.csv", "--reaction", "orr", "--energies", "free", "--out", "top")
    assert "0.8600" in run.out
    assert json.loads(Path("top/summary.json").read_text())["apex"]["limiting_potential"] == pytest.approx(
        0.86
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(cli, command):
    assert f"sabatier {command}" in cli(command, "--help").out.partition("Example")[2]


def test_help_imports_nothing_heavy():
    calls = "".join(f"main([{command!r}, '--help']); " for command in COMMANDS)
    code = f"import sys; from sabatier.cli import main; {calls}sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0


def test_rows_that_are_set_apart_stand_beside_the_shortlist(cli):
    Path("t.csv").write_text("catalyst,*OH,*O,*OOH\nsound,0.8,2,4\nodd,1.3,2.4,3.5\n")
    [line] = [line for line in cli("screen", "t.csv", *OER).out.splitlines() if line.startswith("odd")]
    assert line.split()[1:3] == ["1.420", "0.190"]
    assert "probably split" in line


def test_an_interrupt_leaves_nothing_behind(cli, energies, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sabatier.workflows.screen.to_json", interrupt)
    assert cli("screen", energies, *OER).status == 130
    assert list(Path().iterdir()) == [Path(energies)]


def test_a_closed_pipe_ends_the_run_in_silence(energies):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "sabatier", "screen", energies, *OER, "--json"]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert run.stderr == b""


def test_a_study_of_an_accented_file_runs_again_under_an_ascii_locale(energies):
    Path(energies).rename("é.csv")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for arguments in (["é.csv", *OER, "--out", "a"], ["a/study.toml", "--no-report", "--out", "b"]):
        subprocess.run([sys.executable, "-m", "sabatier", "screen", *arguments], env=ascii_only, check=True)
    assert Path("b/inputs/é.csv").read_bytes() == Path("é.csv").read_bytes()
