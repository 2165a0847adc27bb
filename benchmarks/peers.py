"""Against the libraries that do the same jobs. Needs the `peers` extra."""

import warnings
from functools import partial

import numpy as np
import pytrec_eval
import ranx
from cca_zoo import linear, nonparametric
from joblib.externals.loky import ProcessPoolExecutor
from sklearn import cross_decomposition
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import StandardScaler

from benchmarks.generated import WIKIPEDIA, generate
from benchmarks.timing import duration, faster, median, row, timed
from grmd_gui import Settings, average_precision
from grmd_gui.methods.core.problem import FeatureRows, Problem

PATIENCE = 20  # seconds


def run(folder):
    warnings.simplefilter("ignore")
    subspaces()
    mean_average_precision()


def mean_average_precision(size=4409):
    """The peers are timed on their own structures, already built."""
    rng = np.random.default_rng(0)
    classes = rng.integers(100, size=size)
    relevant = classes[:, None] == classes
    scores = (rng.normal(size=relevant.shape) + relevant).astype(np.float32)
    ids = [str(item) for item in range(size)]
    lists = {
        query: dict(zip(ids, found.tolist(), strict=True))
        for query, found in zip(ids, scores, strict=True)
    }
    truth = {
        query: {ids[i]: 1 for i in np.flatnonzero(found)}
        for query, found in zip(ids, relevant, strict=True)
    }
    ours, expected = (
        median(lambda: average_precision(scores, relevant)),
        average_precision(scores, relevant).mean(),
    )

    seconds, found = timed(partial(pytrec_eval.RelevanceEvaluator(truth, {"map"}).evaluate, lists))
    assert abs(np.mean([query["map"] for query in found.values()]) - expected) < 1e-6
    faster("MAP over 4,409² scores, against pytrec_eval", ours, seconds, 2)
    ranx.evaluate(ranx.Qrels({"0": truth["0"]}), ranx.Run({"0": lists["0"]}), "map")  # compiles
    seconds, (qrels, ranked) = timed(lambda: (ranx.Qrels(truth), ranx.Run(lists)))
    sorting = timed(ranked.sort)[0]
    scoring, found = timed(lambda: ranx.evaluate(qrels, ranked, "map"))
    assert abs(found - expected) < 1e-6
    faster("The same, against ranx's sorting and scoring", ours, sorting + scoring, 2)


def patiently(work):
    """The time and result of `work` in a child process; for a slow peer, PATIENCE and None."""

    def best():
        first = timed(work)
        return (
            first if first[0] > 3 else min(first, timed(work), timed(work), key=lambda run: run[0])
        )

    child = ProcessPoolExecutor(1)
    try:
        return child.submit(best).result(PATIENCE + 5)  # allowing for its start
    except TimeoutError:
        return PATIENCE, None
    finally:
        child.shutdown(kill_workers=True)


def subspaces():
    """Fit, and project the test items; the standardising counts on both sides."""
    images, texts, labels = generate(WIKIPEDIA, seed=1)
    fit, test = slice(WIKIPEDIA.train), slice(WIKIPEDIA.train, None)
    relevant = labels[test] @ labels[test].T

    def quality(pair):
        scores = cosine_similarity(*pair)
        return np.mean([average_precision(side, relevant) for side in (scores, scores.T)])

    def ours(name):
        space = Settings.of(name).i2t.fit(
            Problem(FeatureRows(images[fit]), FeatureRows(texts[fit]), labels[fit]), "i2t"
        )
        return space.embed("image", images[test]), space.embed("text", texts[test])

    def theirs(make):
        scalers = [StandardScaler().fit(side[fit]) for side in (images, texts)]
        train, held = (
            [s.transform(v[rows]) for s, v in zip(scalers, (images, texts), strict=True)]
            for rows in (fit, test)
        )
        model = make(train)
        if type(model).__module__.startswith("sklearn"):
            return model.fit(*train).transform(*held)
        return model.fit(train).transform(held)

    def widths(views):
        return [1 / np.median(pairwise_distances(view[:300]) ** 2) for view in views]

    contests = {
        "cca": {
            "cca-zoo RidgeCCA": lambda _: linear.RidgeCCA(10, shrinkage=0.5),
            "scikit-learn CCA": lambda _: cross_decomposition.CCA(10),
        },
        "kcca": {
            "cca-zoo KCCA": lambda views: nonparametric.KCCA(
                10, kernel="rbf", gamma=widths(views), shrinkage=0.9
            )
        },
        "pls": {
            "cca-zoo PLS": lambda _: linear.PLS(10),
            "scikit-learn PLSSVD": lambda _: cross_decomposition.PLSSVD(10, scale=False),
        },
    }
    for name, peers in contests.items():
        seconds, found = median(partial(ours, name), 3), quality(ours(name))
        results = {}
        for peer, make in peers.items():
            results[peer], pair = patiently(partial(theirs, make))
            verdict = (
                f"MAP {quality(pair):.3f}"
                if pair
                else "stopped unfinished, so the ratio is a lower bound"
            )
            row(peer, f"{duration(results[peer])}, {verdict}")
        faster(
            f"Our {name.upper()} (MAP {found:.3f}), against the faster",
            seconds,
            min(results.values()),
            2,
        )
