"""Whole gst-launch-1.0 processes that decode the real clip, process it and discard it."""

import fnmatch
import resource
import statistics
import subprocess
import time

from .results import Figure, Section

ROUNDS = 3


def stitch(chain: str) -> list[str]:
    return ["jitcvstitch", f"kernels={chain}"]


# The stock elements do the nearest job that they can: none scales RGB or makes float tensors.
PIPELINES = {
    "decode alone": ["identity"],
    "gain: jitcvstitch": stitch("scale(2),clamp(0,255)"),
    "gain: videobalance": "videobalance contrast=2".split(),
    "gain: videobalance in RGB": "videoconvert ! video/x-raw,format=RGBx ! videobalance contrast=2"
                                 " ! videoconvert ! video/x-raw,format=I420".split(),
    "detector: jitcvstitch": stitch("rgb,letterbox(640,640),scale(1/255),cast(f32),tensor(nchw)"),
    "detector: videoconvertscale, as bytes":
        "videoconvertscale ! video/x-raw,format=RGB,width=640,height=640,pixel-aspect-ratio=1/1"
        .split(),
}


def command(clip: str, elements: list[str], *sink: str) -> list[str]:
    decode = "! qtdemux ! video/x-h264 ! avdec_h264 !".split()
    return ["gst-launch-1.0", "filesrc", f"location={clip}", *decode, *elements, "!", "fakesink",
            *sink]


def time_process(words: list[str]) -> tuple[float, float]:
    """Its seconds on the clock, and of CPU."""
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, cpu_start = time.perf_counter(), cpu()
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start, cpu() - cpu_start


def measure_pipelines(pattern: str, clip: str) -> Section:
    log = subprocess.check_output(command(clip, ["identity"], "silent=false", "-v"), text=True)
    frames = log.count("last-message = chain")
    samples: dict[str, list[tuple[float, float, float]]] = {
        name: [] for name in fnmatch.filter(PIPELINES, pattern)}
    for _ in range(ROUNDS):
        for name, times in samples.items():
            first, _ = time_process(command(clip, PIPELINES[name], "num-buffers=1"))
            times.append((*time_process(command(clip, PIPELINES[name])), first))

    section = Section()
    for name, times in samples.items():
        clock, cpu, first = (statistics.median(column) for column in zip(*times))
        section.figures += [Figure(name, frames / clock, "frames a second"),
                            Figure(name, cpu / frames * 1000, "ms of CPU a frame"),
                            Figure(name, first * 1000, "ms to the first frame")]
    return section
