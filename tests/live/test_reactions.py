"""Debouncing verdicts into alarms and triggers."""

from acquisition.recording.alarms import AlarmBoard
from acquisition.recording.diagnosis.reactions import Reactions
from acquisition.sessions.verdicts import Verdict
from analysis.ordering import class_order
from configs.class_order import ClassOrder
from configs.trial import AttachedModel

CLASSES = ["normal", "slight", "severe"]
WORDS = {
    ".": "normal",
    "s": "slight",
    "S": "severe",
    "?": "no-data",
    "-": "skipped",
    "u": "unknown",
}


def follow(letters, order=None, **settings):
    reactions, alarms = Reactions(AttachedModel(file="m", **settings)), AlarmBoard([], [])
    for second, letter in enumerate(letters):
        window = Verdict(start_s=second, end_s=second + 1, verdict=WORDS[letter], best="normal")
        for _again in range(2):  # As when a run's pre-trigger time is judged anew.
            reactions.follow(window, order or class_order(CLASSES), alarms)
    return [(e.text, e.start_s, e.end_s) for e in alarms.events], list(reactions.triggers_s)


def test_one_odd_window_neither_raises_nor_ends_an_alarm():
    assert follow(".S.SS.S..", alarm_on=["severe"], record_on=["severe"]) == (
        [("m says severe", 5, 9)],
        [5],
    )


def test_a_lack_of_data_ends_no_alarm_and_raises_one_only_if_asked():
    assert follow("??SS??--", alarm_on=["severe"])[0] == [("m says severe", 4, None)]
    assert follow(".?-..", alarm_on=["no-data"])[0] == [("m says no-data", 3, 5)]


def test_a_worse_verdict_sounds_anew_but_a_milder_one_does_not():
    alarms, _triggers = follow("ssSSss", alarm_on=["slight", "severe"])
    assert alarms == [("m says slight", 2, 4), ("m says severe", 4, None)]


def test_without_an_order_each_new_class_sounds_once():
    alarms, _triggers = follow("SSssSS", ClassOrder(classes=CLASSES), alarm_on=CLASSES[1:])
    assert alarms == [("m says severe", 2, 4), ("m says slight", 4, None)]


def test_unknown_ends_no_alarm():
    assert follow("SSuuuu", alarm_on=["severe"])[0] == [("m says severe", 2, None)]


def test_a_verdict_that_the_model_never_gives_is_pointed_out():
    assert '"sever"' in Reactions(AttachedModel(file="m", alarm_on=["sever"])).mistake(CLASSES)
    assert not Reactions(AttachedModel(file="m", alarm_on=["Severe", "unknown"])).mistake(CLASSES)
