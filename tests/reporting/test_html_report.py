import copy
import random

import pytest
from browser import CHROMIUM_PATH, DRIVER_PATH, launch_browser
from sample_datasets import HOSTILE, build_hostile, build_rows, build_spec, make_garden_spec, make_many_tools_spec

from commandset.reporting.html_report import compute_histogram, estimate_padding_fraction, render_html_report
from commandset.storage.dataset import open_dataset_directory

# The lowest contrast ratio of any visible text against the nearest opaque background behind it.
MIN_CONTRAST_SCRIPT = """(() => {
  const getLuminance = color => {
    const [r, g, b] = color.match(/[\\d.]+/g).map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const getBackground = e => {
    const color = getComputedStyle(e).backgroundColor;
    return color.startsWith("rgba") ? getBackground(e.parentElement) : color;
  };
  return Math.min(...[...document.querySelectorAll("body *")]
    .filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
    .map(e => getLuminance(getComputedStyle(e).color) / getLuminance(getBackground(e)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
})()"""
VISIBLE_TOOL_COUNT_SCRIPT = "[...document.querySelectorAll('#tools tbody tr')].filter(row => row.offsetParent).length"


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM_PATH and DRIVER_PATH):
        pytest.skip("needs chromium and chromedriver on PATH")
    with launch_browser() as instance:
        yield instance


@pytest.fixture(scope="module")
def directories(default_directory, tmp_path_factory):
    return {
        "default": default_directory,
        "large": build_spec(tmp_path_factory.mktemp("large") / "out", make_many_tools_spec(150)).folder,
        "hostile": build_hostile(tmp_path_factory.mktemp("hostile") / "out").folder,
    }


def get_texts(browser, selector):
    return browser.evaluate_script(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent.trim())")


def test_page_shows_report_statistics(browser, default_directory):
    report = open_dataset_directory(default_directory).read_report()
    browser.open_page(default_directory / "report.html")
    assert get_texts(browser, "#tools tfoot th")[1:5] == ["773", "97", "97", "89"]
    counts = [str(tools["move_to"]) for tools in report["tools_by_split"].values()]
    assert get_texts(browser, "#tools tbody tr:first-child > *")[:5] == ["move_to", *counts]
    titles = browser.evaluate_script("[...document.querySelectorAll('.chart i')].map(bar => bar.title)")
    assert sum(int(title.split(": ")[1]) for title in titles) == 1056
    assert f"{report['padding_waste']:.0%}" in get_texts(browser, "#lengths")[0]
    assert "move_to.bay" in get_texts(browser, "#arguments tbody code")


def test_samples_highlight_supervised_characters(browser, default_directory):
    samples = open_dataset_directory(default_directory).read_report()["samples"]
    browser.open_page(default_directory / "report.html")
    displayed = set(zip(get_texts(browser, ".sample .prompt"), get_texts(browser, ".sample mark"), strict=True))
    assert displayed == {(row["text"] + "\\n=>", row["target"] + "END") for row in samples}


@pytest.mark.parametrize("name", ["default", "large", "hostile"])
@pytest.mark.parametrize("width", [320, 768, 1400])
def test_page_has_no_horizontal_overflow(browser, directories, name, width):
    browser.open_page(directories[name] / "report.html", width)
    browser.evaluate_script("document.querySelectorAll('.unfold, details:not([open]) summary').forEach(e => e.click())")
    assert browser.evaluate_script("document.documentElement.scrollWidth") <= width


def test_color_schemes_differ_and_meet_contrast_ratio(browser, directories):
    backgrounds = set()
    for scheme in ("light", "dark"):
        browser.open_page(directories["default"] / "report.html", scheme=scheme)
        backgrounds.add(browser.evaluate_script("getComputedStyle(document.body).backgroundColor"))
        assert browser.evaluate_script(MIN_CONTRAST_SCRIPT) >= 4.5
    assert len(backgrounds) == 2


def test_long_tool_table_collapses_and_expands(browser, directories):
    page = directories["large"] / "report.html"
    assert page.stat().st_size < 300_000
    browser.open_page(page)
    assert browser.evaluate_script(VISIBLE_TOOL_COUNT_SCRIPT) == 12
    browser.evaluate_script("document.querySelector('#tools .unfold').click()")
    assert browser.evaluate_script(VISIBLE_TOOL_COUNT_SCRIPT) == 150


def test_page_escapes_untrusted_text_and_loads_no_resources(browser, directories):
    browser.open_page(directories["hostile"] / "report.html")
    assert get_texts(browser, "h1") == [HOSTILE]
    assert any(HOSTILE in text for text in get_texts(browser, ".sample .prompt"))
    assert any(HOSTILE in text for text in get_texts(browser, ".finding code"))
    assert get_texts(browser, "script, img, iframe, link, [src], [onerror], a:not([href^='#'])") == []
    assert browser.evaluate_script("performance.getEntriesByType('resource').length") == 0
    assert not {"\x1b", "\u202e"} & set(get_texts(browser, "body")[0])


def test_page_size_is_bounded(default_directory):
    dataset = open_dataset_directory(default_directory)
    report = copy.deepcopy(dataset.read_report())
    report["lengths"] = {str(length): 200 for length in range(20, 5020)}
    report["samples"] *= 1000
    report["audit"]["findings"] *= 1000
    assert len(render_html_report(dataset.manifest, report)) < 60_000


def test_single_row_page_omits_source_directory(tmp_path):
    row = {"text": "stop", "target": {"tool": "stop"}}
    page = (build_rows(tmp_path / "out", [row, row]).folder / "report.html").read_text(encoding="utf-8")
    assert "logged.jsonl:2" in page
    assert tmp_path.name not in page


def test_histogram_counts_each_row_once():
    lengths = {length: length % 7 + 1 for length in range(11, 900, 13)}
    for histogram_bin in compute_histogram(lengths):
        assert histogram_bin.row_count == sum(
            rows for length, rows in lengths.items() if histogram_bin.min_length <= length <= histogram_bin.max_length
        )
    assert sum(histogram_bin.row_count for histogram_bin in compute_histogram(lengths)) == sum(lengths.values())


def test_padding_estimate_matches_simulation():
    lengths = {10: 500, 20: 300, 45: 40, 200: 3}
    rng = random.Random(0)
    batches = [rng.choices(list(lengths), list(lengths.values()), k=32) for _ in range(5000)]
    simulated = 1 - sum(map(sum, batches)) / sum(32 * max(batch) for batch in batches)
    assert estimate_padding_fraction(lengths, 32) == pytest.approx(simulated, abs=0.01)


def test_page_highlights_spans_of_each_augmentation_kind(browser, tmp_path):
    directory = build_spec(tmp_path / "out", make_garden_spec(widen={"rows": 600})).folder
    dataset = open_dataset_directory(directory)
    browser.open_page(directory / "report.html")
    assert get_texts(browser, "#spans h3")[0] == "Original rows"
    assert get_texts(browser, "#spans h3 code") == sorted(dataset.manifest.widened)
    samples = dataset.read_report()["span_samples"]
    assert len(samples) <= 6 * (len(dataset.manifest.widened) + 1)
    expected = [row["text"][span["start"] : span["end"]] for row in samples for span in row["spans"] or []]
    script = "[...document.querySelectorAll('.annotated mark')].map(mark => mark.firstChild.data)"
    assert browser.evaluate_script(script) == expected != []
    assert browser.evaluate_script(MIN_CONTRAST_SCRIPT) >= 4.5


def test_span_samples_are_escaped_truncated_and_may_overlap(browser, default_directory, tmp_path):
    dataset = open_dataset_directory(default_directory)
    spans = [
        {"call": 0, "argument": "<img src=x>", "start": 0, "end": 8},
        {"call": 1, "argument": "rest", "start": 1, "end": 5000},
    ]
    samples = [
        {"augmentation": "<script>", "text": HOSTILE + "x" * 5000, "target": "[]", "spans": spans},
        {"augmentation": None, "text": "as before", "target": "{}", "spans": None},
    ]
    page = render_html_report(dataset.manifest, dataset.read_report() | {"span_samples": samples})
    (tmp_path / "report.html").write_text(page, encoding="utf-8")
    browser.open_page(tmp_path / "report.html", 320)
    assert get_texts(browser, "script, img") == []
    assert get_texts(browser, ".annotated mark b") == ["1: <img src=x>", "2: rest"]
    assert browser.evaluate_script("document.documentElement.scrollWidth") <= 320
    browser.evaluate_script("document.querySelectorAll('.annotated b').forEach(label => label.remove())")
    assert get_texts(browser, ".annotated > div") == [samples[0]["text"][:400] + "…", "as before spans unknown"]


def test_report_without_span_samples_renders(default_directory):
    dataset = open_dataset_directory(default_directory)
    report = {key: value for key, value in dataset.read_report().items() if key != "span_samples"}
    assert 'id="spans"' not in render_html_report(dataset.manifest, report)
