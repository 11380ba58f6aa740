"""Instruments whose registers are polled over Modbus. Nothing is ever written to them."""

from acquisition.sources.modbus.rtu import ModbusRtuSource
from acquisition.sources.modbus.tcp import ModbusTcpSource

__all__ = ["ModbusRtuSource", "ModbusTcpSource"]
