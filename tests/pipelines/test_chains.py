"""Plays the chain files that give video, and compares the frames with NumPy's arithmetic."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harness import (CHAINS, PIPELINES, Array, cut_clip, decode, expect, expect_rounded, main,
                     make_video, noise, recorded, recorder, run)

ROWS, COLUMNS = 45, 68


def play(chain: str, video: str, layout: str, *frame_shape: int) -> Array:
    run(PIPELINES / "play.sh", CHAINS / f"{chain}.jitcv", video, *recorder(layout))
    return recorded(*frame_shape)


def windows(frames: Array, size: int) -> Array:
    """NumPy's `reflect` is OpenCV's BORDER_REFLECT_101."""
    padded = np.pad(frames, [(0, 0), *[(size // 2, size // 2)] * 2], "reflect")
    return np.asarray(sliding_window_view(padded, (size, size), (1, 2)))  # type: ignore


def correlate(frames: Array, down: list[int], across: list[int]) -> Array:
    return np.asarray(np.einsum("nyxij,ij->nyx", windows(frames, len(down)), np.outer(down, across)))


def test_vignette() -> None:
    frames = noise(2, ROWS, COLUMNS, 3)
    y, x, _ = np.indices((ROWS, COLUMNS, 1))
    gain = 1 - 1.6 * ((x / COLUMNS - 0.5) ** 2 + (y / ROWS - 0.5) ** 2)
    expect_rounded(play("vignette", make_video(frames), "RGB", ROWS, COLUMNS, 3), frames * gain)


def test_chroma_key() -> None:
    frames = noise(2, ROWS, COLUMNS, 3)
    red, green, blue = np.moveaxis(frames.astype(int), -1, 0)
    others = np.maximum(red, blue)
    wanted = np.stack([red, np.minimum(green, others), blue, 255 * (green <= 1.3 * others)], -1)
    keyed = play("chroma-key", make_video(frames), "RGBA", ROWS, COLUMNS, 4)
    # 1.3 has no exact binary form, so a tie may fall either way.
    decided = 10 * green != 13 * others
    expect(keyed[decided], wanted[decided])


def test_false_colour() -> None:
    ramp = np.arange(256, dtype=np.uint8).reshape(1, 1, 256)
    jet = (1.5 - abs(4 * ramp[..., np.newaxis].astype(float) / 255 - [3, 2, 1])).clip(0, 1)
    expect(play("false-colour", make_video(ramp), "RGB", 1, 256, 3), 255 * jet, 1)


def test_thermal() -> None:
    bands = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS) % 3
    picture = np.array([29000, 29256, 29510], np.uint16)[bands]
    picture[0, [0, 2]] = 0, 65535  # a dead pixel and a hot one
    inferno_0_128_255 = np.array([[0, 0, 4], [188, 55, 84], [252, 255, 164]])
    shown = play("thermal", make_video(picture[np.newaxis]), "RGB", ROWS, COLUMNS, 3)
    expect(shown[0], inferno_0_128_255[bands], 1)


def test_edges() -> None:
    frames = noise(2, ROWS, COLUMNS)
    smooth = correlate(frames, [1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256
    slope = (abs(correlate(smooth, [1, 2, 1], [-1, 0, 1]))
             + abs(correlate(smooth, [-1, 0, 1], [1, 2, 1])))
    expect(play("edges", make_video(frames), "GRAY8", ROWS, COLUMNS), 255 * (slope > 60))


def test_unsharp_mask_on_the_real_clip() -> None:
    clip = cut_clip(2)
    # The rows of I420's two chroma planes follow those of luma.
    frames = decode(clip, "I420", 1080, 1280)
    luma = frames[:, :720].astype(float)
    sharp = play("unsharp-mask", clip, "I420", 1080, 1280)
    expect_rounded(sharp[:, :720], luma + 1.5 * (luma - correlate(luma, [1, 2, 1], [1, 2, 1]) / 16))
    expect(sharp[:, 720:], frames[:, 720:])


def test_motion_mask() -> None:
    frames = noise(3, ROWS, COLUMNS, low=40, high=60)
    frames[1:, 10:20, 30:45] = 200
    frames[1, 35, 8] = frames[2, 5, 60] = 255  # specks
    wanted = np.zeros_like(frames)
    wanted[1, 9:21, 29:46] = 255
    expect(play("motion-mask", make_video(frames), "GRAY8", ROWS, COLUMNS), wanted)


main(globals())
