"""These tell that a chat has to do with documents. One that has not is spared the words about them."""

import re

WORD_FILES = re.compile(r"(?i)\.do[ct][xm]\b")
WORKBOOKS = re.compile(r"(?i)\.xls[xm]\b")
TABLES = re.compile(r"(?i)\.(?:xls[xmb]?|ods|[ct]sv)\b")
DOCUMENTS = re.compile(
    r"(?i)\b(?:do[ct][xm]|xls[xm]|pdf|excel|(?-i:Word)|ворд\w*|[эе]ксел\w*|пдф|letterhead|бланк\w*)\b"
)
