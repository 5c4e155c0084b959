"""The system's Chromium, kept off the network."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def browser_page():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 680}, locale="zh-CN")
        page.set_default_timeout(15_000)
        yield page


def sign_in(page, server, clerk="陆青"):
    page.goto(f"{server.address}?token={server.token}")
    page.get_by_placeholder("姓名").fill(clerk)
    page.keyboard.press("Enter")


def select_words(page, words):
    """As dragging over them does."""
    page.evaluate(
        """(words) => {
          const source = document.querySelector(".source");
          const point = (offset) => {
            const walker = document.createTreeWalker(source, NodeFilter.SHOW_TEXT);
            while (walker.nextNode().length < offset) offset -= walker.currentNode.length;
            return [walker.currentNode, offset];
          };
          const at = source.textContent.indexOf(words);
          getSelection().setBaseAndExtent(...point(at), ...point(at + words.length));
        }""",
        words,
    )
