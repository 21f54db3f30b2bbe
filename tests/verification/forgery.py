"""Ways to edit a finished PDF."""

import json
from pathlib import Path

import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from reportgen.render.pdf.printed_text import page_texts

EDITED = Path("edited.pdf")


def with_attachment_edited(source, name, edit):
    writer = pypdf.PdfWriter(clone_from=source)
    (attachment,) = (each for each in writer.attachment_list if each.name == name)
    stream = attachment.pdf_object["/EF"]["/F"].get_object()
    changed = edit(stream.get_data())
    assert changed != stream.get_data()
    stream.set_data(changed)
    writer.write(EDITED)
    return EDITED


def without_attachment(source, name):
    writer = pypdf.PdfWriter(clone_from=source)
    (attachment,) = (each for each in writer.attachment_list if each.name == name)
    attachment.delete()
    writer.write(EDITED)
    return EDITED


def with_text_added(source, page, text):
    writer = pypdf.PdfWriter(clone_from=source)
    note = pypdf.PageObject.create_blank_page(width=595, height=842)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    helvetica = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    fonts = DictionaryObject({NameObject("/Added"): helvetica})
    note[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content = ContentStream(None, None)
    content.set_data(f"BT /Added 9 Tf 50 8 Td ({text}) Tj ET".encode())
    note[NameObject("/Contents")] = content
    writer.pages[page].merge_page(note)
    writer.write(EDITED)
    return EDITED


def with_wording_edited(source, **changes):
    return with_attachment_edited(source, "wording.json", lambda data: json.dumps(json.loads(data) | changes).encode())


def with_wording_to_match(source):
    return with_wording_edited(source, pages=page_texts(source.read_bytes()))


def codes_of(entries):
    return [entry.code for entry in entries]


def values_of(entries, code, name):
    """Return one value of each entry that has the code."""
    return [entry.values[name] for entry in entries if entry.code == code]
