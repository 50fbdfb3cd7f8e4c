"""MkDocs hooks that make a site of Markdown that is written to be read in the repository.

The README becomes the home page, and the tables of its manual become the navigation. A file outside
`docs/` that a page links to, such as an example, gets a page that shows its text.
"""

import os
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
DOCS, README = ROOT / "docs", ROOT / "README.md"
LINK = re.compile(r"(?<=\]\()[^)#:\s]+(?=[)#])")


def on_config(config):
    manual = README.read_text().partition("\n## Manual\n")[2]
    config.nav = [{"Home": "index.md"}]
    for section in manual.split("\n### ")[1:]:
        title, _, text = section.partition("\n")
        pages = re.findall(r"^\| \[(.*?)\]\(docs/(.*?)\)", text, re.MULTILINE)
        config.nav.append({title: [{name: path} for name, path in pages]})


def on_files(files, config):
    def add(path, text, **options):
        files.append(File.generated(config, path, content=text, **options))

    def relinked(text, source):
        """Return the text of `source` with links that hold on the site, and add their targets."""

        def relink(match):
            target = (source.parent / match[0]).resolve()
            if not (target.exists() and target.is_relative_to(ROOT)):
                return match[0]  # MkDocs reports it, if it is a link
            path = site_path(target)
            if files.get_file_from_path(path) is None and target != README:
                add(path, relinked(listing(target), target), inclusion=InclusionLevel.NOT_IN_NAV)
            return os.path.relpath(path, os.path.dirname(site_path(source)) or ".")

        is_code = source.is_file() and source.suffix != ".md"
        return text if is_code else LINK.sub(relink, text)

    for page in files.documentation_pages():
        page.content_string = relinked(page.content_string, DOCS / page.src_uri)
    add("index.md", relinked(README.read_text(), README))
    add("site.css", Path(__file__).with_name("site.css").read_text())


def site_path(path):
    if path == README:
        return "index.md"
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return f"files/{path.relative_to(ROOT).as_posix()}.md"


def listing(path):
    """Return a page that shows a file's text or a folder's files. Searches leave it out."""
    head = f"---\nsearch:\n  exclude: true\n---\n# {path.relative_to(ROOT).as_posix()}\n\n"
    if path.is_file():
        return f"{head}`````{path.suffix[1:]}\n{path.read_text()}`````\n"
    names = sorted(each.name for each in path.iterdir() if not each.name.startswith((".", "__")))
    return head + "".join(f"- [`{name}`]({path.name}/{name})\n" for name in names)
