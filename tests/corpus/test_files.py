import gzip
import lzma
import subprocess
import sys
import zipfile
from compression import zstd
from pathlib import Path

import pytest

import tdtlab


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
@pytest.mark.parametrize(
    ("name", "piece", "message"),
    [
        ("a.jsonl", b'{"text": "aaaaaaaaaa', "limit of 32 MiB"),
        ("b.csv.gz", b"text\n" * 4, "times its size"),
        ("c.jsonl.xz", b'{"text": "a"}\n', "times its size"),
        ("d.jsonl.zst", b'{"text": "a"}\n', "times its size"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(name, piece, message):
    pack = {".gz": gzip.compress, ".xz": lzma.compress, ".zst": zstd.compress}.get(Path(name).suffix)
    Path(name).write_bytes(pack(piece * (1 << 21)) * 200 if pack else piece * (1 << 21))
    program = f"""
import resource, tdtlab
tdtlab.load_corpus
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, [used + (400 << 20)] * 2)
tdtlab.load_corpus({name!r})
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert "InputError" in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize(("field", "value", "words"), [("flag_bits", 1, "password"), ("compress_type", 9, "method")])
def test_a_zip_file_that_python_cannot_open_is_named(field, value, words):
    with zipfile.ZipFile("news.csv.zip", "w") as archive:
        archive.writestr("news.csv", "text\nFerry aground\n")
        setattr(archive.getinfo("news.csv"), field, value)
    with pytest.raises(tdtlab.InputError, match=f"news.csv.zip: .*{words}.*Unpack it"):
        tdtlab.load_corpus("news.csv.zip")
