"""`contrast` and `nearest-event` against dense NumPy versions of their formulas, and on streams unlike our dev sets."""

import gc
import os
import random
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import tdtlab
from tdtlab.detectors.nearest_event.detector import NearestEvent
from tdtlab.detectors.nearest_neighbour import NearestNeighbour
from tdtlab.plugins import calls
from tdtlab.text.analyser import Analyser
from tdtlab.text.reader import StreamReader
from tdtlab.trackers.contrast import Contrast
from tdtlab.trackers.limsi.tracker import Limsi
from tdtlab.trackers.normalised_lr import NormalisedLikelihoodRatio
from tdtlab.trackers.rocchio import Rocchio

import reference
from helpers import DEMO_NEWS, START, corpus, random_texts, read, tracked, write


def with_names(seed, count):
    return [
        " ".join(word.title() if word[-1] in "13" else word for word in text.split())
        for text in random_texts(seed, count)
    ]


def plain_vectors(texts, name_weight):
    seen = reference.see([text.lower() for text in texts], incremental=True)
    vectors, names = np.zeros((2, len(texts), len(seen[0].order)))
    for row, story in enumerate(seen):
        for word, count in story.counts.items():
            name, column = word not in texts[row].split(), story.order[word]
            repeats = (story.cf[word] + 1) / (story.df[word] + 1)
            vectors[row, column] = (
                (1 + np.log(count)) * story.idf(word) ** 1.2 * repeats**0.4 * (1 + name_weight * name)
            )
            names[row, column] = name
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    decay = np.tril(0.5 ** (np.subtract.outer(*[np.arange(len(texts))] * 2) / 300), -1)
    return vectors, names, (decay * (vectors @ vectors.T)).sum(axis=1) / (decay.sum(axis=1) + 5)


def stream_for(method, texts):
    return StreamReader(Analyser(stopping=False, stemming=False), "incremental", None, method.context()).read(
        corpus(texts)
    )


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_contrast_follows_its_formula(seed):
    texts, seeds, start = with_names(seed, 50), [4, 8], 9
    x, _, ordinary = plain_vectors(texts, 0.5)
    labels = np.isin(np.arange(start), seeds) * 1.0
    profile = x[:start].T @ np.linalg.solve(x[:start] @ x[:start].T + np.eye(start), labels)
    profile /= np.linalg.norm(profile)
    centroid, mass, evidence, expected = np.zeros(x.shape[1]), 0, np.zeros(len(x)), []
    for row in range(start, len(x)):
        cosines = x[:row] @ x[row]
        nearest = np.lexsort((-np.arange(row), -cosines))[:6]
        vouched = cosines[nearest] @ evidence[nearest] / (cosines[nearest].sum() + 0.15)
        base = profile @ x[row] - 2.5 * ordinary[row]
        total = base + 1.5 * (centroid @ x[row] - 2 * mass * ordinary[row]) / (mass + 2) + vouched
        expected.append(total + 2.5 * np.clip(total, 0, 0.1) / (1 + (row - seeds[-1]) / 5))
        evidence[row], weight = min(0.4, (profile @ x[row] + vouched) / 2), np.clip((base - 0.05) / 0.2, 0, 1)
        centroid, mass = centroid + weight * x[row], mass + weight
    tracker = Contrast()
    assert tracked(tracker, stream_for(tracker, texts), seeds, start).scores == pytest.approx(expected, abs=2e-4)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from([6, 1000]), st.sampled_from([0.15, 0.5]))
def test_nearest_event_follows_its_formula(seed, window, theta):
    texts = with_names(seed, 60)
    x, names, ordinary = plain_vectors(texts, 1.0)
    clusters, novelty = [], []
    for row, vector in enumerate(x):
        length, named = ((1 + np.count_nonzero(vector)) / 20) ** 0.2, vector**2 * names[row]
        best, best_score, nearest = None, -0.38 * named.sum() / length, 0
        for cluster in sorted(set(clusters[max(0, row - window) :])):
            members = [earlier for earlier in range(max(0, row - window), row) if clusters[earlier] == cluster]
            total = x[members].sum(axis=0)
            if total @ vector > 0:
                cosine = (total @ vector - 0.8 * len(members) * ordinary[row]) / np.linalg.norm(total)
                score = cosine * (1 + 1.4 / (1 + (row - members[-1]) / 5))
                score += 0.032 * np.log(len(members)) * np.clip(cosine / 0.1, 0, 1)
                score, nearest = score - 0.38 * named[total == 0].sum() / length, max(nearest, cosine)
                best, best_score = (cluster, score) if score > best_score else (best, best_score)
        clusters.append(best if best_score > theta * length else max(clusters, default=-1) + 1)
        novelty.append(theta * length - best_score - 2 * nearest)
    detector = NearestEvent(window_stories=window, theta=theta)
    stream = stream_for(detector, texts)
    detector.prepare(None)
    found = [
        np.concatenate(each)
        for each in zip(*(calls.run_detector(detector, stream[at : at + 7]) for at in range(0, 60, 7)), strict=True)
    ]
    assert (found[0].tolist(), found[1]) == (clusters, pytest.approx(novelty, abs=1e-4))


def test_the_later_baselines_follow_their_formulas():
    texts = random_texts(5, 40)
    (stream, _), seen = read(texts), reference.see(texts, incremental=True)
    vectors = [story.vector() for story in seen]
    negatives = sorted(vectors[:8], key=lambda vector: -reference.dot(vector, vectors[8]))[:2]
    words = {*vectors[8], *negatives[0], *negatives[1]}
    profile = reference.unit(
        {word: vectors[8].get(word, 0) - sum(each.get(word, 0) for each in negatives) / 4 for word in words}
    )
    assert tracked(Rocchio(negatives=2), stream, [8], 9).scores == pytest.approx(
        [reference.dot(profile, each) for each in vectors[9:]]
    )

    off_topic = [reference.limsi_score(seen[8].counts, story, 0.15) for story in seen[:8]]
    standardised = (tracked(Limsi(topic_weight=0.15), stream, [8], 9).scores - np.mean(off_topic)) / np.sqrt(
        (8 * np.var(off_topic) + 0.05) / 13
    )
    assert tracked(NormalisedLikelihoodRatio(), stream, [8], 9).scores == pytest.approx(standardised)

    detector = NearestNeighbour()
    detector.prepare(None)
    nearest = [
        max((reference.dot(vector, each) for each in vectors[:row]), default=0) for row, vector in enumerate(vectors)
    ]
    assert detector.detect(stream).novelty == pytest.approx(1 - np.array(nearest))


def invented_stream(events):
    """`events` gives each event's days. All stories share the words of one kind of event, and differ by names."""
    draw, stories = random.Random(0), []
    kind = [f"kind{word}" for word in range(40)]
    for event, days in enumerate(events):
        for day in days:
            names = draw.sample([f"Name{event}x{name}" for name in range(4)], 3)
            words = draw.sample(kind, 10) + [f"other{draw.randrange(3000)}" for _ in range(6)] + names
            stories.append({"time": START + timedelta(days=day), "text": " ".join(words), "topics": f"e{event}"})
    return tdtlab.load_corpus(stories)


STREAMS = {
    "thousands of tiny events of one kind": [
        [event / 20 + step / 3 for step in range(2 + 5 * (event % 100 == 0))] for event in range(3000)
    ],
    "topics that run for months": [[event / 30 + 3 * step for step in range(60)] for event in range(30)],
    "topics that flare up after a silence": [
        [event + burst + step / 2 for burst in (0, 200) for step in range(6)] for event in range(200)
    ],
}


@pytest.mark.parametrize("name", STREAMS)
def test_defaults_hold_on_unlike_streams(name):
    base = {"corpus": invented_stream(STREAMS[name])}
    tracking = tdtlab.run(base | {"task": "tracking", "conditions": {"nt": 1}, "systems": {"A": "contrast"}})
    assert tracking.value("A", "cost") < 0.1
    assert tdtlab.run(base | {"task": "detection", "systems": {"A": "nearest-event"}}).value("A", "bcubed-f1") > 0.9


@pytest.fixture
def encoder(isolated, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    pytest.importorskip("onnxruntime")
    from tdtlab.models.onnx_encoder import DEFAULT_ENCODER, load_model

    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", isolated)  # the one download that the tests make
        try:
            return load_model(DEFAULT_ENCODER)
        except tdtlab.InputError:
            pytest.skip("the sentence encoder could not be downloaded")


@pytest.mark.parametrize("method", ["contrast", "nearest-event"])
def test_with_the_encoder_they_pass_the_checks(encoder, method):
    tdtlab.check(method, tolerance=0, encoder=True, **({"window_stories": 9} if method == "nearest-event" else {}))


def test_the_encoder_finds_a_paraphrase_and_caches_it(encoder, monkeypatch):
    stories = [{"id": "seed", "text": "A ship sank in the storm"}, {"id": "a", "text": "Parliament debates the budget"}]
    stories.append({"id": "b", "text": "Vessel capsizes amid hurricane"})
    plain, dense = (list(tdtlab.track(stories, {"t": ["seed"]}, all=True, set={"encoder": on})) for on in (False, True))
    assert plain[1]["score"] == 0
    assert dense[1]["score"] > dense[0]["score"] + 0.05
    monkeypatch.setattr(encoder, "_embed_one", None)
    assert list(tdtlab.track_live(stories, {"t": ["seed"]}, all=True, set={"encoder": True})) == dense


def test_a_folder_that_is_no_encoder_is_refused(encoder, tmp_path):
    with pytest.raises(tdtlab.InputError, match=r"cannot find tokenizer\.json"):
        tdtlab.detect(DEMO_NEWS, set={"encoder": tmp_path})


def test_loading_an_encoder_turns_telemetry_off(encoder, monkeypatch, tmp_path):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    with pytest.raises(tdtlab.InputError):
        tdtlab.detect(DEMO_NEWS, set={"encoder": tmp_path})
    assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"


TEXTS = [f"Story number {number}" for number in range(12)]


def embedded_afresh():
    """As by a new process, which ends."""
    from tdtlab.models.onnx_encoder import DEFAULT_ENCODER, load_model

    vectors = load_model.__wrapped__(DEFAULT_ENCODER).embed(TEXTS)
    gc.collect()  # closing the cache moves its log into the one file
    return vectors.tobytes()


@pytest.mark.parametrize("damage", ["header", "page", "cut", "vector"])
def test_a_damaged_cache_of_embeddings_rebuilds_itself(encoder, new_home, monkeypatch, damage):
    right = embedded_afresh()
    (path,) = (new_home / "cache" / "embeddings").iterdir()
    whole = path.read_bytes()
    path.write_bytes(
        {
            "header": bytes(100) + whole[100:],
            "page": whole[:4096] + bytes(4096) + whole[8192:],
            "cut": whole[:10_000],
            "vector": whole.replace(right[:64], bytes(64)),
        }[damage]
    )
    assert embedded_afresh() == right
    embedded_afresh()  # for texts that were found before the damage was
    monkeypatch.setattr(encoder, "_embed_one", None)
    assert encoder.embed(TEXTS).tobytes() == right


def test_the_encoder_runs_with_no_writable_home(encoder, new_home, capsys):
    write(new_home, "a file, so that no folder can be made here")
    assert encoder.embed(TEXTS).shape == (12, 384)
    assert capsys.readouterr().err.count("embeddings are not kept") == 1


def test_a_failed_download_gives_its_cause_and_never_another_model(encoder, monkeypatch):
    import huggingface_hub

    from tdtlab.models.onnx_encoder import DEFAULT_ENCODER, load_model

    real = huggingface_hub.hf_hub_download

    def download(_, filename, local_files_only=False):
        if filename == "onnx/model_quantized.onnx" or local_files_only:
            raise OSError("No space left on device")
        return real(DEFAULT_ENCODER, filename.replace("model.", "model_quantized."), local_files_only=True)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(tdtlab.InputError, match=r"model_quantized\.onnx.*No space left"):
        load_model("invented/encoder")
