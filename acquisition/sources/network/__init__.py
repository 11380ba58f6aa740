"""Programs and instruments that send samples over TCP or UDP."""

from acquisition.sources.network.tcp import TcpSource
from acquisition.sources.network.udp import UdpSource

__all__ = ["TcpSource", "UdpSource"]
