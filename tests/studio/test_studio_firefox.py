"""One pass through the studio in Firefox. The other browser tests run in Chromium."""

PATIENCE = 300  # seconds
REPORT = "Time,Calls,AHT (s)\n09:00,21,240\n09:30,38,250\n"


def test_a_report_is_fitted_charted_edited_and_saved_in_firefox(firefox, site, tmp_path):
    from marionette_driver import Wait

    def sees(selector):
        return firefox.find_element("css selector", selector)

    def press(label, within=""):
        button = firefox.find_element("xpath", f"{within}//button[.='{label}' and not(@disabled)]")
        Wait(firefox, PATIENCE).until(lambda _: button.is_displayed(), message=label)
        button.click()

    def until(script):
        Wait(firefox, PATIENCE).until(lambda _: firefox.execute_script(script), message=script)

    (report := tmp_path / "calls.csv").write_text(REPORT)
    firefox.timeout.implicit = PATIENCE
    firefox.navigate(site.address)
    press("Start from your data")
    sees("#data-upload").send_keys(str(report))
    assert "2 of 2 rows" in sees("#data-account").text
    press("Fit the model")
    until('return !!document.querySelector("study-page")?.shadowRoot.querySelector(".main-svg")')
    press("Open the model")
    sees('#status[data-status="done"]')
    press("+ Station")
    press("Save")
    press("Save", within="//dialog[@open]")
    until('return document.getElementById("file-state").textContent === "saved"')
    saved = (site.folder / "calls.yaml").read_text()
    assert "timetable([21, 38]" in saved and "Station" in saved
