"""NI-DAQmx cards and CompactDAQ modules."""

from acquisition.sources.ni.settings import NiChannel, NiSettings

__all__ = ["NiChannel", "NiSettings"]
