"""Moments that runs have in common, by which one can be laid over another."""

from acquisition.sessions.metadata import Metadata
from resources.messages import _


def landmarks(metadata: Metadata) -> dict[str, float]:
    """The start, the end, and the first time of each label, marker and alarm, by its title."""
    events = [
        *((_("Label: {name}").format(name=x.label), x.start_s) for x in metadata.labels),
        *((_("Marker: {name}").format(name=x.text), x.time_s) for x in metadata.markers),
        *((_("Alarm: {name}").format(name=x.channel), x.start_s) for x in metadata.alarms),
    ]
    found = {_("Start"): 0.0, _("End"): metadata.duration_s}
    for title, time_s in sorted(events, key=lambda event: event[1]):
        found.setdefault(title, time_s)
    return found
