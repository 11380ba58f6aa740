"""Which bearing a run used and how fast it turned, as its own description gives them."""

from collections.abc import Mapping

from acquisition.sessions.tags import tag_value
from analysis.engines.bearing.channels import tagged_rpm
from configs.bearings import find_bearing
from resources.messages import UserError, _

# These come first. They serve where `bearing` names the specimen, and where the speed channel
# measures another shaft.
TYPE_TAG, SHAFT_TAG = "bearing_type", "bearing_rpm"
_TYPE_DIGITS = 3  # A name with fewer, such as B1, is a specimen's.


def bearing_of(tags: Mapping[str, str], of_rig: str, of_model: str = "") -> tuple[str, str]:
    """The bearing and where it came from. A type that is not known is never passed over."""
    if text := tag_value(tags, TYPE_TAG):
        return text, _tag(TYPE_TAG)
    if sum(map(str.isdigit, text := tag_value(tags, "bearing"))) >= _TYPE_DIGITS or _is_known(text):
        return text, _tag("bearing")
    if of_rig:
        return of_rig, _("the rig")
    return of_model, _("the model") if of_model else ""


def bearing_tag(tags: Mapping[str, str]) -> str:
    """Where a typed bearing is kept. It never replaces what may be a specimen's name."""
    text = tag_value(tags, "bearing")
    return TYPE_TAG if tag_value(tags, TYPE_TAG) or (text and not _is_known(text)) else "bearing"


def speed_tag(tags: Mapping[str, str], is_measured: bool) -> str:
    """The tag that decides the speed, or would if the run had it. `rpm` yields to a channel."""
    if is_measured or tag_value(tags, SHAFT_TAG):
        return SHAFT_TAG
    return next((name for name, value in tags.items() if tagged_rpm({name: value})), "rpm")


def speed_of(tags: Mapping[str, str], is_measured: bool) -> tuple[float | None, str]:
    """The rpm that the tags give and where it came from; None if it is left to the channel."""
    name = speed_tag(tags, is_measured)
    rpm = tagged_rpm({"rpm": tag_value(tags, name)})
    return rpm, _tag(name) if rpm else ""


def from_channel(name: str) -> str:
    return _("the channel “{name}”").format(name=name)


def _tag(name: str) -> str:
    return _("the tag “{name}”").format(name=name)


def _is_known(text: str) -> bool:
    try:
        return find_bearing(text) is not None
    except UserError:
        return False
