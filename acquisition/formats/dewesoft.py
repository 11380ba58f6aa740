"""Dewesoft data files, through the maker's reader."""

from pathlib import Path

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.file_tags import add_file_tags
from acquisition.formats.libraries import extra, reading
from acquisition.formats.opened import OpenedFile
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Spool
from acquisition.formats.timing import Times, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import _
from resources.progress import Progress

_NOT_REAL = ("dtComplexSingle", "dtComplexDouble", "dtText", "dtBinary")


def read_dewesoft(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    library = extra("dwdatareader", "dewesoft", path)
    groups, notes, spool = [], list[str](), Spool()
    empty, unusable, refused = [], [], dict[str, list[str]]()
    with reading(path, _("a Dewesoft file"), notes), library.DWFile(str(path)) as file:
        origin, about = file.info.start_store_time, {}
        try:
            about = file.header
        except library.DWError as error:  # Such as a very long entry. The samples matter more.
            notes.append(_("The file's reader warns: {warning}").format(warning=error))
        for source in progress.each(
            list(file.values()), _("Reading {file}").format(file=path.name)
        ):
            if not source.number_of_samples:
                empty.append(source.name)
            elif source.array_size != 1 or source.data_type.name in _NOT_REAL:
                unusable.append(source.name)
            else:
                try:
                    times_s, values = source.scaled()
                except library.DWError as error:
                    why = _('the maker\'s reader says "{error}"')
                    said = str(error).splitlines()[-1]
                    refused.setdefault(why.format(error=said), []).append(source.name)
                    continue
                own = [Channel(name=source.name, unit=source.unit)], spool.keep(values)
                where = f"{path.name}, {source.name}"
                groups += signals_at(
                    Times(times_s, 1.0, origin), *own, options.rate_hz, where, notes
                )
    reasons = {
        _("they are empty"): empty,
        _("they are text or arrays"): unusable,
        **refused,
    }
    recording = assemble(path, groups, options.channels, notes + left_out(reasons))
    add_file_tags(recording.metadata, about.items())
    return recording
