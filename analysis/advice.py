"""Before any training: the engine and channels that suit some sessions, and what they lack."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.origins import runs_of
from analysis.cases import Selection, labels_of
from analysis.channels import channels_of, listed, name_key
from analysis.classes import for_listing
from analysis.engines import default_channels
from analysis.engines.bearing.channels import MIN_RATE_HZ, is_speed, vibration_channels
from analysis.engines.bearing.specimens import identity_tag
from analysis.ordering import NOT_KNOWN
from analysis.results import ExpectedChannel
from configs.trial_schemes import comparable
from configs.units import motion_of
from resources.messages import UserError, _, ngettext
from resources.progress import SILENT, Progress

_VIBRATION_HZ = 4000  # Of a channel that has no unit to tell by. Housings ring at kilohertz.
_MOST_SLOW_CHANNELS = 2  # With more, the machine's process is what is being watched.
_WAVEFORM_ENGINES = ("bearing", "open-set")
_NAMED = 4


def suitable_engine(data: Metadata) -> str:
    channels = [c for c in channels_of(data) if not is_speed(c.name, c.unit)]
    fast = [channel for channel in channels if channel.rate_hz >= MIN_RATE_HZ]
    if not fast or len(channels) - len(fast) > _MOST_SLOW_CHANNELS:
        return "temporal-rules"
    if any(motion_of(c.unit) or (c.unit in ("", "V") and c.rate_hz >= _VIBRATION_HZ) for c in fast):
        return "bearing"
    return "open-set"


def suitable_channels(engine: str, sessions: Sequence[Metadata]) -> list[str]:
    """Those that the engine would choose for itself, of the first session's."""
    data = sessions[0]
    names = default_channels([channel.name for channel in data.channels], sessions)
    channels = [channel for channel in channels_of(data) if channel.name in names]
    if engine not in _WAVEFORM_ENGINES or len(names) < 2:
        return names
    speeds = [c.name for c in channels if is_speed(c.name, c.unit) and engine == "bearing"]
    return [_waveform(engine, channels).name, *speeds]


def shortcomings(
    engine: str,
    entries: Sequence[Entry],
    target: str | None = None,
    channels: Sequence[str] = (),
    hold_out: str | None = None,
    progress: Progress = SILENT,
    levels: Sequence[str] = (),
    healthy: str = "",
) -> list[str]:
    """What the sessions lack. What would stop training is raised, as it would be."""
    known = {entry.path: entry for entry in entries}

    def described(path: Path) -> Entry:
        if known[path].metadata is None:
            raise UserError(known[path].problem)
        return known[path]

    selection = Selection(list(known), target, list(channels), progress, described, levels, healthy)
    sessions = {session.path: session.metadata for session in selection.sessions}
    notes = _rates(engine, selection.channels, list(sessions.values()))
    notes += selection.notes_on_copies
    if not selection.order.healthy and healthy != NOT_KNOWN:
        text = _(
            "No class is known to be healthy, so a short fault may be outvoted within a run. "
            "Name the healthy class, if there is one."
        )
        notes.append(text)
    runs = dict(zip(sessions, map(str, runs_of(selection.sessions, progress)), strict=True))
    if lonely := _with_one(runs, sessions, target):
        text = _("Only one run of: {names}. Such a class cannot be scored; record another run.")
        notes.append(text.format(names=listed(lonely, _NAMED)))
    elif hold_out and (lonely := _with_one(_values(sessions, hold_out), sessions, target)):
        text = _('Only one value of "{tag}" has: {names}. Hold out another tag, or add runs.')
        notes.append(text.format(tag=hold_out, names=listed(lonely, _NAMED)))
    if engine == "bearing":
        notes += _bearings(sessions, target)
    for reason, names in selection.left_out.items():
        text = ngettext(
            "“{name}” will be left out. {reason}",
            "{count:,} sessions will be left out, such as “{name}”. {reason}",
            len(names),
        )
        notes.append(text.format(count=len(names), name=min(names), reason=reason))
    return notes


def _waveform(engine: str, channels: list[ExpectedChannel]) -> ExpectedChannel:
    if engine == "bearing":
        try:
            return vibration_channels(channels)[0]
        except UserError:
            return max(channels, key=lambda channel: channel.rate_hz)
    from analysis.engines.open_set.framing import likeliest_first

    return likeliest_first(channels)[0]


def _rates(engine: str, channels: list[ExpectedChannel], sessions: list[Metadata]) -> list[str]:
    if engine not in _WAVEFORM_ENGINES:
        return []
    if engine == "bearing":
        vibration_channels(channels)  # It refuses, if none is fast enough.
    chosen = _waveform(engine, channels)
    rates_hz = Counter(
        channel.rate_hz
        for present in map(channels_of, sessions)
        for channel in present
        if len(present) == 1 or name_key(channel.name) == name_key(chosen.name)
    )
    lowest, usual = min(rates_hz), rates_hz.most_common(1)[0][0]
    if lowest < usual / 2:
        text = _(
            'Some sessions have "{name}" at only {rate:g} Hz. They will lower the rate for all, '
            "or be left out."
        )
    elif engine == "bearing" and lowest < _VIBRATION_HZ:
        text = _('"{name}" has only {rate:g} Hz, and may miss impacts. Record at 10 kHz or more.')
    elif lowest < MIN_RATE_HZ:
        text = _('"{name}" has only {rate:g} Hz. Temporal rules suit slow channels better.')
    else:
        return []
    return [text.format(name=chosen.name, rate=lowest)]


def _bearings(sessions: dict[Path, Metadata], target: str | None) -> list[str]:
    tag = identity_tag([data.tags for data in sessions.values()])
    if tag is None:
        text = _(
            'No tag "bearing_id" tells the bearings apart, so the score may not hold for new ones.'
        )
        return [text]
    if lonely := _with_one(_values(sessions, tag), sessions, target):
        text = _("Only one bearing of: {names}. To know new bearings, record two or more of each.")
        return [text.format(names=listed(lonely, _NAMED))]
    return []


def _values(sessions: dict[Path, Metadata], tag: str) -> dict[Path, str]:
    values = {path: data.tags.get(tag, "").strip() for path, data in sessions.items()}
    return {path: value for path, value in values.items() if value}


def _with_one(
    kinds: dict[Path, str], sessions: dict[Path, Metadata], target: str | None
) -> list[str]:
    """The classes whose sessions are all of one kind."""
    seen, spellings = defaultdict(set), dict[str, str]()
    for path, kind in kinds.items():
        for label in labels_of(sessions[path], target):
            seen[spellings.setdefault(comparable(label.label), label.label)].add(kind)
    return for_listing(name for name, own in seen.items() if len(own) == 1)
