"""Mutated input for each decoder and parser. It must give a right result, or a clear refusal."""

import warnings
from collections import Counter

from resources.messages import UserError

from . import fuzzed_files, fuzzed_text
from .capped import run_capped, within
from .trial import Trial

READERS = fuzzed_text.READERS | fuzzed_files.READERS
_CASE_S = 5  # The first case of a reader also pays for its imports.


def run(trial: Trial) -> None:
    run_capped(trial, fuzz)


def fuzz(trial: Trial) -> None:
    warnings.simplefilter("ignore")
    refused = Counter[str]()
    for name, prepare in READERS.items():
        if trial.options.only not in name:
            continue
        (folder := trial.folder / name).mkdir()
        attempt = prepare(folder)
        for number in range(trial.options.cases):
            with trial.case(f"{name} {number}"), within(_CASE_S):
                try:
                    attempt(trial.random(name, number))
                except UserError:
                    refused[name] += 1
    trial.figures["refused"] = dict(refused)
