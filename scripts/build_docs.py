"""Fill the manual's tables of options, terms and settings from the code that the help sheet uses."""

import re
from pathlib import Path

from see_addin.engine.settings import SETTINGS
from see_addin.templates.help_sheet import TERMS, ordered_options


def table(heading: str, entries: dict[str, str]) -> str:
    # A bare $ would start mathematics where Markdown is rendered.
    meanings = (re.sub(r"(\$[A-Z]+(?:\([^)]*\))?)", r"`\1`", meaning) for meaning in entries.values())
    rows = (f"| `{name}` | {meaning} |" for name, meaning in zip(entries, meanings))
    return "\n".join([f"| {heading} | meaning |", "|---|---|", *rows])


def filled(text: str) -> str:
    tables = {
        "options": table("code", {option.usage: option.help for option in ordered_options()}),
        "terms": table("term", TERMS),
        "settings": table("setting", SETTINGS),
    }
    for name, rows in tables.items():
        text = re.sub(rf"(?s)(?<=<!-- {name} -->).*?(?=<!-- /{name} -->)", lambda _, rows=rows: f"\n{rows}\n", text)
    return text


if __name__ == "__main__":
    for name in ("options.md", "workbook.md"):
        page = Path(__file__).resolve().parents[1] / "docs" / name
        page.write_text(filled(page.read_text("utf-8")), "utf-8", newline="\n")
