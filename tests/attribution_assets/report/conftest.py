import pytest

from tests.needs import chromium

ALL_DRAWN = """() => [...document.querySelectorAll('.chart')].every(
    chart => !chart.clientWidth || chart.querySelector('.main-svg[viewBox]'))"""


@pytest.fixture(scope="module")
def browser():
    executable = chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def open_report(browser):
    """Opens a workspace's report offline. Any error, warning or request then fails the test."""
    context, problems = browser.new_context(offline=True), []

    def opened(folder, width=1280):
        address = (folder / "report.html").as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda said: said.type in ("error", "warning") and problems.append(said))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url != address and problems.append(request))
        page.goto(address)
        page.wait_for_function(ALL_DRAWN)
        return page

    yield opened
    context.close()
    assert problems == []
