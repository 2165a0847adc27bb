"""Text encoders that learn their vocabulary from the training captions."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from grmd_gui.common.archive import storable
from grmd_gui.common.arrays import Array, Matrix, unit_rows
from grmd_gui.common.errors import InputError
from grmd_gui.common.learners import learning
from grmd_gui.common.progress import announce
from grmd_gui.features.encoder import Encoder
from grmd_gui.features.tokens import bare, find_homographs, terms

MAX_WORDS = 4000
TOPICS = 100


def _counter(homographs: Collection[str], **options: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    tokenizer = partial(terms, homographs=frozenset(homographs))
    return CountVectorizer(tokenizer=tokenizer, token_pattern=None, lowercase=False, **options)


def _first_counter(**options: Any) -> Any:
    """The tokeniser of format-1 models, whose vocabularies fit no other."""
    from sklearn.feature_extraction.text import CountVectorizer

    unspaced = "\u3040-\u30ff\u3400-\u9fff"
    pattern = rf"[{unspaced}]|[^\W_{unspaced}]{{2,}}"
    return CountVectorizer(strip_accents="unicode", token_pattern=pattern, **options)


def _learn_words(
    texts: Sequence[str], **options: Any
) -> tuple[tuple[str, ...], tuple[str, ...], Matrix]:
    """The vocabulary, the homographs in it, and the texts' counts."""
    homographs = find_homographs(texts)
    counter = _counter(homographs, max_features=MAX_WORDS, **options)
    try:
        counts = counter.fit_transform(texts)
    except ValueError as error:
        raise InputError("The training captions hold no words to learn from.") from error
    words = tuple(counter.get_feature_names_out())
    return words, tuple(sorted(homographs.intersection(map(bare, words)))), counts


@dataclass(frozen=True, eq=False)
class _Words(Encoder):
    words: tuple[str, ...]
    _: KW_ONLY
    tokeniser: int = 1  # 1 in format-1 models; 2 is `tokens.terms`
    homographs: tuple[str, ...] = ()

    batch_size = 2048
    worth_caching = False

    @cached_property
    def _vectorizer(self) -> Any:
        if self.tokeniser == 1:
            return _first_counter(vocabulary=self.words, dtype=np.float32)
        return _counter(self.homographs, vocabulary=self.words, dtype=np.float32)

    def knows(self, text: str) -> bool:
        return bool(self._vectorizer.transform([text]).nnz)


@storable
@dataclass(frozen=True, eq=False)
class Tfidf(_Words):
    """Sublinear TF-IDF, sparse."""

    idf: Array

    @property
    def name(self) -> str:
        return "tfidf"

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Tfidf":
        from sklearn.feature_extraction.text import TfidfTransformer

        words, homographs, counts = _learn_words(texts)
        with learning():
            idf = TfidfTransformer().fit(counts).idf_.astype(np.float32)
        return cls(words, idf, tokeniser=2, homographs=homographs)

    def encode(self, items: Sequence[str]) -> Matrix:
        from scipy.sparse import csr_array

        counts = csr_array(self._vectorizer.transform(items))
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return unit_rows(counts)


@storable
@dataclass(frozen=True, eq=False)
class Lda(_Words):
    """Topic proportions by latent Dirichlet allocation, as in the GRMD paper."""

    topics: Array  # (topics, words): exp E[log β]

    @property
    def name(self) -> str:
        return "lda"

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Lda":
        from sklearn.decomposition import LatentDirichletAllocation

        words, homographs, counts = _learn_words(texts, stop_words="english")
        announce("Learning topics")
        with learning():
            model = LatentDirichletAllocation(TOPICS, random_state=0).fit(counts)
        return cls(words, model.exp_dirichlet_component_, tokeniser=2, homographs=homographs)

    def encode(self, items: Sequence[str]) -> Array:
        from sklearn.decomposition import LatentDirichletAllocation

        model = LatentDirichletAllocation(len(self.topics))
        model.components_ = model.exp_dirichlet_component_ = self.topics
        model.doc_topic_prior_ = 1 / len(self.topics)
        counts = self._vectorizer.transform(items).astype(self.topics.dtype)
        with learning():
            return model.transform(counts).astype(np.float32)


def frequent_words(texts: Sequence[str], fit: Array, count: int) -> tuple[tuple[str, ...], Array]:
    """The words that most of the texts in the rows `fit` use, and which texts have each."""
    fitted = [texts[row] for row in fit]
    counter = _counter(
        find_homographs(fitted), max_features=count, stop_words="english", binary=True
    )
    try:
        counter.fit(fitted)
    except ValueError:
        return (), np.zeros((len(texts), 0), dtype=bool)
    return tuple(counter.get_feature_names_out()), counter.transform(texts).toarray() > 0
