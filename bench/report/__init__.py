"""Runs the sections of jitcv-bench, judges the results and writes them as Markdown."""
