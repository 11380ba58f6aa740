"""Figures as operators read them."""

import math
from collections.abc import Sequence

from acquisition.sessions.streams import Stream
from resources.messages import _, ngettext


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds + 1e-6), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute:02}:{second:02}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return _("{seconds:.3g} s").format(seconds=seconds)
    if seconds < 6000:
        return _("{minutes:.3g} min").format(minutes=seconds / 60)
    return _("{hours:.3g} h").format(hours=seconds / 3600)


def reading(value: float, scale: float) -> str:
    """Four digits of `scale`, so that the decimal point stays put while the value moves."""
    if not math.isfinite(value):
        return "–"
    if not 1e-5 <= scale < 1e8:
        return f"{value:.3g}"
    decimals = max(3 - math.floor(math.log10(scale)), 0)
    return f"{value:z.{decimals}f}"


def seconds(time_s: float) -> str:
    return f"{time_s:z.3f}".rstrip("0").rstrip(".")


def sessions(count: int) -> str:
    return ngettext("{count:,} session", "{count:,} sessions", count).format(count=count)


def channels(streams: Sequence[Stream]) -> str:
    count = sum(len(stream.channels) for stream in streams)
    rates = " / ".join(
        f"{rate_hz / 1000:.4g} kHz" if rate_hz >= 1000 else f"{rate_hz:.4g} Hz"
        for rate_hz in sorted({stream.rate_hz for stream in streams}, reverse=True)
    )
    text = ngettext("{count} channel at {rates}", "{count} channels at {rates}", count)
    return text.format(count=count, rates=rates)


def gaps(count: int) -> str:
    if not count:
        return _("no gaps")
    return ngettext("{count:,} gap", "{count:,} gaps", count).format(count=count)
