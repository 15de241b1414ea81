"""Encoders that are an object, a column, or a model of sentence-transformers."""

import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import tdtlab
from tdtlab.models.encoders import SentenceTransformer, encoder_named

from helpers import demo_records

NEWS = demo_records()


class Letters:
    def __init__(self, letters="etaoinshrdlu"):
        self.letters = letters

    def encode(self, texts):
        return [[text.lower().count(letter) for letter in self.letters] for text in texts]

    def __deepcopy__(self, memo):
        raise AssertionError("a model must not be copied")


def novelty(news, encoder, **options):
    return [row["novelty"] for row in tdtlab.detect(news, set={"encoder": encoder}, **options)]


def test_an_object_and_a_column_of_its_vectors_agree():
    vectors = Letters().encode(story.full_text for story in tdtlab.load_corpus(NEWS).stories)
    news = [story | {"vec": vector} for story, vector in zip(NEWS, vectors, strict=True)]
    pandas.DataFrame(news).to_csv("news.csv", index=False)
    expected = novelty(NEWS, Letters())
    assert expected != novelty(NEWS, None)
    assert novelty(news, "column:vec") == novelty("news.csv", {"name": "column", "column": "vec"}) == expected
    assert novelty(news[:30], "column:vec", state="s") + novelty(news[30:], "column:vec", state="s") == expected


def test_two_objects_of_one_class_are_never_taken_for_each_other():
    systems = {name: tdtlab.trackers.Contrast(encoder=Letters(name)) for name in ("aeiou", "bcdfg")}
    results = tdtlab.run({"task": "tracking", "corpus": "demo", "systems": systems}, out="out")
    assert not np.array_equal(*(entry.outcome.scores for entry in results.entries))


@pytest.mark.parametrize(
    ("cell", "message"), [([1], "equally many numbers"), (None, "equally many"), ("1 x", "a row of numbers")]
)
def test_a_bad_vector_is_named(cell, message):
    with pytest.raises(tdtlab.InputError, match=message):
        novelty([{"text": "a", "vec": [1, 2]}, {"text": "b", "vec": cell}], "column:vec")


def test_a_model_keeps_its_own_pooling_and_length_and_its_revision_is_recorded():
    library = pytest.importorskip("sentence_transformers")
    import transformers

    vocabulary = {
        word: number
        for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "ferry", "strike"])
    }
    transformers.BertTokenizer(vocabulary).save_pretrained("bert")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    transformers.BertModel(transformers.BertConfig(vocab_size=8, **sizes)).save_pretrained("bert")
    model = library.SentenceTransformer("bert")
    model.max_seq_length = 4
    model.save("model")
    encoder, texts = encoder_named(str(Path("model").absolute())), ["the ferry strike", "the ferry the", "strike"]
    assert isinstance(encoder, SentenceTransformer)
    vectors = encoder.embed(texts)
    assert vectors == pytest.approx(model.encode(texts, normalize_embeddings=True), abs=1e-5)
    assert (vectors[0] == vectors[1]).all()
    results = tdtlab.run(
        {"task": "tracking", "corpus": "demo", "systems": {"A": {"method": "contrast", "encoder": "model"}}}
    )
    assert results.provenance["versions"][encoder.model].startswith("digest")


def test_without_sentence_transformers_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    systems = {"A": {"method": "contrast", "encoder": {"name": "sentence-transformers", "model": "absent"}}}
    with pytest.raises(tdtlab.InputError, match=r"pip install .*sentence-transformers"):
        tdtlab.run({"task": "tracking", "corpus": "demo", "systems": systems})


def test_a_models_folder_may_be_given_from_the_home_folder(monkeypatch):
    folder = Path("home", "model").absolute()
    folder.mkdir(parents=True)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder.parent))
    assert tdtlab.trackers.Contrast(encoder="~/model").encoder == str(folder)
