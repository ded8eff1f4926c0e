import numpy as np
import pandas as pd
import pytest
import sympy

import sabatier

QUICK = {"effort": 0.3, "folds": 2, "regression": False}
LEAST = QUICK | {"effort": 0.1}


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    a, b = random.uniform(1, 5, (2, 40))
    return pd.DataFrame({"a": a, "b": b, "y": random.normal(3 * a / b, 0.02)})


@pytest.fixture(scope="module")
def barriers(shared):
    return shared / "tables" / "sac-diffusion" / "Ea_data.csv"


def rmse(expression, table, target="y"):
    symbols = [sympy.Symbol(name) for name in table.columns]
    values = sympy.lambdify(symbols, sympy.sympify(expression), dummify=True)(*table.to_numpy().T)
    return np.sqrt(np.mean((values - table[target]) ** 2))


def test_the_published_regression_is_reproduced(barriers):
    options = QUICK | {"effort": 0.1, "regression": True}
    route = sabatier.formula(barriers, target="Ea", features=["Ec", "Ebind"], **options).regression
    errors = route.models.set_index("model")["test_rmse"]
    assert (len(route.weights), route.leading) == (87, "Ebind**2/Ec")
    assert (route.slope, route.intercept) == pytest.approx((0.636, -0.203), abs=5e-4)
    assert errors["refit"] == pytest.approx(0.220, abs=1e-3)
    assert [errors["lasso"], errors["elastic-net"]] == pytest.approx([0.198, 0.198], abs=2e-3)


@pytest.mark.parametrize("seed", range(5))
def test_the_diffusion_law_is_found_unprompted(barriers, seed):
    found = sabatier.formula(barriers, target="Ea", features=["Ebind", "Ec"], seed=seed, regression=False)
    assert "0.636*Ebind**2/Ec - 0.209" in [one.expression for one in found.front]
    assert found.best.cv_rmse < 0.27


def test_with_units_the_diffusion_law_is_the_best(barriers):
    units = dict.fromkeys(["Ea", "Ebind", "Ec"], "eV")
    found = sabatier.formula(barriers, target="Ea", features=["Ebind", "Ec"], units=units, regression=False)
    assert found.best.expression == "0.636*Ebind**2/Ec - 0.209"


@pytest.mark.parametrize(
    "names", [("E", "S"), ("N", "I"), ("gamma", "lambda"), ("delta X", "Ebind/Ec"), ("(Ebind)2/Ec", "exit()")]
)
def test_every_expression_gives_its_printed_error(table, names):
    table.columns = [*names, "y"]
    found = sabatier.formula(table, target="y", **QUICK)
    assert {symbol.name for symbol in sympy.sympify(found.best.expression).free_symbols} == set(names)
    for one in found.front:
        assert rmse(one.expression, table) == pytest.approx(one.rmse, rel=1e-9)
    assert (np.diff([one.complexity for one in found.front]) > 0).all()
    assert (np.diff([one.rmse for one in found.front]) < 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_a_constant(seed):
    table = pd.DataFrame(np.random.default_rng(seed).uniform(1, 5, (50, 4)), columns=[*"abcy"])
    found = sabatier.formula(table, target="y", effort=0.3, regression=False)
    assert float(found.best.expression) == pytest.approx(table["y"].mean(), abs=0.02)
    assert "better than its mean" in found.notes[-1]


def test_the_seed_settles_the_answer(table):
    first, again, other = (sabatier.formula(table, target="y", seed=seed, **QUICK) for seed in (1, 1, 2))
    assert first.summary == again.summary
    assert first.best.cv_rmse != other.best.cv_rmse


def test_units_rule_out_a_form_that_fits(table):
    found = sabatier.formula(table, target="y", units={"a": "eV", "b": "Å", "y": "eV"}, **QUICK)
    assert not any("b" in one.expression for one in found.front)
    found = sabatier.formula(table, target="y", units={"a": "eV", "b": "Å", "y": "nN"}, **QUICK)
    assert found.best.expression.endswith("*a/b")


def test_groups_expose_a_formula_that_only_tells_them_apart():
    random = np.random.default_rng(3)
    table = pd.DataFrame(
        {"a": random.uniform(1, 5, 4), "b": random.uniform(1, 5, 4), "y": random.normal(size=4)}
    )
    table = table.assign(support=[*"pqrs"]).loc[np.arange(40) % 4]
    table["y"] += random.normal(0, 0.01, 40)
    table["row"] = range(40)
    mixed, apart, default = (
        sabatier.formula(table, target="y", features=["a", "b"], group=group, **QUICK)
        for group in ("row", "support", None)
    )
    assert mixed.best.cv_rmse < 0.05 < 0.5 < apart.best.cv_rmse == default.best.cv_rmse
    assert ["only 4 different sets" in " ".join(one.notes) for one in (default, apart)] == [True, False]


def test_negative_and_zero_values(table):
    table["a"], table.loc[0, "b"] = -table["a"], 0.0
    table["y"] = 2 * np.sqrt(-table["a"] * table["b"])
    best = sabatier.formula(table, target="y", **QUICK).best
    assert best.expression == "2.0*sqrt(b)*sqrt(-a)"
    new = pd.DataFrame({"b": [4.0, 4.0], "a": [-9.0, 9.0]})
    assert best.predict(new) == pytest.approx([12, np.nan], nan_ok=True)
    with pytest.raises(sabatier.InputError, match="no column 'a'"):
        best.predict(new[["b"]])
    with pytest.raises(sabatier.InputError, match=r"column b: .*'high'"):
        best.predict(new.assign(b="high"))


def test_a_fitted_exponent_stays_where_no_round_one_will_do(table):
    table["y"] = 4e-20 * table["a"] ** 0.37
    assert sabatier.formula(table, target="y", **QUICK).best.expression == "4e-20*a**0.37"


def test_gaps_text_and_constant_columns_are_left_out(table):
    table = table.assign(name="Pt", fixed=1.0, blank=np.nan)
    table.loc[[2, 5], "a"] = np.nan
    found = sabatier.formula(table, target="y", **QUICK)
    assert found.settings["features"] == ["a", "b"]
    assert found.notes[:2] == [
        "Columns that do not vary are left out: fixed, blank.",
        "Rows with an empty cell in a are left out: 4, 7.",
    ]
    assert rmse(found.best.expression, table[["a", "b", "y"]].dropna()) == pytest.approx(found.best.rmse)


def test_summaries_and_comments_are_not_data(table):
    table = pd.concat([table, table.agg(["sum", "std"])]).rename(index={3: "# failed"})
    found = sabatier.formula(table, target="y", **QUICK)
    assert found.summary["rows"] == 39
    assert "left out: 5 (# failed), 42 (sum), 43 (std)" in found.notes[0]


def test_labels_that_only_look_like_summaries_are_data(table):
    table.insert(0, "pooling", ["mean", "max"] * 20)
    assert sabatier.formula(table, target="y", **LEAST).summary["rows"] == 40


def test_row_numbers_are_no_feature(table, tmp_path):
    table.sort_values("y", ignore_index=True).to_csv(path := tmp_path / "sorted.csv")
    assert sabatier.formula(path, target="y", **LEAST).settings["features"] == ["a", "b"]


def test_names_match_in_any_letter_case(table):
    table = table.rename(columns={"b": "#b"}).assign(site=np.arange(40) % 4)

    def found(y, a, b, site):
        units = {y: "1", a: "eV", b: "eV"}
        return sabatier.formula(table, target=y, features=pd.Index([a, b]), group=site, units=units, **LEAST)

    exact = found("y", "a", "#b", "site")
    assert found("Y", "A", "B", "Site").summary == exact.summary
    assert exact.best.predict(table.rename(columns=str.upper)) == pytest.approx(exact.best.fitted)


def test_names_that_differ_only_in_case_stay_apart(table):
    table.columns = ["T", "t", "y"]
    best = sabatier.formula(table, target="y", features=["t", "T"], **LEAST).best
    assert best.expression.endswith("*T/t")
    with pytest.raises(sabatier.InputError, match="no column 'T'"):
        best.predict(table[["t"]])
    with pytest.raises(sabatier.InputError, match="no unit is given for T"):
        sabatier.formula(table, target="y", units={"t": "s", "y": "1"})


def test_one_wild_row_is_pointed_out(table):
    table.loc[7, "y"] *= 1000
    assert sabatier.formula(table, target="y", **LEAST).notes[-1].startswith("Row 9 holds")


def test_a_tiny_table():
    found = sabatier.formula(pd.DataFrame({"x": range(6), "y": range(3, 15, 2)}), target="y")
    assert found.best.expression == "2.0*x + 3.0"
    assert "With 6 rows" in found.notes[0]


def test_constants_are_fitted_to_all_rows_of_a_large_table():
    random = np.random.default_rng(0)
    x = random.normal(size=4000)
    table = pd.DataFrame({"x": x, "y": random.normal(3 * x, 0.5)})
    best = sabatier.formula(table, target="y", **QUICK).best
    assert best.predict(pd.DataFrame({"x": [1.0]})) == pytest.approx(x @ table["y"] / (x @ x), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"target": "z"}, "no column 'z'. Choose from: a, b, y"),
        (None, {"features": ["a", "Y"]}, "y is the target"),
        (lambda t: t.set_axis(["Ea", "EA", "y"], axis=1), {"features": ["ea"]}, "could be any of Ea, EA"),
        (None, {"features": ["a,b"]}, "Separate names by spaces"),
        (None, {"features": []}, "there are 0 features"),
        (None, {"units": {"a": "eV", "y": "eV"}}, "no unit is given for b"),
        (None, {"folds": 1}, "--folds cannot be 1"),
        (None, {"seed": -1}, "--seed cannot be -1"),
        (lambda t: t.head(5), {}, "5 complete rows"),
        (lambda t: t.head(9), {"regression": True}, "at least 20 rows"),
        (lambda t: t.assign(a=t.a.head(3)), {}, "Fill the empty cells of a"),
        (lambda t: t.assign(y=1), {}, "y does not vary"),
        (lambda t: t.assign(a=1, b=2), {}, "no feature varies"),
        (lambda t: t.assign(a=[*t.a[1:], "high"]), {}, "row 41, column a: 'high' is not a number"),
        (lambda t: t.assign(a=[1e200, *t.a[1:]]), {}, "row 2, column a: 1e.200 is outside"),
        (lambda t: t.assign(g=t.a > 2), {"group": "g"}, "column g has 2 distinct values"),
        (lambda t: t.set_axis([*"aay"], axis=1), {}, "several columns named a"),
        (lambda t: t.join(pd.DataFrame(np.eye(40, 49)).add_prefix("x")), {}, "there are 51 features"),
    ],
)
def test_refusals(table, change, options, message):
    with pytest.raises(sabatier.InputError, match=message):
        sabatier.formula(change(table) if change else table, **{"target": "y"} | options)
