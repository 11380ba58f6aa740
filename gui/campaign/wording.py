"""Steps and planned runs, in words."""

from acquisition.campaigns.run_list import ListedRun
from configs.trial_schemes import Step, name_and_unit
from resources.messages import _


def targets(step: Step) -> list[str]:
    """A figure with a unit speaks for itself."""
    words = []
    for key, value in step.conditions.items():
        name, unit = name_and_unit(key)
        words.append(f"{value:g} {unit}" if unit else f"{name} {value:g}")
    return words


def heading(key: str) -> str:
    name, unit = name_and_unit(key)
    name = name[:1].upper() + name[1:]
    return f"{name} ({unit})" if name and unit else name or unit


def state(item: ListedRun) -> str:
    words = {"owed": _("owed"), "again": _("owed again"), "recording": _("recording")}
    return words.get(item.state, "✓ " + _("done"))


def progress(listed: list[ListedRun]) -> str:
    done = sum(item.state == "done" for item in listed)
    return _("{done:,} of {count:,} done").format(done=done, count=len(listed))
