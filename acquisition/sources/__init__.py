"""Sources of live samples. A new kind is one module, and one row in `KINDS`."""

from pkgutil import resolve_name

from acquisition.sessions.segments import CHECK_GROUP
from acquisition.sessions.streams import Stream
from acquisition.sources.source import Source
from configs.rig import Rig
from configs.settings import suggest, validate
from resources.messages import UserError, _, explain

KINDS = {
    "combine-sim": "acquisition.sources.simulators.combine:CombineSimulator",
    "bearing-sim": "acquisition.sources.simulators.bearing:BearingSimulator",
    "rail-sim": "acquisition.sources.simulators.rail:RailSimulator",
    "stress-sim": "acquisition.sources.simulators.stress:StressSimulator",
    "replay": "acquisition.sources.replay:Replay",
}


def build_sources(rig: Rig) -> list[Source]:
    """Build a rig's sources, or report all that is wrong with them at once."""
    sources, problems = [], []
    for number, table in enumerate(rig.sources, start=1):
        where = rig.name
        if len(rig.sources) > 1:
            where = _("{rig}, source {number}").format(rig=rig.name, number=number)
        try:
            sources.append(_build(dict(table), where))
        except (UserError, OSError) as error:
            problems.append(explain(error))
    if problems:
        raise UserError("\n".join(problems))
    names = [c.name for source in sources for stream in source.streams for c in stream.channels]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise UserError(
            _("{rig}: more than one channel is called {names}.").format(
                rig=rig.name, names=", ".join(repeated)
            )
        )
    if len({source.speed for source in sources}) > 1:
        raise UserError(_("{rig}: all sources must run at the same speed.").format(rig=rig.name))
    return sources


def rig_streams(sources: list[Source]) -> list[Stream]:
    """All sources' streams, each under a name of its own, since a stream is a TDMS group."""
    streams: list[Stream] = []
    taken = {CHECK_GROUP}
    for stream in (stream for source in sources for stream in source.streams):
        name = stream.name
        while name in taken:
            name += f" {len(streams) + 1}"
        taken.add(name)
        streams.append(stream.model_copy(update={"name": name}))
    return streams


def _build(table: dict[str, object], where: str) -> Source:
    kind = str(table.pop("kind", "")).strip().lower()
    if kind not in KINDS:
        problem = _('There is no kind of source "{kind}".') if kind else _('"kind" is missing.')
        raise UserError(f"{where}: {problem.format(kind=kind)} {suggest(kind, KINDS)}")
    source_class: type[Source] = resolve_name(KINDS[kind])
    return source_class(validate(source_class.settings_class, table, where))
