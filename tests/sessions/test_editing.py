from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.sessions import labels as rules
from acquisition.sessions import lock
from acquisition.sessions.history import History
from acquisition.sessions.library import edit_session, list_sessions, session_paths, store_session
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.session import load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.tags import renamed_tag, shared_tags, with_tag
from acquisition.sessions.trash import empty_trash, move_to_trash, restore, trash_folder
from resources.messages import UserError
from resources.progress import Progress


def labels(*spans, origin="operator"):
    return [Label(label=n, start_s=start, end_s=end, origin=origin) for n, start, end in spans]


def store(library, name, **tags):
    stream = Stream(name="s", rate_hz=1, channels=(Channel(name="x"),))
    metadata = Metadata(name=name, origin="recorded", streams=[stream], tags=tags)
    return store_session(library, metadata, [Block(0, np.ones((1, 20)))])


def tagging(key, value):
    return lambda _path, data: {"tags": with_tag(data.tags, key, value)}


def test_a_shared_edge_moves_both_labels():
    both = labels(("a", 0, 10), ("b", 10, 20))
    assert rules.trimmed(both, both[0], 0, 6, 20) == labels(("a", 0, 6), ("b", 6, 20))
    assert rules.trimmed(both, both[0], 0, 14, 20) == labels(("a", 0, 14), ("b", 14, 20))
    assert rules.trimmed(both, both[1], 13, 18, 20) == labels(("a", 0, 13), ("b", 13, 18))


def test_a_moved_label_keeps_its_length_at_the_sessions_end():
    both = labels(("a", 0, 5), ("b", 10, 20))
    assert rules.moved(both, both[0], 99, 20) == labels(("b", 10, 15), ("a", 15, 20))


def test_accepting_keeps_the_origin_and_every_exclusion():
    old = labels(("a", 0, 8), ("exclude", 8, 10))
    assert rules.accepted(old, labels(("b", 5, 20), origin="markers")) == [
        *labels(("a", 0, 5)),
        *labels(("b", 5, 8), origin="markers"),
        old[1],
        *labels(("b", 10, 20), origin="markers"),
    ]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 18), st.integers(1, 9)), max_size=12))
def test_no_edit_makes_labels_overlap_or_leave_the_session(steps):
    now = labels(("a", 0, 6), ("b", 6, 13), ("c", 15, 20))
    for kind, time_s, length_s in steps:
        one = now[time_s % len(now)]
        now = [
            rules.moved(now, one, time_s - 9, 20),
            rules.trimmed(now, one, time_s, time_s + length_s, 20),
            rules.split(now, time_s),
            rules.accepted(now, labels(("p", time_s, min(time_s + length_s, 20)))),
        ][kind]
        assert all(0 <= label.start_s < label.end_s <= 20 for label in now)
        assert all(a.end_s <= b.start_s for a, b in pairwise(now))


def test_tags_of_many():
    assert shared_tags([{"a": "1", "b": "1", "c": "1"}, {"a": "1", "b": "2"}]) == {
        "a": "1",
        "b": None,
        "c": None,
    }
    assert with_tag({"Plot": "1"}, " plot ", " 2 ") == {"Plot": "2"}
    with pytest.raises(UserError, match="already"):
        renamed_tag({"a": "1", "b": "2"}, "a", "B")


def test_one_undo_gives_each_session_its_own_tags_back(tmp_path):
    paths, history = [store(tmp_path, "a", plot="1"), store(tmp_path, "b")], History()
    held = lock.hold(recording := store(tmp_path, "c"))
    edited = history.change([recording, *paths], tagging("plot", "7"))
    lock.release(held)
    assert edited.paths == paths
    assert "still being recorded" in edited.problems[0]
    history.undo()
    assert [load_metadata(path).tags for path in paths] == [{"plot": "1"}, {}]
    history.redo()
    assert [load_metadata(path).tags for path in paths] == [{"plot": "7"}] * 2


def test_undo_does_not_overwrite_a_later_change_from_elsewhere(tmp_path):
    path, history = store(tmp_path, "a"), History()
    history.change([path], tagging("plot", "7"))
    edit_session(path, tags={"plot": "7", "keep": "no"})
    assert history.undo().problems
    assert load_metadata(path).tags == {"plot": "7", "keep": "no"}


def test_a_stopped_change_can_be_undone(tmp_path):
    paths, history = [store(tmp_path, name) for name in "abc"], History()
    stop = Progress(is_cancelled=lambda: bool(load_metadata(paths[1]).tags))
    assert history.change(paths, tagging("plot", "7"), stop).paths == paths[:2]
    assert history.undo().paths == paths[:2]
    assert not any(load_metadata(path).tags for path in paths)


def test_a_second_listing_reads_only_what_has_changed(tmp_path):
    paths = [store(tmp_path, name) for name in "ab"]
    first = list_sessions(tmp_path)
    edit_session(paths[1], name="c")
    second = list_sessions(tmp_path, known=first)
    assert second[0] is first[0]
    assert second[1].metadata.name == "c"


def test_the_trash_keeps_namesakes_apart_and_restores_them(tmp_path):
    trashed = [move_to_trash([store(tmp_path, "run", take=n)]).paths[0] for n in "12"]
    assert session_paths(tmp_path) == []
    store(tmp_path, "run", take="3")
    assert not restore(trashed).problems
    assert sorted(entry.metadata.tags["take"] for entry in list_sessions(tmp_path)) == list("123")


def test_only_finished_sessions_go_to_the_trash_and_only_the_trash_is_erased(tmp_path):
    recording, done, other = store(tmp_path, "a"), store(tmp_path, "b"), tmp_path / "photos"
    other.mkdir()
    held = lock.hold(recording)
    assert len(move_to_trash([recording, done, other]).problems) == 2
    lock.release(held)
    empty_trash(tmp_path)
    assert sorted(tmp_path.iterdir()) == [trash_folder(tmp_path), recording, other]
    assert not list(trash_folder(tmp_path).iterdir())
