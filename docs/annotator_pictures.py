"""Draws the pictures of annotated examples, with LibreOffice and pdftoppm: python docs/annotator_pictures.py"""

import re
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageChops, ImageOps

import trendlines as tl

DOCS = Path(__file__).resolve().parent
EXAMPLES = DOCS.parent / "workbooks"
A_PAGE_A_SHEET = 'pdf:calc_pdf_Export:{"SinglePageSheets":{"type":"boolean","value":"true"}}'
FOUR_PLACES = (
    '<number:number-style style:name="four">'
    '<number:number number:decimal-places="4" number:min-integer-digits="1"/></number:number-style>'
)
DOTS_AN_INCH, MARGIN = 110, 12


def converted(path, form):
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", path.parent, path]
    subprocess.run(command, check=True, capture_output=True)
    return path.with_suffix("." + form.partition(":")[0])


def with_short_labels(flat):
    """LibreOffice drops a label's number format when it opens an .xlsx file, and prints 15 digits. This puts 4 back."""
    text = flat.read_text(encoding="utf-8")
    for style in set(re.findall(r'<chart:equation[^>]*chart:style-name="(\w+)"', text)):
        tag = f'<style:style style:name="{style}" style:family="chart"'
        text = text.replace(f"{tag}>", f'{FOUR_PLACES}{tag} style:data-style-name="four">')
    flat.write_text(re.sub(r"(?s)<draw:image\b.*?</draw:image>", "", text), encoding="utf-8")
    return flat


def summary_sheet(name, has_charts=False, **options):
    with tempfile.TemporaryDirectory() as scratch:
        book = Path(scratch) / "book.xlsx"
        tl.annotate(EXAMPLES / name, book, **options)
        document = converted(with_short_labels(converted(book, "fods")) if has_charts else book, A_PAGE_A_SHEET)
        subprocess.run(["pdftoppm", "-r", str(DOTS_AN_INCH), "-png", document, book], check=True)
        with Image.open(max(Path(scratch).glob("*.png"))) as last_page:
            return last_page.convert("RGB")


def save(picture, spans, depth, name):
    """Some stretches of a wide sheet, side by side. Lengths are inches from its top left corner."""
    picture = picture.crop((0, 0, picture.width, min(round(depth * DOTS_AN_INCH), picture.height)))
    strips = [picture.crop((round(a * DOTS_AN_INCH), 0, round(b * DOTS_AN_INCH), picture.height)) for a, b in spans]
    joined, left = Image.new("RGB", (sum(strip.width for strip in strips), picture.height)), 0
    for strip in strips:
        joined.paste(strip, (left, 0))
        left += strip.width
    trimmed = joined.crop(ImageChops.invert(joined).getbbox())
    ImageOps.expand(trimmed, MARGIN, "white").quantize(256, Image.Quantize.MAXCOVERAGE).save(DOCS / "images" / name)


if __name__ == "__main__":
    save(summary_sheet("seedlings.xlsx", has_charts=True, kind="polynomial"), [(0, 13.1)], 6, "annotated.png")
    save(summary_sheet("misleading.xlsx"), [(0, 1.05), (5.58, 7.5), (12.62, 20.33)], 3.6, "findings.png")
