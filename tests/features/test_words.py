import io
import json
import unicodedata
import zipfile

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from grmd_gui import load_dataset
from grmd_gui.common.archive import read_archive, rebuild, write_archive
from grmd_gui.common.arrays import dense
from grmd_gui.features.words import Lda, Tfidf, frequent_words

# A caption with a gap, and words for the gap.
LANGUAGES = {
    "Hindi": ("यह {} है", "बिल्ली पानी नीला नीली किला"),
    "Bengali": ("এটি {} ছবি", "বিড়াল পাখি নীল নদী"),
    "Tamil": ("இது {} படம்", "பூனை நாய் பானை பூ"),
    "Thai": ("นี่คือ{}ในสวน", "แมว หมา งู ข้าว ข่าว"),
    "Lao": ("ນີ້ແມ່ນ{}ໃນສວນ", "ແມວ ໝາ ປາ ປ່າ"),
    "Khmer": ("នេះជា{}ធំ", "ឆ្មា ឆ្កែ ត្រី ដំរី"),
    "Myanmar": ("ဒါက{}ပါ", "ကြောင် ခွေး ငါး ဆင်"),
    "Korean": ("{}가 있다", "개 새 고양이 소"),
    "Japanese": ("これは{}です", "パン バン ハン 猫"),
    "Chinese": ("这是{}的照片", "牛奶 奶牛 猫 狗"),
    "Vietnamese": ("đây là một {}", "ma má mà mả mã mạ"),
    "Russian": ("вот {} дом", "мой мои твой твои"),
    "Ukrainian": ("це {} тут", "їм ім"),
    "Arabic": ("هذا {} كبير", "كَلْب قِطّ بَيْت"),
    "Hebrew": ("זה {} גדול", "כֶּלֶב חָתוּל בַּיִת"),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_word_finds_its_own_caption(language):
    frame, words = LANGUAGES[language][0], LANGUAGES[language][1].split()
    captions = [frame.format(word) for word in words]
    encoder = Tfidf.fit(captions)
    scores = dense(encoder.encode(words) @ encoder.encode(captions).T)
    rivals = scores - np.diag(scores.diagonal())
    assert (scores.diagonal() > rivals.max(axis=1) + 0.02).all()


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("un café", "CAFE"),
        ("ёлка", "елка"),
        ("за́мок", "замок"),
        ("σκύλος", "ΣΚΥΛΟΣ"),
        ("كَلْب", "كلب"),
        ("כֶּלֶב", "כלב"),
        ("パン", "ﾊﾟﾝ"),
        ("고양이", unicodedata.normalize("NFD", "고양이")),
        ("một con chó", "cho"),
    ],
)
def test_other_spellings_of_a_word_are_that_word(written, typed):
    encoder = Tfidf.fit([written, "other words"])
    assert encoder.knows(typed)


def test_accents_make_no_new_word_in_english():
    assert Tfidf.fit(["a café", "the cafe", "naïve"]).words == ("cafe", "naive", "the")


def test_english_features_are_scikit_learns():
    texts = load_dataset("sample").texts
    peer = TfidfVectorizer(strip_accents="unicode", sublinear_tf=True)
    expected = peer.fit_transform(texts)
    encoder = Tfidf.fit(texts)
    shared = [word for word in peer.get_feature_names_out() if word.isascii()]
    assert [word for word in encoder.words if word.isascii()] == shared
    rows = [row for row, text in enumerate(texts) if text.isascii()]
    found = dense(encoder.encode(texts))[rows, : len(shared)]
    np.testing.assert_allclose(found, dense(expected)[rows, : len(shared)], atol=1e-6)


def test_topics_and_frequent_words_keep_vowel_signs():
    captions = ["नीला पानी", "नीला किला"]
    assert set(Lda.fit(captions).words) == {"नीला", "पानी", "किला"}
    words, has = frequent_words(captions, np.arange(2), 1)
    assert (words, has.tolist()) == (("नीला",), [[True], [True]])


def test_a_stored_encoder_keeps_its_tokeniser():
    captions = ["một má", "một mà", "パン", "バン"]
    write_archive(file := io.BytesIO(), {"encoder": Tfidf.fit(captions)})
    features = dense(read_archive(file)["encoder"].encode(captions))
    assert len(np.unique(features, axis=0)) == 4

    with zipfile.ZipFile(file) as archive:
        stored = json.loads(archive.read("model.json"))["encoder"]
        first_format = {"kind": "Tfidf", "words": ["ma", "ハ"], "idf": stored["idf"]}
        encoder = rebuild(first_format, archive)
    assert dense(encoder.encode(captions)).round(4).tolist() == [[1, 0], [1, 0], [0, 1], [0, 1]]
