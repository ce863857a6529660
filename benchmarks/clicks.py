"""How long a user waits in a real browser."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.harness import Rows
from benchmarks.serving import chromium, serve

CLICKS = 20
OTHERS = {
    "Age (years)": "68",
    "Lactate (mmol/L)": "3.1",
    "Platelets (10⁹/L)": "120",
    "Potassium (mmol/L)": "5.2",
    "pH": "7.3",
    "Haematocrit (%)": "30",
    "AST (U/L)": "90",
    "Heart rate (/min)": "110",
    "Sodium (mmol/L)": "131",
    "Glucose (mg/dL)": "200",
}
# From the key's press to the first frame that holds the new risk.
STOPWATCH = """() => {
  const risk = () => document.querySelector('.mm-risk')?.textContent, before = risk();
  window.waited = new Promise(done => addEventListener('keydown', ({timeStamp}) => {
    const watcher = new MutationObserver(() => {
      if (!risk() || risk() == before) return;
      watcher.disconnect();
      requestAnimationFrame(() => done(performance.now() - timeStamp));
    });
    watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
  }, {once: true, capture: true}));
}"""


def settle(page: Page) -> None:
    page.wait_for_timeout(250)
    page.wait_for_selector("[data-test-script-state=notRunning] .mm-footer")
    page.wait_for_timeout(150)


def waits(page: Page, n_clicks: int = CLICKS) -> list[float]:
    """In milliseconds, as BUN goes back and forth between two bands."""
    field = page.get_by_label("BUN (mg/dL)", exact=True)
    times = []
    for number in range(n_clicks):
        field.fill(("60", "10")[number % 2])
        page.evaluate(STOPWATCH)
        field.press("Enter")
        times.append(page.evaluate("window.waited"))
        settle(page)
    return times


def _enter(page: Page, label: str, value: str) -> None:
    field = page.get_by_label(label, exact=True)
    if not field.count():
        adding = page.get_by_role("combobox", name="Add a finding")
        adding.scroll_into_view_if_needed()
        settle(page)
        adding.click()
        name = label.partition(" (")[0]
        adding.fill(name)
        page.get_by_role("option", name=name, exact=True).click()
    field.fill(value)
    field.press("Enter")
    settle(page)


def clicks() -> Rows:
    """From entering a finding on example:icu to the new risk and its interval: the median of 20, in ms"""
    empty = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        Path(__file__).with_name("empty_page.py"),
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        "--server.port",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        serve(Path(folder)) as ours,
        serve(Path(folder), empty) as bare,
    ):
        page = browser.new_page()
        reference = browser.new_page()
        for tab, address in ((page, ours), (reference, bare)):
            tab.goto(address)
            settle(tab)
        for n_others in (0, 2, 10):
            for label, value in list(OTHERS.items())[:n_others]:
                _enter(page, label, value)
            theirs = median(waits(reference))
            what_if = median(waits(page))
            yield {
                "Other findings": n_others,
                "Empty page": theirs,
                "What if": what_if,
                "Ratio": what_if / theirs,
            }


BENCHMARKS = (clicks,)
