"""Makes an archive of what a release stores and documents: `python make.py CHECKOUT SCRATCH ARCHIVE.tar.xz`.

Run it with that release installed. Run folders record the path of SCRATCH. Beside each stored thing goes what the
release itself read from it or answered, for later code to match.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import tdtlab

checkout, scratch, archive = (Path(each).resolve() for each in sys.argv[1:])
sys.path.append(str(checkout / "tests"))
scratch.mkdir(parents=True)
os.chdir(scratch)
shutil.copy(checkout / "experiments" / "demo" / "invented-news.jsonl", "news.jsonl")
NEWS = [json.loads(line) for line in Path("news.jsonl").read_text("utf-8").splitlines()]


def save(name, value):
    Path(name).write_text(json.dumps(value, indent=1), "utf-8")


def manual():
    shutil.copytree(checkout / "docs", "manual", ignore=shutil.ignore_patterns("images"))
    shutil.copy(checkout / "README.md", "manual")


def run_folders():
    from invented_ldc import invent, write_release

    write_release("ldc", invent("1998-03-02", 8, ["20001", "20002", "20003", "20004"]))
    splits = {"dev": {"topics": ["measles", "varn-flood", "bank-hack"]}, "test": {}}
    trackers = {"A": {"method": "cosine", "threshold": "tune"}, "B": "inquery-static", "C": "contrast"}
    detectors = {"A": {"method": "single-link", "theta": "tune"}, "B": "nearest-event"}
    tuned = {"corpus": "news.jsonl", "splits": splits, "baseline": "A"}
    experiments = {
        "tracking": tuned | {"task": "tracking", "systems": trackers, "conditions": {"nt": [1, 4]}},
        "detection": tuned | {"task": "detection", "systems": detectors},
        "first-story": tuned | {"task": "first-story", "systems": detectors},
        "ldc": {"task": "tracking", "corpus": "ldc", "systems": {"A": "limsi"}},
    }
    for name, experiment in experiments.items():
        tdtlab.run(experiment, out=f"runs/{name}", cache=False)
    tdtlab.compare("runs/detection", "runs/detection", out="runs/comparison")
    for folder in list(Path("runs").iterdir()):
        results = tdtlab.load_run(folder)
        kinds = ("results", "topics", "statistics", "tuning", "scores")
        read = {kind: results.to_frame(kind).to_csv(lineterminator="\n") for kind in kinds}
        save(f"{folder}.json", read | {"details": [vars(entry.details) for entry in results.entries]})
        for drawn in [folder / "report.html", *folder.glob("det.*")]:  # they hold other libraries' code and fonts
            drawn.unlink()


def with_later_answers(name, command, earlier, **options):
    shutil.copy(f"states/{name}.state", "copy.state")
    save(f"states/{name}.json", {"earlier": earlier, "later": list(command(NEWS[40:], state="copy.state", **options))})
    Path("copy.state").unlink()


def states():
    background = [f"Council report {number} on roads, schools and the harbour" for number in range(20)]
    options = {"state": "states/detect.state", "background": background, "set": {"window_days": 6}}
    rows = [row for day in (NEWS[:20], NEWS[20:40]) for row in tdtlab.detect(day, **options)]
    with_later_answers("detect", tdtlab.detect, rows)

    for name, more in (
        ("track-ids", []),
        ("track", [{"topic": "moor", "keywords": "Aldmoor wildfire"}, {"topic": "bank", "text": "Hackers rob a bank"}]),
    ):
        ids = {"ferry": ["invented-01", "invented-07"], "bank": ["invented-10"], "vote": ["invented-08"]}
        seeds = [{"topic": topic, "id": id} for topic, own in ids.items() for id in own] + more
        options = {"state": f"states/{name}.state", "all": True, "explain": True}
        rows = list(tdtlab.track(NEWS[:20], seeds, **options))
        tdtlab.feedback(options["state"], "ferry", confirm="invented-13", reject="invented-17")
        rows += tdtlab.track(NEWS[20:40], seeds, retire="vote", retire_seeds="invented-07", **options)
        with_later_answers(name, tdtlab.track, rows, all=True)

    misdated = {"id": "misdated", "time": "2999-01-01", "text": "A restored reading room welcomed students."}
    for day in ([*NEWS[:20], misdated], NEWS[20:40]):
        tdtlab.detect(day, state="states/misdated.state", set={"window_days": 3})

    piped = [sys.executable, "-m", "tdtlab", "detect", "-", "--state", "states/killed.state"]
    with subprocess.Popen(piped, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        rows = []
        for story in NEWS[:40]:
            print(json.dumps(story), file=process.stdin, flush=True)
            rows.append(json.loads(process.stdout.readline()))
        process.kill()
    save("states/killed.json", {"earlier": rows, "later": list(tdtlab.detect(NEWS))[40:]})


def anonymous(member):
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


manual()
run_folders()
states()
with tarfile.open(archive, "w:xz") as packed:
    for path in sorted(Path().iterdir()):
        packed.add(path, filter=anonymous)
