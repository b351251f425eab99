"""HTML to plain text. Only the documents that hold markup reach the parser."""

import re

import numpy as np
import pyarrow as pa

from transforms.arrays import Bools, Bytes, Offsets, Strings, buffers_of
from transforms.compiled import kernel

_BLOCKS = (
    "p|div|li|h[1-6]|t[dhr]|address|article|aside|blockquote|caption|center|d[dlt]|details|"
    "fieldset|figcaption|figure|footer|form|header|hr|legend|main|[ou]l|pre|section|summary|"
    "table|tbody|tfoot|thead"
)
_UNSHOWN = "script|style|template|noscript|svg|iframe|nav|select|title"
_INLINE = (
    "a|b|br|i|span|em|strong|u|s|img|abbr|audio|bd[io]|big|body|button|canvas|cite|code|col|"
    "colgroup|del|dfn|embed|font|head|html|input|ins|kbd|label|link|mark|math|meta|nobr|object|"
    "option|picture|q|r[pt]|ruby|samp|small|source|strike|su[bp]|textarea|time|tt|var|video|wbr"
)
_OPENS_TAG, _AMPERSAND, _SEMICOLON, _SPACE = b"<&; "
_ATTRIBUTE = r"""\s[\w:.-]+\s*=\s*["'\w/#]"""
_FLAGS = r"(?:\s+(?:async|defer|hidden|open|controls|scoped|itemscope|amp))*"

# Evidence that prose cannot give by accident, as it can with `a<b and c>d` or `List<T>`.
# Each pattern opens with one fixed byte, which `re` can skip ahead to.
_TAG = re.compile(
    rf"<(?:/[a-z][\w:-]*\s*>|(?:{_BLOCKS}|br|html|body)\s*/?>|!--|!doctype\s"
    rf"|(?:{_BLOCKS}|{_INLINE}|{_UNSHOWN})\s+(?:[\w:-]+=[^<>]*>|[\w:-]+=[\"']))".encode(),
    re.IGNORECASE,
)
_ENTITY = re.compile(rb"&(?:[a-z][a-z0-9]{1,30}|#\d{1,7}|#x[0-9a-f]{1,6});", re.IGNORECASE)
# A "<" that starts no tag. The parser would swallow the words after it.
_LESS_THAN = re.compile(
    rf"<(?=[a-z?])(?!(?:{_BLOCKS}|{_INLINE}|{_UNSHOWN}|[a-z]+[:-][\w-]+){_FLAGS}\s*/?>"
    rf"|\??[\w:-]+(?:\s+[\w:-]+){{0,8}}\s*{_ATTRIBUTE})(\w*)".encode(),
    re.IGNORECASE,
)
# Where nothing closes, these are words about HTML, and must not hide the rest of the text.
_NEVER_CLOSED = re.compile(rf"<(?=!--|(?:{_UNSHOWN})>)".encode(), re.IGNORECASE)
_CLOSING_TAG = re.compile(rb"</(\w+)")
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})(?=[\s/>])".encode(), re.IGNORECASE)
_LINE_TAG = re.compile(rb"<(?=br[\s/>])", re.IGNORECASE)
# Without these, as in a WordPress export, the source's own line breaks are the layout.
_LAYOUT_TAG = re.compile(rb"<(?:p|br|body)[\s/>]", re.IGNORECASE)


def strip_markup(documents: Strings) -> tuple[Strings, dict[int, str]]:
    """The documents as plain text, and the <title> of those that have one, by position."""
    data, offsets = buffers_of(documents)
    suspects = np.zeros(len(documents), np.bool_)
    if not _find_suspects(data, offsets, suspects):
        return documents, {}
    plain: list[str] = []
    titles = {}
    order = np.arange(len(documents))
    for position in np.flatnonzero(suspects).tolist():
        source = data[offsets[position] : offsets[position + 1]].tobytes()
        if _TAG.search(source) or _ENTITY.search(source):
            text, title = _parse(source)
            order[position] = len(documents) + len(plain)
            plain.append(text)
            if title:
                titles[position] = title
    if plain:
        documents = pa.concat_arrays([documents, pa.array(plain, pa.large_string())]).take(order)
    return documents, titles


def _parse(source: bytes) -> tuple[str, str]:
    from selectolax.lexbor import LexborHTMLParser

    if _NEVER_CLOSED.search(source) and b"</" not in source and b"-->" not in source:
        source = _NEVER_CLOSED.sub(b"&lt;", source)
    if _LESS_THAN.search(source):
        closed = set(_CLOSING_TAG.findall(source))
        source = _LESS_THAN.sub(lambda m: m[0] if m[1] in closed else b"&lt;" + m[1], source)
    if _LAYOUT_TAG.search(source):
        source = _LINE_TAG.sub(b"\n<", source.replace(b"\n", b" ").replace(b"\r", b" "))
    # As <br>, blocks cannot nest, and the parser's time is quadratic in their depth.
    page = LexborHTMLParser(_BLOCK_TAG.sub(b"\n\n<br", source), scripting=True)
    title = page.css_first("head > title")
    heading = title.text() if title else ""
    page.strip_tags(_UNSHOWN.split("|"), recursive=False)
    return page.text(), heading


@kernel
def _find_suspects(data: Bytes, offsets: Offsets, suspects: Bools) -> bool:
    """Mark the documents with a "<" before a name, or a ";" soon after an "&"."""
    found = False
    for document in range(len(suspects)):
        text = data[offsets[document] : offsets[document + 1]]
        signs = 0
        for i in range(len(text)):
            signs += (text[i] == _OPENS_TAG) | (text[i] == _AMPERSAND)
        if signs:
            in_entity = False
            for i in range(len(text)):
                opens_tag = text[i] == _OPENS_TAG and i + 1 < len(text) and text[i + 1] > _SPACE
                if opens_tag or (in_entity and text[i] == _SEMICOLON):
                    found = suspects[document] = True
                    break
                in_entity = (text[i] == _AMPERSAND) | (in_entity & (text[i] > _SPACE))
    return found
