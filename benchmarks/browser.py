"""A tool's labelling page in Chromium: what it weighs, and how soon a key brings the next item."""

import random
import shutil
import statistics
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, Request, sync_playwright

from benchmarks.peers.items import TAG
from benchmarks.peers.tool import Person, Tool, wait_until

LABELS_GIVEN = 21
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
]
# Times are taken inside the page, so that they hold none of the driver's own delay, and from the
# epoch, because Potato loads a new page for each item. An item counts once its frame is drawn.
# The watcher looks only after a change: an idle page is drawn at once, but a watcher that asked for
# every frame would make it wait for the next of sixty a second.
WATCHER = f"""
addEventListener("keydown", (key) => noteKey(performance.timeOrigin + key.timeStamp), true);
let lastSeen, request;
function look() {{
  request = null;
  const tag = document.body?.innerText.match(/{TAG.pattern}/)?.[0];
  if (!tag || tag === lastSeen) return;
  lastSeen = tag;
  const afterTheFrame = new MessageChannel();
  afterTheFrame.port1.onmessage = () => noteItem(tag, performance.timeOrigin + performance.now());
  afterTheFrame.port2.postMessage(null);
}}
new MutationObserver(() => (request ??= requestAnimationFrame(look))).observe(document, {{
  subtree: true, childList: true, characterData: true, attributes: true,
}});
// What Label Studio's "Label All Tasks" button sets.
localStorage.setItem("dm:labelstream:mode", "all");
"""


@contextmanager
def page_of(person: Person) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        context = browser.new_context(viewport={"width": 1366, "height": 800})
        for name, value in person.cookies.items():
            context.add_cookies([{"name": name, "value": value or "", "url": person.site}])
        page = context.new_page()
        # Asked for its tips, Label Studio's server fetches them from the internet.
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setBlockedURLs", {"urls": ["*heidi-tips*"]})
        yield page
        browser.close()


def in_browser(tool: Tool) -> dict[str, float]:
    """Kilobytes of scripts and styles, and the median milliseconds from the last key."""
    pressed: list[float] = []
    shown: dict[str, float] = {}
    finished: list[Request] = []
    before = tool.label_count()
    with page_of(tool.new_judge("browser")) as page:
        page.expose_function("noteKey", lambda time: pressed.append(time))
        page.expose_function("noteItem", lambda tag, time: shown.setdefault(tag, time))
        page.add_init_script(WATCHER)
        page.on("requestfinished", lambda request: finished.append(request))

        def wait_for_item(number: int) -> None:
            def is_shown() -> bool:
                page.wait_for_timeout(50)
                return len(shown) >= number

            wait_until(is_shown, 0)
            page.wait_for_timeout(1000)

        page.goto(tool.site + tool.labelling_page)
        wait_for_item(1)
        assets = [each for each in finished if each.resource_type in ("script", "stylesheet")]
        weight = sum(asset.sizes()["responseBodySize"] for asset in assets)
        delays, pauses = [], random.Random(1)
        for _ in range(LABELS_GIVEN):
            following = len(shown) + 1
            for key in tool.keys:
                # People do not press keys in step with the screen's frames.
                page.wait_for_timeout(300 + pauses.uniform(0, 1000 / 60))
                page.keyboard.press(key)
            wait_for_item(following)
            delays.append(max(shown.values()) - pressed[-1])
    if (stored := tool.label_count() - before) != LABELS_GIVEN:
        raise AssertionError(f"{tool.name} stored {stored} of {LABELS_GIVEN} labels given by key")
    return {"page_weight": weight / 1000, "keypress": statistics.median(delays)}
