"""Opens the report's pages in headless Chromium, and uses them as a reader would.

report_browser.py CHECK PAGE runs one of the checks below. report_browser.py picture PAGE PNG WIDTH [HEIGHT] takes a picture.
"""

import base64
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTHS = (1920, 1280, 800, 360)


class Browser:
    """Speaks the DevTools protocol over a pipe, so that it needs no driver and no port."""

    def __init__(self, profile):
        command = ["chromium", "--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}", "--no-first-run"]
        command += ["--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking", "--disable-component-update"]
        command += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
        # Chromium does not start as root with its sandbox on, and containers run as root.
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
        self.process = subprocess.Popen(shell + command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.calls, self.events, self.session = b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        self.process.stdin.write(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode())
        self.process.stdin.write(b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page):
        self.resize(1280)
        self.events.clear()
        self.call("Page.navigate", url=Path(page).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def ask(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, value="node.textContent"):
        return self.ask(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {value})")

    def resize(self, width):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.ask("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def press(self, key):
        code, text = {"Tab": (9, ""), "Enter": (13, "\r"), " ": (32, " ")}[key]
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def column(self, title):
        return self.each(f'td[data-title="{title}"]')

    def close(self):
        # It ends when its pipe does.
        self.process.stdin.close()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def check_layout(page):
    box = "node.getBoundingClientRect().toJSON()"
    for width in WIDTHS:
        page.resize(width)
        assert page.ask("document.documentElement.scrollWidth <= innerWidth"), f"the page is wider than {width}"
        assert all(cell["right"] <= width for cell in page.each("th, td", box)), width
        assert not any(page.each("main, table, tbody, td", "node.scrollHeight > node.clientHeight + 1")), width
        assert not any(page.each("td, pre", "node.scrollWidth > node.clientWidth + 1")), width
        labels, points = page.each(".label", box), page.each("circle", box)
        for at, label in enumerate(labels):
            assert 0 <= label["left"] and label["right"] <= width, (width, label)
            assert not any(overlap(label, other) for other in labels[:at] + points), (width, label)
        named = [name for names in page.each("a:has(.label) title") for name in names.split("\n")]
        assert sorted(named) == sorted(page.each("circle title")), width
    page.resize(1280)


def figures(text):
    """A number, a range or a time, to compare; None for any other text."""
    words = text.lstrip("≈").replace("%", " ").split()
    try:
        first = float(words[0]) * {"ms": 1e3, "s": 1e6}.get(words[-1], 1)
    except ValueError:
        return None
    return first, float(words[2]) if words[1:2] == ["to"] else first


def check_sorting(page):
    titles = page.each("th")
    for cost in {"*time", "~time"} & set(titles):
        costs = [figures(text) or (0, 0) for text in page.column(cost)]
        assert costs == sorted(costs, reverse=True), costs
    page.ask("document.querySelector('th button').focus()")
    for title in titles:
        assert page.ask("document.activeElement.textContent") == title
        orders = set()
        for key in ("Enter", " "):
            page.press(key)
            ((sorted_by, order),) = page.each("th[aria-sort]", "[node.textContent, node.ariaSort]")
            cells = page.column(title)
            filled = [cell for cell in cells if cell != "-"]
            assert sorted_by == title and cells[: len(filled)] == filled, (title, cells)
            keys = [figures(cell) for cell in filled]
            if title in ("bucket", "~roof"):
                keys = [cell.lower() for cell in filled]
            if all(keys) and title != "~lines":
                assert keys == sorted(keys, reverse=order == "descending"), (title, order, cells)
            orders.add(order)
        assert orders == {"ascending", "descending"}, title
        page.press("Tab")


def check_any(page):
    assert page.each("h2")[:2] == ["Where the time goes", "What could be won"]
    assert all(page.each("[href]", "!!document.querySelector(node.getAttribute('href'))"))
    assert all("Sizes" in card for card in page.each("article"))
    assert not any(word in page.ask("document.body.innerText") for word in ("undefined", "NaN", "Infinity", "null"))
    check_layout(page)
    if page.each("table"):
        check_sorting(page)
    assert len(page.seen("Network.requestWillBeSent")) == 1, "the page loads something"
    assert not page.seen("Runtime.exceptionThrown") + page.seen("Log.entryAdded"), page.events


def estimated(page):
    assert page.column("kernel or call")[-1] == "tiny"
    assert any(" to " in cell for cell in page.column("~µs"))
    assert sorted(page.each(".label")) == sorted(page.each("circle title")) != []
    (card,) = [card for card in page.each("article") if "rows.cu:7 · warning" in card]
    assert "assumed: " in card and "width = " in card and "Measured gain" not in card, card
    assert any("[32][32]" in line for line in page.each(".removed")) and page.each(".added")
    # Markup in a file's name, in a source line and in a diff stays text.
    assert not page.each("main b, main img, main script")
    assert any(place.startswith("open/<b>.cu:") for place in page.column("place"))
    assert any("</script><img src=x>" in line for line in page.each(".diff span"))


def recorded(page):
    assert not page.each(".stacked"), "a laptop's screen has room for a recording's columns"
    assert page.column("kernel or call") == ["scale", "library kernels (2)", "clear", "idle"]
    assert page.column("*share") == ["60%", "30%", "10%", "-"]
    assert "took 10.0 ms" in page.each(".lead")[0]
    assert [bar for bar in page.each("#overview li") if "library" in bar] == ["library kernels (2)3.0 ms · 30%"]
    assert page.each("#overview section + section li a") == ["scale: uncoalesced-access"]


def measured(page):
    assert "took 4.9 ms" in page.each(".lead")[0]
    assert "Measured: 3.9× as fast" in page.each("#overview section + section li")[0]
    card = page.each("article")[0]
    assert "Measured gain" in card and "3.91 times as fast" in card and "n = 1024" in card, card
    assert any("bs[TILE][TILE];" in line for line in page.each("article:first-of-type .removed"))
    assert any("bs[TILE][TILE + 4];" in line for line in page.each("article:first-of-type .added"))


def crowded(page):
    assert len(page.each("circle")) == 60 > len(page.each(".label"))


def plain(page):
    """Only what holds of every page."""


def picture(page, path, width, height=None):
    page.resize(int(width))
    clip = {"x": 0, "y": 0, "width": int(width), "height": int(height or page.ask("document.body.scrollHeight")), "scale": 1}
    Path(path).write_bytes(base64.b64decode(page.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"]))


def main(name, path, *rest):
    signal.alarm(180)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        page = Browser(profile)
        try:
            page.open(path)
            {check.__name__: check for check in (estimated, recorded, measured, crowded, plain, picture)}[name](page, *rest)
            if name != "picture":
                check_any(page)
        finally:
            page.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
