import re
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """Yield the file and the anchor of each link or picture that stays in the repository."""
    for token in tokens(page):
        for child in token.children or ():
            if address := child.attrGet("href") or child.attrGet("src"):
                parts = urlsplit(unquote(address))
                if not parts.scheme:
                    target = page.parent / parts.path if parts.path else page
                    yield target.resolve(), parts.fragment


def anchors(page):
    """Return the headings' anchors, as GitHub makes them."""
    found = tokens(page)
    titles = [found[at + 1].content for at, one in enumerate(found) if one.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in set(links(page))
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_lists_every_page(docs):
    listed = {target for target, _ in links(docs.parent / "README.md")}
    assert [page.name for page in docs.glob("*.md") if page.resolve() not in listed] == []


def test_every_source_file_that_the_architecture_names_exists(docs):
    text = (docs / "architecture.md").read_text(encoding="utf-8")
    named = re.findall(r"`((?:[\w.]+/)+[\w.]*)`", text)
    homes = [docs.parent / home for home in ("", "src/foldwise", "src/foldwise/engine")]
    assert named
    assert [name for name in named if not any((home / name).exists() for home in homes)] == []
