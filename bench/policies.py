"""How quickly policies are compared, and how the adaptive one does against its aims."""

from functools import partial
from pathlib import Path

from inputs import ROOM
from timing import PANORAMAS, lightmill, process, row, run, sizes, versus, versus_calls

from lightmill import Policy, battery, compare_policies

# Half size. The policies' defaults were chosen on `train` alone.
LONG = (
    "cameras.front.size=96x128",
    "cameras.back.size=96x128",
    "map.size=128x64",
    "splits={val: 0, test: 0.5}",
)


def log(out: Path, sources: Path, steps: int) -> Path:
    settings = [f"--set={key}" for key in (*LONG, f"steps={steps}")]
    words = [sources, "--samples-per-source", steps, "--out", out, *settings]
    run(lightmill("gen", "sequence", *words), [out])
    return out


def speed(work: Path) -> None:
    for steps in sizes(120, 1200, quick=8):
        corpus, size = log(work / "log", ROOM, steps), f"{steps // 2} s of log"
        versus("`policy`", size, process(lightmill("policy", corpus)))
        versus_calls("`compare_policies()`", size, partial(compare_policies, corpus))

    def session() -> None:
        policy = Policy("motion")
        for step in range(1000):
            policy.decide(step / 100)

    versus_calls("`Policy()`", "1000 decisions", session)
    versus_calls("`battery()`", "", partial(battery, 60, 600))


def quality(work: Path) -> None:
    """On five minutes of each scene."""
    report = compare_policies(log(work / "log", PANORAMAS, 600), split="test")
    always, _, adaptive, _ = report["policies"]
    share, loss = adaptive["camera_share"], always["psnr_seen"] - adaptive["psnr_seen"]
    row("Adaptive policy, camera time", f"{share:.1%}", "30%", share / 0.3, most=1)
    row("Adaptive policy, loss to always on where seen", f"{loss:.2f} dB", "1 dB", loss, most=1)
    ours, timer = adaptive["psnr_seen"], adaptive["equal_timer"]["psnr_seen"]
    against = f"{timer:.2f} dB, a timer of equal energy"
    row("Adaptive policy, where seen", f"{ours:.2f} dB", against, 10 ** ((ours - timer) / 10), 1)
