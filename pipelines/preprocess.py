#!/usr/bin/python3
"""Hands each frame of a video to the application as a model's input, in a NumPy array."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst


class Letterbox(NamedTuple):
    """The model's point (x, y) is at ((x - left) / scale, (y - top) / scale) in the video."""

    scale: float
    left: float
    top: float


def read_tensor(sample: Gst.Sample) -> NDArray[np.float32]:
    caps, buffer = sample.get_caps(), sample.get_buffer()
    # Caps list the innermost dimension first, and NumPy lists it last.
    shape = [int(size) for size in caps.get_structure(0).get_string("dimensions").split(":")][::-1]
    return np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.float32).reshape(shape)


def read_letterbox(buffer: Gst.Buffer) -> Letterbox | None:
    meta = buffer.get_custom_meta("GstJitcvMeta")
    if meta is None or not meta.get_structure().has_field("letterbox-scale"):
        return None
    return Letterbox(*(meta.get_structure().get_value(f"letterbox-{name}")
                       for name in ("scale", "x", "y")))


def tensors(chain_file: str, video: str) -> Iterator[tuple[NDArray[np.float32], Letterbox | None]]:
    Gst.init([])
    pipeline = Gst.parse_launch("filesrc name=file ! decodebin ! jitcvstitch name=prepare"
                                " ! other/tensors,types=float32"
                                " ! appsink name=model sync=false max-buffers=2")
    pipeline.get_by_name("file").set_property("location", video)
    pipeline.get_by_name("prepare").set_property("location", chain_file)
    sink, bus = pipeline.get_by_name("model"), pipeline.get_bus()
    pipeline.set_state(Gst.State.PLAYING)
    try:
        # An error does not wake a waiting appsink, so wait a little at a time.
        while not (error := bus.pop_filtered(Gst.MessageType.ERROR)):
            if sample := sink.emit("try-pull-sample", 100 * Gst.MSECOND):
                yield read_tensor(sample), read_letterbox(sample.get_buffer())
            elif sink.get_property("eos"):
                return
        sys.exit(error.parse_error()[0].message)
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} CHAIN-FILE VIDEO")
    for tensor, letterbox in tensors(sys.argv[1], sys.argv[2]):
        # Your model goes here.
        means = tensor.mean(axis=(0, 2, 3), dtype=np.float64)
        print(tensor.shape, "means", *(f"{mean:.4f}" for mean in means), letterbox or "")


if __name__ == "__main__":
    main()
