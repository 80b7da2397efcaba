"""Runs jitcv-inspect as a user does, and holds what it says against what the elements do."""

import re

from harness import CHAINS, PROGRAMS, attempt, main, refusal, run

INSPECT = PROGRAMS["jitcv-inspect"]


def test_lists_kernels_whose_examples_compile() -> None:
    listing = run(INSPECT)
    assert "\n  clamp(min=-inf, max=inf)\n" in listing
    names = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    examples = re.findall(r"Example: (.*)", listing)
    assert {"scale", "gamma", "stretch", "letterbox", "median"} <= set(names)
    assert len(examples) == len(names)
    assert re.findall(r"^### `(\w+)", run(INSPECT, "--markdown"), re.MULTILINE) == names
    for example in examples:
        assert run(INSPECT, example).startswith("input: RGB\noutput: ")


def test_output_is_what_the_element_negotiates() -> None:
    for chain, layout in [("scale(2)", "NV12"), ("gray", "YUY2"), ("rgb", "I420"),
                          ("bitdepth(8)", "P010_10LE"), ("expr(v.g,on=a)", "I420")]:
        log = run("gst-launch-1.0", *f"-v videotestsrc num-buffers=1 ! video/x-raw,format={layout}"
                  f" ! jitcvstitch kernels={chain} ! fakesink".split())
        negotiated = re.findall(r"fakesink0.GstPad:sink: caps = .*format=\(string\)(\w+)", log)
        assert f"\noutput: {negotiated[0]}\n" in run(INSPECT, chain, "--format", layout), chain


def test_options_choose_the_types() -> None:
    assert "\noutput: BGRx\n" in run(INSPECT, "scale(2)", "-f", "NV12", "-o", "BGRx")
    assert "\noutput: tensor of s16, 5 channels, nchw\n" in run(INSPECT, "abs", "-f", "s16:5:nchw")
    assert "\noutput: tensor of f32, 3 channels, nchw\n" in run(
        INSPECT, "--location", CHAINS / "detector.jitcv", "-f", "NV12")
    assert "after each batch" in run(INSPECT, "mean(over=frames)", "--batched")


def test_plan_shows_ranges_tables_and_scratch() -> None:
    assert re.search(r"u8 +10\.\.20 ", run(INSPECT, "clamp(10,20)", "-f", "GRAY8"))
    assert "table of 256" in run(INSPECT, "colormap(turbo)", "-f", "GRAY8")
    assert "scratch" not in run(INSPECT, "invert", "-f", "GRAY8")
    assert re.search(r"rolling rows, .* scratch of \d+ rows",
                     run(INSPECT, "-l", CHAINS / "edges.jitcv", "-f", "GRAY8"))


def test_prints_code() -> None:
    assert re.search(r"@llvm\.uadd\.sat\.v\d+i8", run(INSPECT, "add(9)", "-f", "GRAY8", "--ir"))
    assert "uqadd" in run(INSPECT, "add(9)", "-f", "GRAY8", "--asm", "--cpu", "aarch64")


def test_warns_of_a_likely_mistake() -> None:
    child = attempt(INSPECT, "clamp(0,255)", "-f", "P010_10LE")
    assert child.returncode == 0 and re.fullmatch(r"warning: .*peak.*\n", child.stderr), child.stderr
    assert attempt(INSPECT, "clamp(0,255)", "-f", "NV12").stderr == ""


def test_errors_name_the_cause() -> None:
    for arguments, cause in [("abs,scael(2)", r"column 5: .*'scale'"), ("abs -f v210", "'v210'"),
                             ("abs -f u8:0", "'u8:0'"), ("abs -o GRAY16_LE", r"bitdepth\(16\)"),
                             ("abs --asm --cpu z80", "'z80'"), ("abs square", "one chain"),
                             ("abs --ir --asm", "not both"), ("--asm", "give a chain"),
                             ("-l absent.jitcv", "absent.jitcv"), ("--colour", "--colour")]:
        error = refusal(INSPECT, *arguments.split())
        assert re.match(f"error: .*{cause}", error), error


main(globals())
