"""NI-DAQmx cards and CompactDAQ modules. nidaqmx is imported only once a source is built."""

from acquisition.sources.ni.settings import NiChannel, NiSettings
from acquisition.sources.ni.source import NiSource

__all__ = ["NiChannel", "NiSettings", "NiSource"]
