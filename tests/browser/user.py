"""A user of the dashboard, in the words of its pages."""

from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

SECTIONS = {
    "What if": "Explore",
    "Network": "Explore",
    "Lab rules": "Explore",
    "Validation": "Check",
    "Benchmarks": "Check",
}
LONG = 180_000  # a first run compiles the learners


class User:
    def __init__(self, browser, address, other_hosts=(), beside=None, **options):
        """With `beside`, this is another tab of that user's browser."""
        profile = (
            beside.page.context
            if beside
            else browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
        )
        self.page = profile.new_page()
        self.problems = []
        hosts = {"", urlsplit(address).netloc, *other_hosts}
        self.page.on("request", lambda r: urlsplit(r.url).netloc in hosts or self.problems.append(r.url))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on(
            "console", lambda m: "Content Security Policy" in m.text and self.problems.append(m.text)
        )
        self.page.goto(address)

    @property
    def risk(self):
        return self.page.locator(".mm-risk")

    def settle(self):
        self.page.wait_for_timeout(150)
        self.page.wait_for_selector("[data-test-script-state=notRunning] .mm-footer")

    def sees(self, text, timeout=None):
        expect(self.page.get_by_test_id("stMain")).to_contain_text(text, timeout=timeout)

    def go(self, title):
        self.settle()
        if title == "Studies":
            self.page.get_by_role("link", name=title).first.click()
        else:
            self.page.get_by_test_id("stTopNavSection").filter(
                has_text=SECTIONS.get(title, "Build")
            ).first.click()
            self.page.get_by_test_id("stTopNavPopover").get_by_text(title, exact=True).click()
        expect(self.page.locator("h1")).to_have_text(title)
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def unfold(self, text):
        self.page.get_by_text(text, exact=True).click()
        self.settle()

    def type(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        field.fill(text)
        field.press("Enter")
        self.settle()

    def pick(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def upload(self, path, position=0):
        self.page.locator("input[type=file]").nth(position).set_input_files(path)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name).first.click()
        return Path(started.value.path()).read_bytes()

    def learn(self):
        self.go("Ensemble")
        self.click("Run the ensemble")
        self.sees("The fused graph has", LONG)

    def graph(self, expression):
        """A JavaScript expression of the graph's `view`."""
        self.page.wait_for_function("() => document.querySelector('.mm-canvas')?.view?.data")
        return self.page.locator(".mm-canvas").evaluate(f"({{view}}) => {expression}")

    def arcs(self):
        return {
            tuple(arc)
            for arc in self.graph("view.arcs.map(a => [a.from, a.to].map(n => view.data.nodes[n].name))")
        }

    def click_on_graph(self, source, target=None):
        """A node, or the middle of an arc's first curve."""
        number = "view.data.nodes.findIndex(node => node.name == '{}')".format
        point = f"view.data.nodes[{number(source)}]"
        if target:
            path = f"view.arcs.find(arc => arc.from == {number(source)} && arc.to == {number(target)}).path"
            at = "(p[0][{0}] + 3 * p[1][{0}] + 3 * p[2][{0}] + p[3][{0}]) / 8".format
            point = f"(p => ({{x: {at(0)}, y: {at(1)}}}))({path})"
        self.page.locator(".mm-canvas").click(position=self.graph(f"view.network.canvasToDOM({point})"))
        self.settle()
