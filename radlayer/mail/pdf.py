"""The text of a PDF."""

from collections.abc import Iterator
from contextlib import closing

OPENING_PAGES, CLOSING_PAGES = 4, 2


def pdf_pages(content: bytes, *, ends_only: bool = False) -> Iterator[str]:
    """Each page's text. The ends are where an invoice gives its bank details. Raises ValueError if it won't open."""
    import pypdfium2  # Slow to import.

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            count = len(document)
            for number in range(count):
                if not ends_only or number < OPENING_PAGES or number >= count - CLOSING_PAGES:
                    with closing(document[number]) as page:
                        yield page.get_textpage().get_text_bounded().replace("\r\n", "\n")
    except pypdfium2.PdfiumError as error:
        raise ValueError("encrypted" if "password" in str(error).lower() else "damaged") from error
