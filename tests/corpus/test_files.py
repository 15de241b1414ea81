import gzip
import lzma
import subprocess
import sys
from compression import zstd
from pathlib import Path

import pytest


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
