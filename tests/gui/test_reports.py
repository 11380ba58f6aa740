"""Reports, read back as their readers would."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QByteArray
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QPushButton

from acquisition.campaigns.plan import make_plan, plan_file, planned_runs, save_plan
from acquisition.sessions.corrections import with_correction
from acquisition.sessions.description import save_metadata
from acquisition.sessions.library import edit_session, list_sessions
from acquisition.sessions.metadata import AlarmEvent, Marker
from acquisition.sessions.session import Session, load_metadata, sample_files
from acquisition.sessions.streams import Block
from acquisition.sessions.verdicts import ModelIdentity, Verdict, VerdictWriter
from analysis.actions import diagnose, train
from analysis.assessment import cases_to_test
from analysis.batch.runs import diagnose_runs, grouped
from analysis.model_store import read_card
from configs.trial_schemes import load_scheme
from gui.reports import ask_report
from gui.reports.campaign_runs import read_runs
from gui.reports.document import Table
from gui.reports.paper import add_font_collections, lacking_glyphs
from gui.reports.pdf import HEIGHT, paginate
from gui.reports.samples import traces_of
from gui.reports.typesetting import WIDTH, Strip, strips
from gui.reports.writing import write_report
from gui.theme import theme
from resources.messages import UserError
from resources.progress import SILENT, Cancelled, Progress
from tests.analysis.conftest import Bench, Shaker

pytestmark = pytest.mark.usefixtures("qapp")
MARKUP = '<script>alert(1)</script><img src="x"> & {{ 7*7 }} {0}'
CHINESE = "滚筒扭矩"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.rows, self.text, self._in_cell = set(), [], [], "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def row(self, first):
        return next(row[1:] for row in self.rows if row[0] == first)

    def pictures(self):
        encoded = [source.partition(",")[2] for source in self.sources if source[0] != "#"]
        return [QImage.fromData(QByteArray.fromBase64(text.encode())) for text in encoded]


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def samples_sha256(session):
    return sha256(b"".join(file.read_bytes() for file in sample_files(session)))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "library")


@pytest.fixture
def page(tmp_path):
    return lambda *paths, model=None: Page(write_report(paths, tmp_path / "r.html", model).report)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train("temporal-rules", Bench(folder / "trials").trials(3), folder / "drum.rigmodel")
    return folder / "drum.rigmodel"


@pytest.fixture
def eventful(bench):
    values = bench.signal(seed=9)
    values[0, 100:150] = np.nan
    path = bench.store(values, "eventful", bench.LEVELS, {"crop": MARKUP, "部件": CHINESE})
    data = load_metadata(path)
    data.name, data.simulated = MARKUP, True
    data.markers = [Marker(time_s=12.5, text=MARKUP)]
    data.alarms = [AlarmEvent(channel="drum speed", severity="critical", text="slow", start_s=21)]
    channel = {"name": "drum torque", "unit": "N·m", "scale": 12.3456789, "tare": 0.5}
    data.rig = {"name": "Torque box", "sources": [{"kind": "serial", "channels": [channel]}]}
    step = {"level": "slight", "conditions": {"feed_kg_s": 6.5}}
    data.tags["scheme"], data.rig["schemes"] = "7", [{"tag": "7", "steps": [step]}]
    save_metadata(path, data)
    edit_session(path, corrections=with_correction(data, "drum speed", 2.0, 0.0))
    return path


def test_a_run_report_states_what_was_stored(eventful, bench, page):
    report, speed = page(eventful), 2 * bench.signal(seed=9)[1]
    assert report.row("Data checksum (SHA-256)") == [samples_sha256(eventful)]
    assert report.row("部件") == [CHINESE]
    stated = [float(cell) for cell in report.row("drum speed")[3:6]]
    assert stated == pytest.approx([speed.min(), speed.mean(), speed.max()], rel=1e-3)
    assert report.row("2") == ["3", "1 s", "drum torque"]
    assert report.row("21") == ["still on", "never", "critical", "slow"]
    assert report.row("10") == ["20", "slight", "operator"]
    assert ["drum torque", "N·m", "12.3456789", "0", "0.5", ""] in report.rows
    assert report.row("slight") == ["feed 6.5 kg/s"]
    assert "drum speed × 2 rpm" in report.text
    assert "SIMULATED DATA" in report.text


def test_users_text_stays_text_and_nothing_is_fetched(eventful, page):
    for report in (page(eventful), page(eventful.parent)):
        assert MARKUP in report.text
        assert not report.tags & {"script", "link", "iframe", "object"}
        assert all(source.startswith(("#", "data:image/png")) for source in report.sources)
        assert "url(" not in report.text


@pytest.mark.parametrize(
    "values",
    [np.empty((2, 0)), np.ones((2, 1)), np.full((2, 900), np.nan), np.full((2, 900), np.inf)],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_runs_with_nothing_to_draw_are_still_reported(values, bench, page):
    blocks = [Block(0, values)] * bool(values.size)
    runs = [bench.store_streams([bench.stream(bench.CHANNELS, 50)], blocks) for _twice in "12"]
    assert page(runs[0]).row("drum speed")[2] == str(np.isfinite(values[1]).sum())
    assert page(*runs).rows[-1][-1] == samples_sha256(runs[1])[:8]


def test_plots_are_light_whatever_the_window(bench, page):
    theme.apply("dark")
    report = page(bench.store(bench.signal()))
    [picture] = report.pictures()
    shades = np.frombuffer(picture.constBits(), np.uint8).reshape(-1, 4)[:, :3]
    assert shades.mean() > 200
    assert (np.ptp(shades, axis=1) > 100).mean() > 0.003  # The coloured traces.
    assert theme.name == "dark"
    assert "SIMULATED" not in report.text


def test_verdicts_are_those_of_diagnose_and_reporting_changes_nothing(bench, model, page):
    run = bench.store(bench.signal(seed=40))
    before = files_in(model.parent) | files_in(run)
    report = page(run, model=model)
    assert files_in(model.parent) | files_in(run) == before
    [diagnosis] = diagnose(model, [run], review=False)
    for level in bench.LEVELS:
        assert int(report.row(level)[0]) == sum(w.verdict == level for w in diagnosis.windows)
        assert f"Evidence for “{level}”" in report.text
    assert report.row("Model checksum (SHA-256)") == [sha256(model.read_bytes())]
    assert report.row("Model") == ["drum.rigmodel, version 1 (Temporal rules)"]
    assert "trained on this run" not in report.text
    learnt = model.parent / "trials" / "trial 0"
    assert "trained on this run" in page(learnt, model=model).text
    copy = shutil.copytree(learnt, bench.library / learnt.name)
    assert "was trained on this run" in page(copy, model=model).text


@pytest.mark.parametrize(
    ("engine", "rig", "settings", "parts"),
    [
        ("temporal-rules", Bench, {}, ["Rules", "The first rule for each verdict"]),
        ("quality-rules", Bench, {}, ["Rules"]),
        ("open-set", Shaker, {"trials": 2}, ["With the guard", "Without the guard", "Regions"]),
        ("bearing", Shaker, {"n_modes": 3, "alpha": 500, "epochs": 1}, ["Network", "Stockwell"]),
    ],
)
def test_every_engine_is_reported(engine, rig, settings, parts, tmp_path, page):
    trials, path = rig(tmp_path / "trials").trials(2), tmp_path / "any name"
    card = train(engine, trials, path, settings=settings)
    report = page(path)
    assert all(part in report.text for part in [*parts, card.evaluation.protocol])
    assert f"{(card.evaluation.guarded or card.evaluation).accuracy:.1%} right" in report.text
    assert all(rule.text in report.text for rule in (card.rules.rules if card.rules else [])[:100])
    lines = "".join(sorted(samples_sha256(trial) + "\n" for trial in trials))
    assert report.row("Data checksum (SHA-256)") == [sha256(lines.encode())]
    assert len(page(trials[0], model=path).pictures()) > 3
    shutil.rmtree(trials[0])
    assert page(path).row("Data checksum (SHA-256)") == [sha256(lines.encode())]


def test_live_verdicts_are_shown_as_stored_without_their_model(eventful, page):
    writer, said = VerdictWriter(eventful), ["normal", "normal", "skipped", "severe"]
    writer.add(
        ModelIdentity(name=MARKUP, version=3, checksum="ab" * 32, engine="bearing", classes=said),
        [
            Verdict(start_s=k, end_s=k + 1, verdict=v, best=v, reason="why")
            for k, v in enumerate(said)
        ],
    )
    writer.sync()
    report = page(eventful)
    assert f"{MARKUP}, version 3" in report.text
    assert report.row("Model checksum (SHA-256)") == ["ab" * 32]
    assert ["0", "2", "normal", "why"] in report.rows
    assert report.row("severe") == ["1", "1", "25.0%", "0", "4"]
    assert ["Verdict", "severe"] in report.rows
    assert [MARKUP, "3", "ab" * 6, "normal", "1", "2"] in page(eventful.parent).rows


def test_a_campaign_goes_on_past_bad_sessions_and_names_them(bench, model, page):
    runs = bench.steady_runs(2)
    bench.store(bench.signal(), "other rig", channels=[("oil", "°C"), ("fan", "Hz")])
    (bench.library / "lost").mkdir()
    (bench.library / "lost" / "session.json").write_text("{")
    [file] = sample_files(runs[0])
    file.write_bytes(file.read_bytes()[:-100])
    report = page(bench.library, model=model)
    assert "damaged" in report.row("lost")[0]
    assert any(row[1] == "normal 0" and "damaged" in row[2] for row in report.rows if row[2:])
    listed = {row[1]: row for row in report.rows[-7:]}
    assert [listed[name][3] for name in ("slight 1", "severe 0", "other rig")] == [
        "slight",
        "severe",
        "no-data",
    ]
    assert listed["severe 1"][-1] == samples_sha256(runs[-1])[:8]
    assert report.row("state") == ["6", "normal (2), slight (2), severe (2)"]


def test_coverage_crosses_two_tags_and_lone_channels_make_one_trend(bench, page):
    for k, (fault, load) in enumerate([("a", "0"), ("a", "0"), ("a", "1"), ("b", "1")]):
        tags = {"fault": fault, "echo": fault * 2, "load": load}
        bench.store(bench.signal(seed=k)[:1], f"file {k}", tags=tags, channels=[(f"X{k}", "g")])
    report = page(bench.library)
    assert (report.row("a"), report.row("b")) == (["2", "1"], ["–", "1"])
    assert len(report.pictures()) == 1


def test_a_run_that_was_set_aside_is_listed_apart_and_counted_nowhere(bench, model, page):
    runs = bench.steady_runs(1)
    before = page(bench.library, model=model)
    aside = bench.store(
        bench.signal(["severe"], 7), "botched", ["severe"], {"state": "x", "keep": "no"}
    )
    after = page(bench.library, model=model)
    assert [row for row in after.rows if row not in before.rows] == [
        ["Session", "Started", "Length"],
        ["botched", "", "10 s"],
    ]
    assert after.row("severe")[:2] == ["1", "33.3%"]
    assert after.pictures() == before.pictures()
    [group] = grouped(diagnose_runs(model, [runs[0], aside]), "keep")
    assert group.shares() == {"normal": 1}
    kept = bench.store(bench.signal(seed=8), "kept", bench.LEVELS)
    assert [case.path for case in cases_to_test(read_card(model), [kept, aside])[0]] == [kept]
    with pytest.raises(UserError, match="set aside do not count"):
        page(aside, aside)


def trends_of(bench, channels):
    for k, (*channel, value) in enumerate(channels):
        bench.store(np.full((1, 50), float(value)), f"run {k}", channels=[channel])
    trends = {}
    for run in read_runs(list_sessions(bench.library), SILENT)[0]:
        for key, channel in run.channels.items():
            trends.setdefault(key, []).append(round(channel.mean, 6))
    return trends


def test_one_channel_under_six_names_is_one_trend_of_all_runs(bench, page):
    channels = [*[("P", "MPa", 2)] * 6, *[("rail", "bar", 20)] * 3, *[("p1", "MPa", 2)] * 2]
    channels += [("ai0", "kPa", 2000), ("压力", "MPa", 2), ("x", "MPa", 2)]
    assert trends_of(bench, channels) == {("Each run's one channel", "MPa"): [2] * 14}
    assert len(page(bench.library).pictures()) == 1


def test_a_trend_never_mixes_quantities_and_names_what_it_cannot_draw(bench, page):
    channels = [("a", "g", 1), ("b", "g", 1), ("c", "m/s²", 9.80665), ("load", "kg", 5)]
    channels += [("oil", "°C", 100), ("Oil", "°C", 100), ("oil", "°F", 212), ("oil", "", 100)]
    assert trends_of(bench, [*channels, ("raw", "", 7)]) == {
        ("Each run's one channel", "g"): [1, 1, 1],
        ("load", "kg"): [5],
        ("oil", "°C"): [100] * 4,
        ("raw", ""): [7],
    }
    assert "only one run has them: load (kg), raw." in page(bench.library).text


def test_runs_with_no_start_are_in_the_order_of_their_names(bench, page):
    for number in (10, 2, 1):
        bench.store(bench.signal(), f"cycle {number}")
    assert [row[1] for row in page(bench.library).rows[-3:]] == ["cycle 1", "cycle 2", "cycle 10"]


def test_a_retrained_model_leaves_an_old_report_as_it_was(bench, tmp_path):
    trials, path = bench.trials(3), tmp_path / "drum.rigmodel"
    train("temporal-rules", trials[:2], path)
    old = write_report([path], tmp_path / "old.html")
    before = old.report.read_bytes()
    train("temporal-rules", trials, path)
    new = write_report([path], tmp_path / "new.html")
    assert old.report.read_bytes() == before
    assert old.model_sha256 != new.model_sha256 and old.data_sha256 != new.data_sha256


def test_a_run_list_reports_its_own_runs_and_what_is_owed(bench, page):
    plan = make_plan("June", load_scheme("bearing-loads").model_copy(update={"asks": []}), [], 2)
    save_plan(bench.library, plan)
    planned = planned_runs(plan)
    bench.store(bench.signal(), "planned", tags=planned[0].tags)
    bench.store(bench.signal(), "stranger")
    report = page(plan_file(bench.library, "June"))
    assert f"1 of {len(planned)} planned runs are done" in report.text
    assert planned[1].title in report.text
    assert "stranger" not in report.text


def test_a_long_run_is_thinned_to_a_page_and_keeps_its_spike(bench):
    def blocks():
        for second in range(600):
            yield Block(
                0, np.full((1, 2000), 0.0) + (np.arange(2000) == 7) * (second == 333), second * 2000
            )

    path = bench.store_streams([bench.stream([("shake", "g")], 2000)], blocks())
    [trace] = traces_of(Session(path), (0, 600), SILENT)
    assert len(trace) < 3500
    assert trace.times_s[trace.high[0].argmax()] == pytest.approx(333, abs=0.3)
    assert trace.extent() == (0, 1)


@pytest.mark.parametrize("suffix", [".pdf", ".html"])
def test_a_cancelled_report_leaves_the_old_file_and_nothing_else(eventful, tmp_path, suffix):
    out, calls = tmp_path / "out" / f"r{suffix}", []
    write_report([eventful], out, progress=Progress(lambda share, _activity: calls.append(share)))
    assert np.diff(calls).min() > -1e-9
    before = files_in(out.parent)
    for last in (0, len(calls) // 2, len(calls) - 1):
        left = iter(range(last, -1, -1))
        with pytest.raises(Cancelled):
            write_report([eventful], out, None, Progress(is_cancelled=lambda n=left: not next(n)))
        assert files_in(out.parent) == before


def test_mistakes_are_named(eventful, model, tmp_path):
    (tmp_path / "empty").mkdir()
    (table := tmp_path / "table.csv").write_text("a,b\n1,2\n")
    (cut := tmp_path / "cut.rigmodel").write_bytes(model.read_bytes()[:-1])
    for paths, name, used, words in [
        ([eventful], "r.docx", None, ".pdf or .html"),
        ([eventful], "empty", None, "is a folder"),
        ([eventful], "table.csv/r.pdf", None, "cannot be stored"),
        ([eventful], "r.pdf", table, "not a Rigwatch model"),
        ([tmp_path / "nowhere"], "r.pdf", None, "does not exist"),
        ([tmp_path / "empty"], "r.pdf", None, "no sessions"),
        ([table], "r.pdf", None, "import it first"),
        ([cut], "r.pdf", None, "damaged"),
        ([eventful, model], "r.pdf", None, "to itself"),
    ]:
        with pytest.raises(UserError, match=words):
            write_report(paths, tmp_path / name, used)
    assert not list(tmp_path.glob("*r.*"))


@given(st.lists(st.tuples(st.floats(5, 950), st.floats(0, 20), st.booleans()), max_size=40))
def test_pages_hold_every_strip_whole_and_in_order(sizes):
    given_strips = [Strip(*size) for size in sizes]
    pages = paginate(given_strips)
    assert [id(strip) for page in pages for _top, strip in page] == list(map(id, given_strips))
    assert all(top + strip.height <= HEIGHT + 1e-6 for page in pages for top, strip in page)


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=11), st.sampled_from(["<", "><", "<>"]))
def test_no_table_leaves_the_page(lengths, align):
    cells = ["W" * length for length in lengths]
    for strip in strips(Table(["A header"] * len(cells), [cells], align)):
        assert strip.height < HEIGHT
        for place, layout, _colour in strip.words:
            widths = [layout.lineAt(k).naturalTextWidth() for k in range(layout.lineCount())]
            assert place.x() + max(widths, default=0) <= WIDTH


def test_the_command_needs_no_display_and_prints_chinese(eventful, model, tmp_path):
    out = tmp_path / "报告.PDF"
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "DISPLAY": ""}
    command = ["report", eventful, "--out", out, "--model", model, "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "main", *command], env=environment, capture_output=True, check=True
    )
    result = json.loads(done.stdout)
    assert (result["kind"], result["simulated"], result["model_version"]) == ("run", True, 1)
    assert result["data_sha256"] == samples_sha256(eventful)
    assert out.read_bytes().startswith(b"%PDF") and b"/FontFile" in out.read_bytes()
    add_font_collections()
    assert bool(result["notes"]) == bool(lacking_glyphs(CHINESE))
    if result["notes"] or not shutil.which("pdftotext"):
        pytest.skip("reading the pages back needs poppler-utils and a Chinese font")
    text = subprocess.check_output(["pdftotext", "-layout", out, "-"]).decode()
    pages = text.split("\f")[:-1]
    assert CHINESE in text and "<script>" in text
    for number, printed in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in printed and "SIMULATED" in printed


def test_a_letter_that_no_font_has_is_owned_up_to(bench, tmp_path):
    run = bench.store(bench.signal(), tags={"note": "\U00030edd\U0002f9b2\U0002b81d"})
    notes = write_report([run], tmp_path / "r.pdf").notes
    assert len(notes) == 1 and "No font" in notes[0]


def test_the_window_makes_a_report_and_offers_it(open_window, until, eventful, model, monkeypatch):
    shell, out, opened = open_window(wait=False).shell, eventful.parent.parent / "handed", []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    dialog = ask_report(shell, [eventful], model)
    assert not dialog.isModal()
    dialog.format.setCurrentIndex(dialog.format.findData(".html"))
    dialog.report_to(out)
    until(lambda: shell.banners.text("report"))
    next(b for b in shell.banners.findChildren(QPushButton) if b.text() == "Open").click()
    assert opened == [out.with_suffix(".html").as_posix()]
    assert read_card(model).rules.rules[0].text in Page(out.with_suffix(".html")).text
