"""Runs the commands and chains that the manual shows, and prints the results as TAP."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst

ROOT, BUILD, INSPECT = (Path(argument).absolute() for argument in sys.argv[1:])
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# These install or build jitcv, or would run this very test. docs/testing.md says what covers them.
NOT_RUN = re.compile(r"(sudo |meson |tests/run\.sh|tools/|bench/|\.ci/|pipelines/demo\.sh)")
SCRIPT = re.compile(r"(?<![\w/.])(?:tests|tools|bench|pipelines)/[\w/-]+\.(?:sh|py)|\.ci/run")
MISTAKE = re.compile(r"\b(error|typo|mistake|suggests?|refus\w+)\b", re.IGNORECASE)

Check = tuple[str, Callable[[], None]]


class Fault(Exception):
    pass


def run(command: list[str], folder: Path | None = None) -> str:
    path = f"{INSPECT.parent}:{os.environ['PATH']}"
    # The rank makes autovideosink discard the frames, and look for no display.
    environment = {**os.environ, "PATH": path, "GST_PLUGIN_FEATURE_RANK": "fakevideosink:MAX"}
    child = subprocess.run(command, cwd=folder, env=environment, text=True,
                           stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=False)
    if child.returncode:
        raise Fault(child.stdout[-1000:] + child.stderr[-1000:])
    return child.stdout


def make_workspace(folder: Path) -> None:
    """Looks like a built checkout, with a few frames of the real clip."""
    (folder / "build").symlink_to(BUILD)
    (folder / "pipelines").symlink_to(ROOT / "pipelines")
    run(["gst-launch-1.0", "filesrc", f"location={os.environ['JITCV_CLIP']}",
         *"! qtdemux ! video/x-h264 ! identity eos-after=7 ! .video_0 mp4mux ! filesink".split(),
         "location=clip.mp4"], folder)


def run_block(block: str, folder: Path) -> None:
    lines = [line for line in block.splitlines() if not NOT_RUN.match(line)]
    run(["bash", "-euo", "pipefail", "-c", "\n".join(lines)], folder)


def run_program(language: str, source: str, folder: Path) -> None:
    compiler, modules = ("cc", []) if language == "c" else ("c++", ["opencv4"])
    flags = shlex.split(run(["pkg-config", "--cflags", "--libs", "glib-2.0", *modules]))
    (folder / f"program.{language}").write_text(source)
    run([compiler, f"program.{language}", "-o", "program", f"-I{ROOT}/kernels/include",
         f"-L{BUILD}/kernels", f"-Wl,-rpath,{BUILD}/kernels", "-ljitcv", *flags], folder)
    run(["./program"], folder)


def play(chain: str, caps: str) -> str | None:
    """Gives the error, if two frames do not get through the chain."""
    inputs = 1 + max(map(int, re.findall(r"\bin([0-7])\b", chain)), default=0)
    source = f"videotestsrc num-buffers=2 pattern=gradient ! video/x-raw,{caps} ! chain. "
    element = "jitcvcombine" if inputs > 1 else "jitcvstitch"
    pipeline = Gst.parse_launch(f"{element} name=chain ! fakesink name=sink " + source * inputs)
    pipeline.get_by_name("chain").set_property("kernels", chain)
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND,
                                                    Gst.MessageType.EOS | Gst.MessageType.ERROR)
    frames = pipeline.get_by_name("sink").get_property("stats").get_value("rendered")
    pipeline.set_state(Gst.State.NULL)
    if message and message.type == Gst.MessageType.ERROR:
        return str(message.parse_error()[0].message)
    return None if frames == 2 else f"{frames} frames of 2 came out"


def run_chain(chain: str) -> None:
    # Some chains are about one colour model.
    error = play(chain, "format=I420,width=640,height=360")
    if error and all(play(chain, f"format={name},width=640,height=360")
                     for name in ("RGBA", "GRAY8")):
        raise Fault(error)


def read_signatures(reference: str) -> dict[str, set[str]]:
    """Each kernel's name, with the names of its arguments."""
    return {name: set(re.findall(r"(?:^|, )(\w+)", arguments))
            for name, arguments in re.findall(r"^#+ `?(\w+)(?:\((.*)\))?`?$", reference, re.MULTILINE)
            if name.islower()}


def is_chain(code: str, kernels: dict[str, set[str]]) -> bool:
    start = re.match(r"(\w+)(\(|, ?\w|$)", code)
    if not start or start[1] not in kernels or ".." in code or not start[2]:
        return False
    words = re.fullmatch(r"\w+\((.*)\)", code)
    names = {word.split("=")[0].strip() for word in words[1].split(",")} if words else set()
    bare = bool(words and re.search(r"(^|, ?)[a-z]+(,|$)", words[1]))
    return not (bare and names <= kernels[start[1]] | {"on"})


def find_chains(text: str, kernels: dict[str, set[str]]) -> Iterator[str]:
    for language, block in FENCE.findall(text):
        if language == "jitcv":
            yield from block.strip().split("\n\n")
    for line in FENCE.sub("", text).replace(r"\|", "|").splitlines():
        # In a table of translations, only the last column is jitcv's.
        if re.fullmatch(r"\|[^|]*\| `[^`]*` \|", line):
            line = line.split("| `")[-1].join("``")[:-1]
        if not MISTAKE.search(line):
            yield from (code for code in re.findall(r"`([^`]+)`", line) if is_chain(code, kernels))


def check_references(page: Path, text: str) -> None:
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"`[^`]*`", "", FENCE.sub("", text)))
    missing = [link for link in links if not (page.parent / link).exists()]
    missing += [script for script in SCRIPT.findall(text) if not (ROOT / script).is_file()]
    if missing:
        raise Fault(f"missing: {shlex.join(missing)}")


def check_reference_is_current(reference: str) -> None:
    if (ROOT / "docs/kernels.md").read_text() != reference:
        raise Fault("run tools/update-docs.sh")


def list_checks(folder: Path) -> Iterator[Check]:
    reference = run([str(INSPECT), "--markdown"])
    kernels = read_signatures(reference)
    kernels.update(stitch=set(), param=set())
    if "gaussian" not in kernels:
        raise Fault("the kernel reference has no headings that this test can read")
    yield "docs/kernels.md is current", partial(check_reference_is_current, reference)
    for page in [ROOT / "README.md", ROOT / "pipelines/README.md", *sorted(ROOT.glob("docs/*.md"))]:
        name, text = page.relative_to(ROOT), page.read_text()
        yield f"{name}: links and scripts", partial(check_references, page, text)
        for language, block in FENCE.findall(text):
            if language == "sh" and not all(map(NOT_RUN.match, block.splitlines())):
                yield f"{name}: {block}", partial(run_block, block, folder)
            elif language in ("c", "cpp") and "int main(" in block:
                yield f"{name}: {block}", partial(run_program, language, block, folder)
        # That page's chains are those that the benchmarks ran, on inputs of their own.
        if page.name != "benchmarks.md":
            for chain in dict.fromkeys(find_chains(text, kernels)):
                yield f"{name}: {chain}", partial(run_chain, chain)


def main() -> None:
    Gst.init([])
    with tempfile.TemporaryDirectory() as folder:
        make_workspace(Path(folder))
        checks = list(list_checks(Path(folder)))
        print(f"1..{len(checks)}")
        for number, (name, check) in enumerate(checks, 1):
            title = " ".join(name.replace("#", "").split())[:120]
            try:
                check()
                print(f"ok {number} {title}", flush=True)
            except Fault as fault:
                print(f"not ok {number} {title}", *str(fault).splitlines(), sep="\n# ", flush=True)


main()
