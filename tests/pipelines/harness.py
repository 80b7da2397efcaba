"""Makes videos from arrays, runs examples on them, and reports test functions as TAP."""

import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
CHAINS = PIPELINES / "chains"
PROGRAMS = {Path(path).name: os.path.abspath(path) for path in sys.argv[1:]}
CLIP = os.environ["JITCV_CLIP"]
RATE = 30
OUTPUT = "output.raw"


def attempt(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, text=True,
                          capture_output=True, timeout=60, check=False)


def run(*command: object) -> str:
    child = attempt(*command)
    assert child.returncode == 0, child.stdout[-1000:] + child.stderr[-1000:]
    return child.stdout


def refusal(*command: object) -> str:
    """What a command says as it fails without crashing."""
    child = attempt(*command)
    assert child.returncode > 0, f"status {child.returncode}: {child.stderr}"
    return child.stderr


def noise(*shape: int, low: int = 0, high: int = 256) -> Array:
    return np.random.default_rng([*shape, low, high]).integers(low, high, shape, dtype=np.uint8)


def encode(name: str, frames: Array, encoder: str) -> str:
    """`frames` is gray (frames, rows, columns) or RGB, with rows of a multiple of four bytes."""
    layout = "rgb" if frames.ndim == 4 else "gray8" if frames.itemsize == 1 else "gray16-le"
    frames.tofile("input.raw")
    run("gst-launch-1.0", *f"filesrc location=input.raw ! rawvideoparse format={layout}"
        f" width={frames.shape[2]} height={frames.shape[1]} framerate={RATE}/1 ! {encoder}"
        " ! filesink".split(), f"location={name}")
    return name


def make_video(frames: Array, name: str = "a video.mkv") -> str:
    # Matroska holds 16-bit gray only through a codec.
    return encode(name, frames, "avenc_ffv1 ! " * (frames.itemsize > 1) + ".video_0 matroskamux")


def make_still(picture: Array, name: str = "a still.png") -> str:
    return encode(name, picture[np.newaxis], "pngenc")


def recorder(layout: str) -> list[str]:
    """A sink that writes to OUTPUT."""
    return f"video/x-raw,format={layout} ! filesink location={OUTPUT}".split()


def recorded(*frame_shape: int) -> Array:
    return np.fromfile(OUTPUT, np.uint8).reshape(-1, *frame_shape)


def decode(file: str, layout: str, *frame_shape: int) -> Array:
    run("gst-launch-1.0", "filesrc", f"location={file}", "!", "decodebin", "!", "videoconvert", "!",
        *recorder(layout))
    return recorded(*frame_shape)


def cut_clip(frames: int) -> str:
    """The start of the real clip, which is 1280x720, still as H.264."""
    run("gst-launch-1.0", "filesrc", f"location={CLIP}", *"! qtdemux ! video/x-h264 ! identity"
        f" eos-after={frames + 1} ! .video_0 mp4mux ! filesink location=clip.mp4".split())
    return "clip.mp4"


def expect(actual: Array, wanted: Array, tolerance: float = 0) -> None:
    assert actual.shape == wanted.shape, f"shape {actual.shape}, not {wanted.shape}"
    errors = np.abs(actual.astype(np.float64) - wanted)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    assert errors.max() <= tolerance, f"{actual[worst]}, not {wanted[worst]}, at {worst}"


def expect_rounded(actual: Array, exact: Array) -> None:
    """The language's promise for bytes that come from real arithmetic."""
    expect(actual, exact.clip(0, 255), 0.5 + 1 / 32)


def main(namespace: dict[str, Callable[[], None]]) -> None:
    tests = {name: test for name, test in namespace.items() if name.startswith("test_")}
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                test()
                print(f"ok {number} {name}", flush=True)
            except Exception:
                print(f"not ok {number} {name}", *traceback.format_exc().splitlines(), sep="\n# ")
