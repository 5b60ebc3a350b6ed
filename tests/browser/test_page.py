"""The page of `clearway check`, in Firefox, driven over WebDriver."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

MAP = Path(__file__).parents[2] / "maps/warehouse.yaml"
BROWSER = os.environ.get("CLEARWAY_BROWSER")
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> & DATA"
PLACES = [
    {"name": "charger", "x": 2, "y": 2},
    {"name": MARKUP, "x": 27, "y": 10},
    {"name": "in the wall", "x": 12, "y": 0.1},
]

pytestmark = pytest.mark.skipif(not BROWSER, reason="Firefox is missing; ./run setup installs it")


class Session:
    def __init__(self, port):
        self.address = f"http://127.0.0.1:{port}/session"
        options = {"binary": f"{BROWSER}/bin/FirefoxApp/firefox", "args": ["-headless"]}
        session = self.send("", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
        self.address += f"/{session['sessionId']}"

    def send(self, path, method="POST", **body):
        request = Request(self.address + path, json.dumps(body).encode(), method=method)
        request.add_header("Content-Type", "application/json")
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return json.load(response)["value"]

    def read(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def click(self, selector):
        (element,) = self.send("/element", using="css selector", value=selector).values()
        self.send(f"/element/{element}/click")

    def act(self, kind, *actions):
        self.send("/actions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def view(self):
        """The middle of what the map shows, in the map frame, and its width."""
        x, y, width, height = map(float, self.read("map.getAttribute('viewBox')").split())
        return x + width / 2, -(y + height / 2), width


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    environment = {**os.environ, "HOME": str(folder), "LD_LIBRARY_PATH": f"{BROWSER}/lib"}
    environment["MOZ_DISABLE_NONLOCAL_CONNECTIONS"] = "1"
    command = [f"{BROWSER}/bin/geckodriver", "--port", "0", "--websocket-port", "0", "--log", "info"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as driver:
        try:
            session = Session(re.search(r"127.0.0.1:(\d+)", driver.stdout.readline())[1])
            yield session
            session.send("", method="DELETE")
        finally:
            driver.terminate()


@pytest.fixture
def page(browser, tmp_path):
    places, file = tmp_path / "places.yaml", tmp_path / "site.html"
    places.write_text(json.dumps({"version": 1, "places": PLACES}))
    command = ["clearway", "check", MAP, "--places", places, "--html", file]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 1
    browser.send("/url", url=file.as_uri())
    return browser


def test_names_stay_text_and_nothing_else_is_loaded(page):
    names = page.read("[...document.querySelectorAll('.place text')].map(it => it.textContent)")
    assert names == [place["name"] for place in PLACES]
    assert page.read("[document.title, document.images.length]") == ["Site check of warehouse.yaml", 0]
    assert page.read("performance.getEntriesByType('resource').filter(it => !/^data:/.test(it.name))") == []


def test_the_map_pans_and_zooms(page):
    x, y, width = page.view()
    page.act("wheel", {"type": "scroll", "x": 200, "y": 200, "deltaX": 0, "deltaY": -120})
    page.send("/execute/async", script="requestAnimationFrame(arguments[0])", args=[])
    assert page.view()[2] < 0.9 * width
    page.click("#all")
    moves = [{"type": "pointerMove", "x": at, "y": at} for at in (200, 260)]
    down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
    page.act("pointer", moves[0], down, moves[1], up)
    assert page.view()[0] < x - 1 and page.view()[1] > y + 1 and page.view()[2] == width


def test_a_click_on_a_finding_goes_to_it(page):
    page.click("#findings button")
    assert page.view() == pytest.approx((12, 0.1, 8), abs=0.2)
    assert "in the wall" in page.read("caption.textContent")


def test_a_click_in_the_matrix_draws_that_trip(page):
    page.click("#matrix tr:nth-child(2) button")
    points = page.read("document.getElementById('trip').getAttribute('points')").split()
    assert (points[0], points[-1]) == ("2.00,-2.00", "27.00,-10.00") and len(points) > 4
    assert page.read("caption.textContent").startswith(f"charger to {MARKUP}: ")
