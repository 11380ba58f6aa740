"""Choosing the sessions to learn from, and reading each of them once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from acquisition.sessions.library import session_paths
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.origins import origins_of
from acquisition.sessions.session import Session, is_session
from analysis.channels import channels_of, listed, locate, name_key
from analysis.classes import is_class, joined
from analysis.engines import default_channels
from analysis.engines.protocol import Example, Reader
from analysis.label_copies import copied_channels, repeats_label
from analysis.ordering import class_order
from analysis.results import ExpectedChannel
from configs.class_order import ClassOrder
from configs.settings import suggest
from configs.trial_schemes import comparable
from resources.messages import UserError, _, explain
from resources.progress import Progress


@dataclass(frozen=True)
class Case:
    """One session as an engine has read it."""

    path: Path
    metadata: Metadata
    example: Example

    @cached_property
    def origins(self) -> set[str]:
        return origins_of(self.path, self.metadata)

    @property
    def classes(self) -> set[str]:
        return {label.label for label in self.example.labels}


def order_among(order: ClassOrder, examples: Iterable[Example]) -> ClassOrder:
    return order.among(label.label for example in examples for label in example.labels)


def order_of(
    sessions: Sequence[Metadata], target: str | None, levels: Sequence[str] = (), healthy: str = ""
) -> ClassOrder:
    names = (label.label.strip() for data in sessions for label in labels_of(data, target))
    return class_order(names, sessions, levels, healthy)


def respelt(labels: list[Label], classes: Iterable[str]) -> list[Label]:
    """With each that differs from a class only in letter case or spaces made that class."""
    spellings = {comparable(name): name for name in classes}
    names = (spellings.get(comparable(label.label), label.label) for label in labels)
    return joined(
        [
            label if name == label.label else label.model_copy(update={"label": name})
            for label, name in zip(labels, names, strict=True)
        ]
    )


def labels_of(metadata: Metadata, target: str | None) -> list[Label]:
    """The classes that a session holds: its interval labels, or else the value of a tag."""
    if target is None:
        return joined([label for label in metadata.labels if is_class(label.label)])
    value = metadata.tags.get(target, "").strip()
    if not is_class(value):
        return []
    # The tag holds throughout, but for the stretches that the operator has struck out.
    struck = [label for label in joined(metadata.labels) if label.label.lower() == "exclude"]
    starts_s = [0.0, *(label.end_s for label in struck)]
    ends_s = [*(label.start_s for label in struck), metadata.duration_s]
    return [
        Label(label=value, start_s=start_s, end_s=end_s)
        for start_s, end_s in zip(starts_s, ends_s, strict=True)
        if end_s > start_s
    ]


def expand(paths: Iterable[Path]) -> list[Path]:
    """Each path once, with a library replaced by its sessions."""
    found = []
    for path in map(Path, paths):
        if not path.exists():
            raise UserError(_("{path} does not exist.").format(path=path))
        is_library = path.is_dir() and not is_session(path)
        found += session_paths(path) if is_library else [path]
    if not found:
        raise UserError(_("There are no sessions here. Record or import some first."))
    return list({path.resolve(): path for path in found}.values())


class Selection:
    """The sessions that can teach `target`. The others are named in `notes`, with the reason."""

    def __init__(
        self,
        paths: list[Path],
        target: str | None,
        channel_names: list[str],
        progress: Progress,
        open_session: Callable[[Path], Any] = Session,
        levels: Sequence[str] = (),
        healthy: str = "",
    ) -> None:
        """Unless they are to be read, sessions may be opened as the library's entries."""
        self._target = target
        self.left_out: dict[str, list[str]] = defaultdict(list)  # Names, by the reason.
        self.sessions: list[Session] = []
        self.copies: list[str] = []  # Channels that only repeat the label.
        for path in progress.each(expand(paths), _("Opening sessions")):
            try:
                session = open_session(path)
                if session.is_recording:
                    raise UserError(_("Still being recorded."))
                if session.metadata.is_set_aside:
                    raise UserError(_("Tagged keep=no."))
                if target is None and _overlap(labels_of(session.metadata, None)):
                    raise UserError(_("Its labels overlap. Put them right in Review."))
                self.sessions.append(session)
            except (UserError, OSError) as error:
                self._leave_out(path, explain(error))
        self._require_sessions()
        self._keep_labelled()
        self.channels = self._choose_channels(channel_names)
        key = name_key(target or "")
        self._drop([c.name for c in self.channels if name_key(c.name) == key and target])
        self._keep_same_rig()
        self._require_sessions()
        described = [session.metadata for session in self.sessions]
        self.order = order_of(described, target, levels, healthy)
        self._require_two_classes()

    @property
    def notes(self) -> list[str]:
        restored = [
            f"{s.path.name}: {s.metadata.restored}" for s in self.sessions if s.metadata.restored
        ]
        return (
            [
                _("Left out: {names}. {reason}").format(names=listed(names), reason=reason)
                for reason, names in self.left_out.items()
            ]
            + self.notes_on_copies
            + restored
        )

    @property
    def notes_on_copies(self) -> list[str]:
        note = _("Left out, since they only repeat the label: {names}.")
        return [note.format(names=listed(self.copies))] if self.copies else []

    def without_copies(self, tags: list[str]) -> list[str]:
        """These tags, but for those that give the class away."""
        classes = [
            (s.metadata.tags, label.label) for s in self.sessions for label in self._labels(s)
        ]
        copies = [
            tag
            for tag in tags
            if repeats_label([(name, comparable(own.get(tag, ""))) for own, name in classes])
        ]
        self.copies += copies
        return [tag for tag in tags if tag not in copies]

    def drop_copies(self, progress: Progress) -> None:
        """Those that their samples give away, whatever they are called."""
        labelled = ((session, self._labels(session)) for session in self.sessions)
        self._drop(copied_channels(self.channels, labelled, progress))

    def read(self, reader: Reader, progress: Progress) -> list[Case]:
        cases, kept, count = [], [], len(self.sessions)
        for index, session in enumerate(self.sessions):
            part = progress.part(index / count, (index + 1) / count)
            part(0, _("Reading sessions"))
            try:
                example = Example(reader.read(session, part), self._labels(session))
            except (UserError, OSError) as error:
                self._leave_out(session.path, explain(error))
                continue
            cases.append(Case(session.path.absolute(), session.metadata, example))
            kept.append(session)
        self.sessions = kept
        self._require_two_classes()
        return cases

    def _labels(self, session: Session) -> list[Label]:
        return respelt(labels_of(session.metadata, self._target), self.order.classes)

    def _drop(self, copies: list[str]) -> None:
        self.copies += copies
        self.channels = [channel for channel in self.channels if channel.name not in copies]
        if not self.channels:
            raise UserError(" ".join([_("No channel is left to learn from."), *self.notes]))

    def _keep_labelled(self) -> None:
        unlabelled = [s for s in self.sessions if not labels_of(s.metadata, self._target)]
        if len(unlabelled) == len(self.sessions):
            raise self._nothing_to_learn()
        reason = _("No interval labels.")
        if self._target is not None:
            reason = _('No class in the tag "{tag}".').format(tag=self._target)
        for session in unlabelled:
            self._leave_out(session.path, reason)
        self.sessions = [s for s in self.sessions if labels_of(s.metadata, self._target)]

    def _nothing_to_learn(self) -> UserError:
        described = [session.metadata for session in self.sessions]
        if self._target is not None:
            return missing_tag(self._target, described)
        message = _("These sessions have no interval labels. Label them, or name a tag to learn.")
        if tags := _tag_names(described):
            message += " " + _("Their tags are: {names}.").format(names=listed(tags))
        return UserError(message)

    def _choose_channels(self, names: list[str]) -> list[ExpectedChannel]:
        """The channels of the rig that most sessions share, of the rigs that have those named."""
        keys = list(dict.fromkeys(map(name_key, names)))
        rigs = [tuple(session.metadata.channels) for session in self.sessions]
        ranked = [rig for rig, _count in Counter(rigs).most_common()]
        rig = max(ranked, key=lambda rig: len({name_key(c.name) for c in rig} & set(keys)))
        channels = channels_of(self.sessions[rigs.index(rig)].metadata)
        present = [channel.name for channel in channels]
        for name in names:
            if name_key(name) not in map(name_key, present):
                message = _('These sessions have no channel "{name}".').format(name=name)
                raise UserError(message + " " + suggest(name, present))
        described = [session.metadata for session in self.sessions]
        keys = keys or [name_key(name) for name in default_channels(present, described)]
        return [channel for channel in channels if name_key(channel.name) in keys]

    def _keep_same_rig(self) -> None:
        offered, self.sessions = self.sessions, []
        for session in offered:
            try:
                locate(self.channels, session.metadata)
                self.sessions.append(session)
            except UserError as error:
                self._leave_out(session.path, str(error))

    def _require_sessions(self) -> None:
        if not self.sessions:
            raise UserError(" ".join([_("None of the sessions can be used."), *self.notes]))

    def _require_two_classes(self) -> None:
        self._require_sessions()
        names = {label.label for session in self.sessions for label in self._labels(session)}
        if len(names) == 1:
            message = _(
                'There is only one class, "{name}", and so nothing to tell apart. '
                "Add sessions or labels of another class."
            )
            raise UserError(" ".join([message.format(name=names.pop()), *self.notes]))

    def _leave_out(self, path: Path, reason: str) -> None:
        self.left_out[reason].append(path.name)


def missing_tag(tag: str, sessions: list[Metadata]) -> UserError:
    names = [name for name in _tag_names(sessions) if name != tag]
    hint = suggest(tag, names) if names else _("Tag them first.")
    return UserError(_('No session has a value for the tag "{tag}".').format(tag=tag) + " " + hint)


def _overlap(labels: list[Label]) -> bool:
    """Only an edit by hand can make them."""
    return any(later.start_s < earlier.end_s - 1e-6 for earlier, later in pairwise(labels))


def _tag_names(sessions: list[Metadata]) -> list[str]:
    return sorted({name for metadata in sessions for name in metadata.tags})
