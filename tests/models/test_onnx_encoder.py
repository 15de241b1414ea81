import os
from pathlib import Path

import pytest

import tdtlab
from tdtlab.registry import DETECTORS

from helpers import DEMO_NEWS, write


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


@pytest.mark.parametrize("method", ["evidence", "contrast", "storylines", "nearest-event"])
def test_with_the_encoder_they_pass_the_checks(encoder, method):
    tdtlab.check(method, tolerance=0, encoder=True, **({"window_stories": 9} if method in DETECTORS else {}))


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
    """As by a new process."""
    from tdtlab.models.onnx_encoder import DEFAULT_ENCODER, load_model

    return load_model.__wrapped__(DEFAULT_ENCODER).embed(TEXTS).tobytes()


@pytest.mark.parametrize("damage", ["checksum", "empty", "cut", "vector", "swapped"])
def test_a_damaged_cache_of_embeddings_rebuilds_itself(encoder, new_home, monkeypatch, damage):
    right = embedded_afresh()
    path, other, *_ = filter(Path.is_file, (new_home / "cache" / "embeddings").rglob("*"))
    whole = path.read_bytes()
    path.write_bytes(
        {
            "checksum": bytes(4) + whole[4:],
            "empty": b"",
            "cut": whole[:1000],
            "vector": whole[:-64] + bytes(64),
            "swapped": other.read_bytes(),
        }[damage]
    )
    assert embedded_afresh() == right
    monkeypatch.setattr(encoder, "_embed_one", None)
    assert encoder.embed(TEXTS).tobytes() == right


def test_the_encoder_runs_with_no_writable_home(encoder, new_home, capsys, monkeypatch):
    write(new_home, "a file, so that no folder can be made here")
    assert encoder.embed(TEXTS).shape == (12, 384)
    assert capsys.readouterr().err.count("embeddings are not kept") == 1
    monkeypatch.setattr(encoder, "_embed_one", None)
    assert encoder.embed(TEXTS).shape == (12, 384)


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
