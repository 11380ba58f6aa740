"""The driver's errors, sorted by whether trying again can help, and put into plain words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nidaqmx.errors import (
    DaqError,
    DaqFunctionNotSupportedError,
    DaqNotFoundError,
    DaqNotSupportedError,
)

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni.settings import NiChannel
from resources.messages import UserError, _

TIMEOUT = -200284
NO_SUCH_PROPERTY = -200452
_OVERRUN = {-200279, -200361, -200010, -201314}
REMOVED = {-200045, -201003, -88705, -88708, -88709, -50405, -200324}
_HELD = {-50103, -200022, -89137}
_NO_ROUTE = {-89120, -89121, -89125, -89136}
# Bad configuration, and the setting to blame if the driver names no property.
_REFUSED = {
    -200077: "",
    NO_SUCH_PROPERTY: "",
    -200220: "terminal",
    -200170: "terminal",
    -200559: "terminal",
    -200431: "measure",
    -200332: "rate_hz",
    -200081: "rate_hz",
    -201208: "rate_hz",
}
# The driver's text may be in any language, but its property names are not translated.
_SETTING_OF_PROPERTY = {
    "DAQmx_AI_Max": "range_max",
    "DAQmx_AI_Min": "range_min",
    "DAQmx_AI_TermCfg": "wiring",
    "DAQmx_AI_Coupling": "coupling",
    "DAQmx_AI_Excit_Src": "external_excitation",
    "DAQmx_AI_Excit_Val": "excitation_v",
    "DAQmx_AI_Bridge_Cfg": "bridge",
    "DAQmx_AI_Bridge_NomResistance": "bridge_ohm",
    "DAQmx_AI_CurrentShunt": "shunt_ohm",
    "DAQmx_AI_MeasType": "measure",
    "DAQmx_CI_CountEdges_Term": "pulse_input",
    "DAQmx_CI_CountEdges_ActiveEdge": "edge",
    "DAQmx_CI_CountEdges_DigFltr": "debounce_us",
    "DAQmx_SampClk_Rate": "rate_hz",
    "DAQmx_CO_Pulse_Freq": "rate_hz",
    "DAQmx_DigEdge_StartTrig_Src": "shared_start",
    "DAQmx_Exported_StartTrig": "start_output",
    "DAQmx_CO_Pulse_Term": "start_output",
    "DAQmx_Buf_Input": "buffer_s",
}


@contextmanager
def plain_errors(channels: Sequence[NiChannel] = ()) -> Iterator[None]:
    """Raise only `UserError`, with no driver error chained: those cannot be unpickled."""
    try:
        yield
    except DaqNotFoundError, DaqNotSupportedError:
        raise Misconfigured(
            _(
                "The NI-DAQmx driver is not installed. Install it from ni.com, then start "
                "Rigwatch again. Other sources work without it."
            )
        ) from None
    except DaqFunctionNotSupportedError:
        raise Misconfigured(_("The NI-DAQmx driver is too old. Update it from ni.com.")) from None
    except DaqError as error:
        raise _explain(error.error_code, " ".join(str(error).split()), channels) from None


def _explain(code: int, text: str, channels: Sequence[NiChannel]) -> UserError:
    if code in _REFUSED or code in _NO_ROUTE:
        return Misconfigured(f"{_blame(code, text, channels)} {_quote(text)}")
    if code in _OVERRUN:
        problem = _(
            "Samples came faster than they were read, and some were lost. "
            "If it happens again, lower the rate or close other programs."
        )
    elif code in REMOVED:
        problem = _("The card was unplugged or lost power. Check its cable and its supply.")
    elif code in _HELD:
        problem = _(
            "The card is held by another program, such as LabVIEW or NI MAX, or by another "
            "source of this rig. Close that program, or put the card's channels in one source."
        )
    else:
        return UserError(_quote(text))
    return UserError(f"{problem} (NI-DAQmx {code})")


def _blame(code: int, text: str, channels: Sequence[NiChannel]) -> str:
    named = [c for c in channels if re.search(rf"(?i)\b{re.escape(c.terminal)}\b", text)]
    blamed = (setting for name, setting in _SETTING_OF_PROPERTY.items() if name in text)
    setting = next(blamed, _REFUSED.get(code, ""))
    if setting == "shared_start":
        return _(
            "The cards cannot share a start this way. Join the first card's start_output to an "
            "input pin of each other card, name that in start_line, and set "
            'shared_start to "wire", or set it to "software".'
        )
    if setting == "start_output":
        return _(
            "The first card cannot send the start on this pin. Set start_output to a pin that can "
            "be an output, such as PFI4 on a USB-621x, or cDAQ1Mod4/PFI4 on a digital module."
        )
    if not setting:
        return _("The card refuses these settings.")
    if len(named) != 1:
        return _('The card refuses the setting "{setting}".').format(setting=setting)
    if named[0].measure == "iepe" and "excit" in setting:
        setting = "iepe_ma"
    return _('The card refuses the setting "{setting}" of {channel}.').format(
        setting=setting, channel=named[0].name
    )


def _quote(text: str) -> str:
    return _("NI-DAQmx says: {text}").format(text=text)
