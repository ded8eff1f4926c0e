import numpy as np
import pandas as pd
import pytest

from sabatier.learning.domain import Reach
from sabatier.learning.intervals import Intervals, half_width
from sabatier.learning.scores import scores

NORMAL_90 = 1.6449


def points(kind, count, noise, random):
    truth = random.normal(0, 2, count)
    table = {"kind": kind, "group": np.arange(count), "computed": truth + random.normal(0, noise, count)}
    return pd.DataFrame(table).assign(prediction=truth, known=True)


def held(errors, groups):
    return pd.DataFrame({"error": errors, "group": np.arange(len(errors)) * groups // len(errors)})


def test_each_common_kind_gets_the_width_of_its_own_noise_and_a_rare_one_no_less_than_all():
    random = np.random.default_rng(0)
    kinds = [("H", 4000, 0.1), ("O", 4000, 0.3), ("easy", 8, 0.001), ("hard", 8, 1.5)]
    intervals = Intervals.calibrate(pd.concat(points(*kind, random) for kind in kinds))
    widths = intervals.widths
    assert [widths["H"], widths["O"]] == pytest.approx([0.1 * NORMAL_90, 0.3 * NORMAL_90], rel=0.05)
    assert widths["H"] < widths["easy"] < widths["O"] < 1 < widths["hard"]
    outside = intervals.half_widths(np.array(["H", "H", "new"]), np.array([True, False, False]))
    assert outside[:2] == pytest.approx([widths["H"], 2 * NORMAL_90], rel=0.05)
    assert outside[2] >= outside[1]


@pytest.mark.parametrize(("groups", "rows"), [(9, 1), (19, 1), (99, 1), (20, 10)])
def test_a_new_group_is_covered_nine_times_in_ten_even_if_a_groups_errors_are_alike(groups, rows):
    errors = np.random.default_rng(0).standard_t(3, (500, groups + 1))
    covered = [abs(e[0]) <= half_width(held(np.abs(e[1:]).repeat(rows), groups)) for e in errors]
    assert np.mean(covered) == pytest.approx(0.9, abs=0.03)


def test_a_few_groups_whose_rows_err_apart_are_not_covered_too_often():
    errors = np.abs(np.random.default_rng(0).standard_t(3, (60, 2, 480)))
    covered = [new <= half_width(held(old, 12)) for old, new in errors]
    assert np.mean(covered) == pytest.approx(0.9, abs=0.01)


def test_errors_on_what_a_fit_had_not_met_widen_only_the_intervals_outside_the_domain():
    random = np.random.default_rng(0)
    strange = points("H", 400, 0.1, random).assign(
        known=False, prediction=lambda table: table["computed"] + 9
    )
    intervals = Intervals.calibrate(pd.concat([points("H", 2000, 0.1, random), strange]))
    assert (intervals.widths["H"], intervals.spreads["H"]) == pytest.approx((0.1 * NORMAL_90, 9), rel=0.07)


@pytest.mark.parametrize("kinds", [8, 9, 20])
def test_a_new_adsorbate_is_covered_however_few_were_seen(kinds):
    random, covered = np.random.default_rng(0), []
    for means, new in zip(random.normal(0, 2, (12, kinds)), random.normal(0, 2, (12, 99)), strict=True):
        table = pd.DataFrame({"kind": range(kinds), "group": range(kinds), "computed": means, "known": True})
        intervals = Intervals.calibrate(table.assign(prediction=means))
        covered.append(abs(new - means.mean()) <= intervals.half_widths(np.array(["new"]), np.zeros(1))[0])
    assert np.mean(covered) > 0.85
    assert (intervals.spread is None) == (kinds < 9)


def test_new_groups_of_the_same_kind_are_within_reach_and_others_are_not():
    random = np.random.default_rng(0)
    plane = np.linalg.qr(random.normal(size=(40, 3)))[0].T

    def draw(groups):
        return (
            random.normal(size=(groups, 3)).repeat(5, axis=0) + random.normal(0, 1e-3, (5 * groups, 3))
        ) @ plane

    reach = Reach.of(draw(400), np.arange(400).repeat(5))
    assert (reach.distances(draw(400)) <= 1).mean() > 0.98
    assert (reach.distances(draw(20) + 12 * plane[0]) > 1).all()
    assert (reach.distances(draw(20) + random.normal(size=40)) > 1).all()


def test_training_points_that_all_coincide_are_within_their_own_reach():
    reach = Reach.of(np.ones((10, 4)), np.arange(10))
    assert (reach.distances(np.array([[1.0] * 4, [2.0] * 4])) <= 1).tolist() == [True, False]


def test_the_correlation_within_kinds_ignores_what_the_kind_alone_gives():
    table = pd.DataFrame({"kind": list("aabb"), "computed": [0, 1, 10, 11.0], "prediction": [1, 0, 11, 10.0]})
    r = np.corrcoef(table["computed"], table["prediction"])[0, 1]
    assert scores(table) == pytest.approx({"count": 4, "mae": 1, "rmse": 1, "r": r, "r_within": -1})
