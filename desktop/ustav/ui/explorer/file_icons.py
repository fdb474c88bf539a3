"""Each kind of file has an icon and a colour, those of Word, Excel and PDF as people know them."""

from pathlib import Path

_ENDINGS = {
    ("file-type", "accent"): ".doc .docx .docm .dotx .rtf .odt",
    ("file-spreadsheet", "good"): ".csv .tsv .xls .xlsx .xlsm .xlsb .ods",
    ("book-text", "danger"): ".pdf",
    ("presentation", "warning"): ".ppt .pptx .ppsx .odp",
    ("file-text", "muted"): ".md .txt .rst",
    ("mail", "muted"): ".eml .msg",
    ("file-archive", "muted"): ".zip .rar .7z .gz .tar",
    ("file-image", "muted"): ".png .jpg .jpeg .gif .svg .webp .bmp .tif .tiff",
    (
        "file-code",
        "muted",
    ): ".py .js .jsx .ts .tsx .html .css .json .yaml .yml .toml .kt .java .go .rs .c .cpp .cs .sh",
}
_ICONS = {ending: look for look, endings in _ENDINGS.items() for ending in endings.split()}


def icon_of_file(path: Path) -> tuple[str, str]:
    return _ICONS.get(path.suffix.lower(), ("file", "muted"))
