"""Runs the gst-launch-1.0 scripts, and compares their results with NumPy's arithmetic."""

import os
import re

import numpy as np

from harness import (CLIP, OUTPUT, PIPELINES, RATE, attempt, cut_clip, decode, expect,
                     expect_rounded, main, make_still, make_video, noise, recorded, recorder,
                     refusal, run)

ROWS, COLUMNS = 21, 36


def test_before_after() -> None:
    frames = noise(3, ROWS, 640, 3)
    run(PIPELINES / "before-after.sh", "scale(2),clamp(0,255)", "a picture.png",
        "filesrc", f"location={make_video(frames)}", "!", "decodebin")
    wanted = np.concatenate([frames[:1], np.minimum(2 * frames[:1].astype(int), 255)], axis=2)
    expect(decode("a picture.png", "RGB", ROWS, 1280, 3), wanted)


def test_speed_counts_every_frame() -> None:
    report = run(PIPELINES / "speed.sh", "scale(2)", "filesrc", f"location={cut_clip(7)}", "!",
                 "decodebin")
    assert re.fullmatch(r"Compile: +[\d.]+ ms\nElement: +[\d.]+ ms a frame .* \d+ frames a second\n"
                        r"Pipeline: 7 frames in .*\n", report), report


def test_caps_change() -> None:
    child = attempt(PIPELINES / "caps-change.sh", "filesink", f"location={OUTPUT}")
    assert child.returncode == 0 and child.stderr.count("compiled for") == 3, child.stderr
    inverted = np.fromfile(OUTPUT, np.uint8)

    parts = []
    for layout, width, height in [("GRAY8", 320, 240), ("GRAY8", 640, 360), ("GRAY16_LE", 320, 240),
                                  ("RGB", 320, 240), ("GRAY8", 320, 240)]:
        run("gst-launch-1.0", "videotestsrc", "num-buffers=30", "!",
            *recorder(f"{layout},width={width},height={height}"))
        parts.append(np.fromfile(OUTPUT, np.uint8))
    assert np.array_equal(inverted, ~np.concatenate(parts))


def test_cross_fade() -> None:
    first, second = noise(2, 100, ROWS, COLUMNS, 3)
    run(PIPELINES / "cross-fade.sh", make_video(first), make_video(second, "second.mkv"),
        *recorder("RGB"))
    # Matroska keeps times in milliseconds.
    times = np.round(np.arange(100) / RATE, 3).reshape(-1, 1, 1, 1)
    mix = ((times - 1) / 2).clip(0, 1)
    expect_rounded(recorded(ROWS, COLUMNS, 3), first * (1 - mix) + second * mix)


def test_flat_field_recovers_the_scene() -> None:
    scene = noise(5, ROWS, COLUMNS, 3, high=200)
    dark = noise(ROWS, COLUMNS, 3, high=20)
    response = noise(ROWS, COLUMNS, 3, low=120, high=220)
    frames = (dark + np.round(scene * (response / 200))).astype(np.uint8)
    run(PIPELINES / "flat-field.sh", make_video(frames), make_still(dark, "dark.png"),
        make_still(dark + response, "flat.png"), *recorder("RGB"))
    # The camera's own rounding is amplified by up to 170/120.
    expect(recorded(ROWS, COLUMNS, 3), scene * (response.mean(axis=(0, 1)) / 200), 1.25)


def test_long_exposure() -> None:
    frames = noise(12, ROWS, COLUMNS, 3)
    for count in (5, 50):
        run(PIPELINES / "long-exposure.sh", make_video(frames), count, "a picture.png")
        expect_rounded(decode("a picture.png", "RGB", ROWS, COLUMNS, 3)[0], frames[:count].mean(0))


def test_psnr() -> None:
    clip = cut_clip(4)
    run("gst-launch-1.0", *f"filesrc location={clip} ! decodebin ! videobalance contrast=0.9"
        " ! matroskamux ! filesink location=worse.mkv".split())
    good, worse = (decode(video, "I420", 1080, 1280)[:, :720] for video in (clip, "worse.mkv"))
    errors = ((good.astype(float) - worse) ** 2).mean(axis=(1, 2))
    printed = re.findall(r": (\S+) dB", run(PIPELINES / "psnr.sh", "worse.mkv", clip))
    expect(np.array(printed, float), 10 * np.log10(255**2 / np.append(errors, errors.mean())), 1e-4)
    assert run(PIPELINES / "psnr.sh", clip, clip).endswith("all: inf dB\n")


def test_psnr_names_unequal_sizes() -> None:
    error = refusal(PIPELINES / "psnr.sh", CLIP, make_video(noise(1, ROWS, COLUMNS)))
    assert "1280x720" in error and f"{COLUMNS}x{ROWS}" in error, error


def test_missing_arguments_and_files() -> None:
    for script in ("before-after", "speed", "play", "cross-fade", "flat-field", "long-exposure",
                   "psnr"):
        assert refusal(PIPELINES / f"{script}.sh").startswith("usage: ")
    assert "absent.mp4" in refusal(PIPELINES / "demo.sh", "absent.mp4")
    assert "absent.jitcv" in refusal(PIPELINES / "play.sh", "absent.jitcv", CLIP, "fakesink")
    assert not os.listdir()


main(globals())
