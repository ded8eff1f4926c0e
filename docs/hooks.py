"""MkDocs hooks: the reference of the commands, and links that work both on a git host and in the site."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

from sabatier.cli import make_app

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
# The files outside docs/ that pages may link to. In the site they keep their path from the root.
PUBLISHED = ("CHANGELOG.md", "datasets/README.md", "examples/**/*.py", "src/sabatier/data/models/*/README.md")
RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")
COMMANDS = "<!-- commands -->"


def on_files(files, config):
    for pattern in PUBLISHED:
        for path in sorted(ROOT.glob(pattern)):
            files.append(File.generated(config, _place(path), abs_src_path=str(path)))


def on_page_markdown(markdown, page, **_):
    source = Path(page.file.abs_src_path).resolve()

    def moved(link):
        return posixpath.relpath(_place(source.parent / link[0]), posixpath.dirname(_place(source)) or ".")

    markdown = RELATIVE_LINK.sub(moved, markdown)
    return markdown.replace(COMMANDS, _commands()) if COMMANDS in markdown else markdown


def _place(path):
    path = path.resolve()
    return path.relative_to(DOCS if path.is_relative_to(DOCS) else ROOT).as_posix()


def _commands():
    app = make_app()
    # cyclopts does not hand this down when it writes docs, and would list flags such as --no-no-sheet.
    app["build"].default_parameter = app.default_parameter
    text = app.generate_docs()
    text = text[text.index("**Commands**") :].replace(" *[default: False]*", "")
    text = re.sub(r"(?<=: )sabatier .+", r"`\g<0>`", text)
    # The help is plain text, in which *OH is an adsorbate and opens no emphasis.
    return re.sub(r"`[^`\n]*`|(?<!\*)(\*)(?=[A-Z])", lambda found: r"\*" if found[1] else found[0], text)
