"""Runs the C and Python applications, and compares their results with NumPy's arithmetic."""

import re
import runpy
import sys

import numpy as np

from harness import (CHAINS, CLIP, PIPELINES, PROGRAMS, RATE, Array, expect, expect_rounded, main,
                     make_video, noise, recorded, recorder, refusal, run)

ROWS, COLUMNS = 21, 36
PREPROCESSORS = [[PROGRAMS["preprocess"]], [sys.executable, str(PIPELINES / "preprocess.py")]]


def resize(frames: Array, rows: int, columns: int, antialias: bool) -> Array:
    """A triangle filter about half-pixel centres, widened by the shrinking to antialias."""
    def weights(before: int, after: int) -> Array:
        centres = (np.arange(after)[:, np.newaxis] + 0.5) * before / after - 0.5
        radius = max(before / after, 1) if antialias else 1
        triangle = np.maximum(1 - abs(np.arange(before) - centres) / radius, 0)
        return np.asarray(triangle / triangle.sum(axis=1, keepdims=True))

    planes = frames.transpose(0, 3, 1, 2)
    return np.asarray(weights(frames.shape[1], rows) @ planes @ weights(frames.shape[2], columns).T)


def check_preprocessing(chain: str, frames: Array, wanted: Array,
                        letterbox: tuple[float, float, float] | None) -> None:
    arguments = str(CHAINS / f"{chain}.jitcv"), make_video(frames)
    results = list(runpy.run_path(str(PIPELINES / "preprocess.py"))["tensors"](*arguments))
    expect(np.concatenate([tensor for tensor, _ in results]), wanted, 1e-3)
    assert [box for _, box in results] == [letterbox] * len(frames), results[0][1]

    numbers = np.array([[*means, *(letterbox or ())] for means in wanted.mean(axis=(2, 3))])
    for program in PREPROCESSORS:
        lines = run(*program, *arguments).splitlines()
        printed = [re.findall(r"-?[\d.]+", line.split("means")[1]) for line in lines]
        expect(np.array(printed, float), numbers, 2e-4)


def test_detector() -> None:
    frames = noise(2, 450, 800, 3) // np.array([1, 2, 3], np.uint8)
    wanted = np.full((2, 3, 640, 640), 114.0)
    wanted[:, :, 140:500] = resize(frames, 360, 640, antialias=False)
    check_preprocessing("detector", frames, wanted / 255, (0.8, 0, 140))


def test_imagenet() -> None:
    mean, deviation = np.reshape([0.485, 0.456, 0.406, 0.229, 0.224, 0.225], (2, 3, 1, 1))
    # The sizes and offsets are those of torchvision's Resize(256) and CenterCrop(224).
    for size, resized, (top, left) in [((360, 640), (256, 455), (16, 116)),
                                       ((480, 360), (341, 256), (58, 16))]:
        frames = noise(2, *size, 3) // np.array([1, 2, 3], np.uint8)
        centre = resize(frames, *resized, antialias=True)[..., top:top + 224, left:left + 224]
        check_preprocessing("imagenet", frames, (centre / 255 - mean) / deviation, None)


def test_fade_compiles_once() -> None:
    frames = noise(300, ROWS, COLUMNS, 3)
    report = run(PROGRAMS["fade"], make_video(frames), *recorder("RGB"))
    assert report == "frames: 300, compiles: 1\n", report
    # Matroska keeps times in milliseconds.
    gains = np.interp(np.round(np.arange(300) / RATE, 3), [0, 4, 8], [0, 1, 0])
    expect_rounded(recorded(ROWS, COLUMNS, 3), frames * gains.reshape(-1, 1, 1, 1))


def test_motion_alarm() -> None:
    frames = noise(60, ROWS, COLUMNS, low=40, high=60)
    for index in range(15, 60):
        left = min(index, 29) - 15
        frames[index, 5:15, left:left + 10] = 200
    report = run(PROGRAMS["motion-alarm"], make_video(frames))
    assert report.splitlines() == [
        f"0:00:00.500000000 motion in {100 * 10 * 10 / ROWS / COLUMNS:.1f}% of the picture",
        "0:00:01.000000000 still"], report


def test_errors_name_the_file() -> None:
    assert "not found" in refusal(PROGRAMS["motion-alarm"], "absent.mp4")
    for program in PREPROCESSORS:
        assert "absent.jitcv" in refusal(*program, "absent.jitcv", CLIP)


main(globals())
