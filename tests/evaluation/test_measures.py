import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.metrics import average_precision_score, ndcg_score, precision_recall_curve

from grmd_gui import InputError, average_precision
from grmd_gui.evaluation.ndcg import ndcg
from grmd_gui.evaluation.order import ranked
from grmd_gui.evaluation.precision import RECALLS, Precisions
from grmd_gui.evaluation.significance import holm, paired_p_value

SCORES, RELEVANT = np.array([[6.0, 5, 4, 3, 2, 1]]), np.array([[1, 0, 1, 0, 0, 1]], dtype=bool)


def test_the_worked_example():
    assert average_precision(SCORES, RELEVANT) == pytest.approx([13 / 18])
    assert average_precision(SCORES, RELEVANT, top=3) == pytest.approx([5 / 6])
    expected = np.select([RECALLS <= 1 / 3, RECALLS <= 2 / 3], [1, 2 / 3], 1 / 2)
    assert Precisions(SCORES, RELEVANT).summed_curve() == pytest.approx(expected)


@st.composite
def rankings(draw):
    shape, width = (
        (draw(st.integers(1, 5)), draw(st.integers(1, 30))),
        draw(st.sampled_from([32, 64])),
    )
    anything = st.floats(-1e6, 1e6, width=width).filter(lambda value: abs(value) > 1e-20)
    values = st.sampled_from([-1.0, -0.0, 0.0, 0.5, 3.0, 2.0**100]) | anything
    return draw(arrays(f"float{width}", shape, elements=values)), draw(arrays(bool, shape))


@given(rankings())
def test_ap_and_curves_agree_with_scikit_learn_ties_and_all(case):
    scores, relevant = case
    expected, curve = [], np.zeros(101)
    for row, wanted in zip(scores, relevant, strict=True):
        expected.append(average_precision_score(wanted, row) if wanted.any() else 0)
        if wanted.any():
            precision, recall = (part[:-1] for part in precision_recall_curve(wanted, row)[:2])
            curve += [precision[recall >= level - 1e-12].max() for level in RECALLS]
    assert average_precision(scores, relevant) == pytest.approx(expected)
    assert Precisions(scores, relevant).summed_curve() == pytest.approx(curve)


@given(rankings(), st.integers(1, 40))
def test_lists_are_in_order(case, top):
    scores = case[0]
    found = np.take_along_axis(scores, ranked(scores, top), axis=1)
    np.testing.assert_array_equal(found, -np.sort(-scores)[:, :top])


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_scores_one_bit_apart_are_not_tied(kind):
    low = kind(1234.5)
    assert average_precision(np.array([[low, np.nextafter(low, kind(np.inf))]]), [[0, 1]]) == [1]


def test_a_gallery_sorted_by_class_gains_nothing_from_ties():
    relevant = np.arange(1000)[None] < 100
    assert average_precision(np.zeros((1, 1000)), relevant) == pytest.approx([0.1])
    assert average_precision(np.zeros((1, 1000)), relevant, top=100) < 0.3


def test_bad_scores_are_refused_and_infinite_ones_ranked():
    with pytest.raises(InputError, match="NaN"):
        average_precision([[1, np.nan]], [[1, 0]])
    with pytest.raises(InputError, match=r"\(1, 2\).*\(1, 3\)"):
        average_precision([[1, 2]], [[1, 0, 0]])
    assert average_precision([[-np.inf, 1e-30, 0, np.inf]], [[0, 1, 0, 0]]) == [0.5]


def test_ndcg_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores, grades = rng.normal(size=40), rng.integers(3, size=40)
    assert ndcg(scores, grades, 10) == pytest.approx(ndcg_score([2**grades - 1], [scores], k=10))


def test_significance():
    first, second = np.random.default_rng(0).random((2, 30))
    assert paired_p_value(first, second) == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert paired_p_value(first, first) == 1
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
