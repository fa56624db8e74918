"""One pass through the studio in Firefox. The other browser tests run in Chromium."""

PATIENCE = 180  # seconds


def test_the_studio_works_in_firefox(firefox, site):
    from marionette_driver import Wait

    def sees(selector):
        return Wait(firefox, PATIENCE).until(
            lambda _: firefox.find_elements("css selector", selector), message=selector
        )[0]

    def press(label):
        firefox.find_element("xpath", f"//button[.='{label}' and not(@disabled)]").click()

    firefox.timeout.implicit = PATIENCE
    firefox.navigate(site.address)
    press("Start with a source")
    press("+ Station")
    sees('#status[data-status="done"]')
    assert len(firefox.find_elements("css selector", ".node")) == 2
