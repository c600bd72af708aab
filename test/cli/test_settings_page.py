"""The generated page of settings."""

from pathlib import Path

from baxter_push.cli.settings_page import settings_page


def test_the_manual_has_the_page_for_the_defaults(config):
    page = Path(__file__).parents[2] / "docs/settings.md"
    assert page.read_text() == settings_page(config), "run: baxter-push config --describe > docs/settings.md"


def test_every_setting_has_a_description(config):
    rows = [line.split("|") for line in settings_page(config).splitlines() if line.startswith("| `")]
    assert len(rows) > 150
    assert [row[1] for row in rows if not row[-2].strip() or row[-2].startswith(" . ")] == []
