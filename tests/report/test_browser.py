import json
from base64 import b64decode
from io import BytesIO

import pytest
from pypdf import PdfReader
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import ankyra
from ankyra.report.page import page
from tests.report.browser import CHROMIUM, DRIVER, Browser
from tests.report.samples import KINDS, hostile, sample

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("pages")) as started:
        yield started


def value(browser, expression):
    return browser.execute_script(f"return {expression}")


def tab_to(browser, words):
    for _ in range(60):
        ActionChains(browser, duration=0).send_keys(Keys.TAB).perform()
        if value(browser, "document.activeElement.matches('a, summary') && document.activeElement.innerText") == words:
            return
    pytest.fail(f"the keyboard does not reach {words}")


def enter(browser):
    ActionChains(browser, duration=0).send_keys(Keys.ENTER).perform()


def test_hostile_text_is_inert_and_no_request_leaves_the_page(browser):
    browser.show(page(hostile()))
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    requests = [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]
    assert requests == [browser.file.as_uri()]
    assert browser.get_log("browser") == []
    assert value(browser, "document.querySelectorAll('script, img, body style').length") == 0
    assert "<img src=spy.png onerror=alert(1)>" in value(browser, "document.body.innerText")


def test_the_policy_would_stop_markup_that_got_through(browser):
    browser.file.with_name("dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>')
    extra = "<script>document.title = 'ran'</script><img src='dot.svg'><style>h1 { display: none }</style>"
    html = sample("text").to_html().replace("<main>", f"<main>{extra}")
    probe = "[document.title == 'ran', document.images[0].naturalWidth > 0, !document.querySelector('h1').offsetHeight]"
    browser.show(html)
    assert value(browser, probe) == [False, False, False]
    browser.show(html.replace("Content-Security-Policy", "none"))
    assert value(browser, probe) == [True, True, True]


def test_the_keyboard_goes_from_the_text_to_the_proof_and_back_and_unfolds(browser):
    browser.show(sample("text").to_html())
    tab_to(browser, "1")
    enter(browser)
    assert "anne is nice" in value(browser, "document.activeElement.innerText")
    tab_to(browser, "“Anne is nice.”")
    enter(browser)
    assert value(browser, "document.activeElement.matches('mark:target') && document.activeElement.innerText") == (
        "Anne is nice."
    )
    assert "bob is big" not in value(browser, "document.body.innerText")
    tab_to(browser, "1 more that no step names")
    enter(browser)
    assert "bob is big" in value(browser, "document.body.innerText")


def test_a_link_opens_the_fold_that_its_step_is_in(browser):
    browser.show(sample("overridden").to_html())
    link = browser.find_element("css selector", ".notice a")
    is_visible = f"document.querySelector('{link.get_dom_attribute('href')}').checkVisibility()"
    assert not value(browser, is_visible)
    link.click()
    assert value(browser, is_visible)


def test_a_link_finds_its_span_far_down_a_long_text(browser):
    inquiry = ankyra.Inquiry("".join(f"Line {n} says little. " for n in range(900)) + "Rex is a dog.", "Is Rex a cat?")
    inquiry.propose("dog(rex)", "Rex is a dog.")
    browser.show(inquiry.solve("cat(rex)").to_html())
    browser.find_element("css selector", ".premises a.quote").send_keys(Keys.ENTER)
    is_in_view = "(box => box.top > 0 && box.bottom < innerHeight)(document.activeElement.getBoundingClientRect())"
    WebDriverWait(browser, 10, 0.05).until(lambda _: value(browser, is_in_view))
    assert value(browser, "document.activeElement.matches('.text *') && document.activeElement.textContent") == (
        "Rex is a dog."
    )


def test_print_leaves_nothing_folded(browser):
    browser.show((result := sample("overridden")).to_html(), scheme="dark")
    printed = "".join(each.extract_text() for each in PdfReader(BytesIO(b64decode(browser.print_page()))).pages)
    for words in (*(step.wording for step in result.steps), "rule restocking of the policy", "Signature"):
        assert "".join(words.split()) in "".join(printed.replace("ﬁ", "fi").split())


def test_nothing_runs_off_a_narrow_screen(browser):
    browser.show(page([*map(sample, KINDS), *hostile()]).replace("<details", "<details open"), width=340)
    assert value(browser, "document.documentElement.scrollWidth") == 340


def test_the_page_follows_dark_mode(browser):
    for scheme, colour in (("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 23, 28)")):
        browser.show(sample("limit").to_html(), scheme=scheme)
        assert value(browser, "getComputedStyle(document.body).backgroundColor") == colour


def test_results_in_a_notebook_touch_neither_it_nor_each_other(browser):
    browser.show(f"<!doctype html><meta charset=utf-8><h1>Notes</h1>{sample('text')._repr_html_() * 2}", height=1500)
    assert value(browser, "[document.styleSheets.length, getComputedStyle(document.body).margin]") == [0, "8px"]
    browser.switch_to.frame(1)
    browser.find_element("css selector", ".text a").click()
    assert "anne is nice" in browser.find_element("css selector", ":target").text
    assert browser.find_element("css selector", ".step").value_of_css_property("display") == "grid"
    browser.switch_to.default_content()
    browser.switch_to.frame(0)
    assert not browser.find_elements("css selector", ":target")
