"""TDMS: a group for each stream, as waveforms or beside a channel of times."""

from pathlib import Path
from typing import Any

import numpy as np
from nptdms import ChannelObject, GroupObject, RootObject, TdmsWriter

from acquisition.formats.description import KEY
from acquisition.formats.export.excerpt import Excerpt
from acquisition.formats.names import LABEL_GROUP, made_unique
from acquisition.sessions.segments import tdms_columns, tdms_timing
from acquisition.sessions.streams import Channel
from resources.progress import Progress


def write_tdms(excerpt: Excerpt, path: Path, progress: Progress) -> None:
    about, parts = excerpt.description, excerpt.parts
    names = [LABEL_GROUP, *(part.stream.name for part in parts)]
    groups = [group.name for group in made_unique(Channel(name=name) for name in names)[1:]]
    root = {"name": about.name, "simulated": about.simulated, KEY: about.model_dump_json()}
    with path.open("wb") as file:
        writer = TdmsWriter(file)
        writer.write_segment([RootObject(about.tags | root), *map(GroupObject, groups)])
        described = set()
        for number, block in excerpt.blocks(progress):
            objects = []
            for name, unit, data in tdms_columns(parts[number].stream, block):
                is_new = number not in described
                properties = _properties(excerpt, number, unit, len(data)) if is_new else None
                objects.append(ChannelObject(groups[number], name, data, properties))
            writer.write_segment(objects)
            described.add(number)
        if about.labels:
            table = {
                "label": [label.label for label in about.labels],
                "start_s": np.array([label.start_s for label in about.labels]),
                "end_s": np.array([label.end_s for label in about.labels]),
            }
            writer.write_segment([ChannelObject(LABEL_GROUP, *column) for column in table.items()])


def _properties(excerpt: Excerpt, number: int, unit: str, count: int) -> dict[str, Any]:
    part = excerpt.parts[number]
    timing = tdms_timing(part.stream, part.first_s, count, excerpt.description.started_at)
    axis = {"wf_xname": "Time", "wf_xunit_string": "s"} if timing else {}
    return {"unit_string": unit} | timing | axis
