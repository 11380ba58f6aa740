"""What came of copying or verifying, in the same words for the window and the command line."""

from acquisition.campaigns.checksums import Verified
from acquisition.campaigns.copying import Copied
from resources.messages import _, ngettext


def summary(result: Copied | Verified) -> str:
    count = result.sessions
    sessions = ngettext("{count:,} session", "{count:,} sessions", count).format(count=count)
    if result.problems:
        count = len(result.problems)
        text = ngettext(
            "The copy in {folder} is NOT complete and sound: {count:,} problem.",
            "The copy in {folder} is NOT complete and sound: {count:,} problems.",
            count,
        )
        return text.format(folder=result.folder, count=count)
    text = _("Verified {sessions}, {size:,.1f} MB, in {folder}.").format(
        sessions=sessions, size=result.bytes / 1e6, folder=result.folder
    )
    if isinstance(result, Copied):
        detail = _(
            "Of sessions and run lists, {new:,} new, {updated:,} updated, {same:,} as before."
        )
        new, updated, same = map(len, (result.copied, result.updated, result.unchanged))
        return f"{text} {detail.format(new=new, updated=updated, same=same)}"
    if result.unlisted:
        detail = _("Not checked, having come there some other way: {names}.")
        return f"{text} {detail.format(names=', '.join(result.unlisted))}"
    return text
