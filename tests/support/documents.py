"""Documents made on the spot."""

import io

from PIL import Image


def pdf(*pages, trailer="", more="", lines=()):
    """A page is its text, or a list of texts, each after its place."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, text in enumerate(pages):
        placed = [(50, 700, text)] if isinstance(text, str) else text
        stream = "\n".join(f"BT /F1 12 Tf {x} {y} Td ({words}) Tj ET" for x, y, words in placed)
        stream += "".join("\n{} {} m {} {} l S".format(*line) for line in lines)
        fonts = f"/Resources << /Font << /F1 3 0 R >> >> {more}"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {fonts} /Contents {5 + 2 * n} 0 R >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


def pdf_with_password():
    keys = f"/O <{'11' * 32}> /U <{'22' * 32}>"
    return pdf("secret", trailer=f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {keys} >>")


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def picture(size=(40, 20), kind="png", **options):
    Image.new("RGB", size, "red").save(data := io.BytesIO(), kind, **options)
    return data.getvalue()
