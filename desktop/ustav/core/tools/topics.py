"""These tell that a chat has to do with documents. One that has not is spared the words about them."""

from ustav.core.late_patterns import late_pattern

WORD_FILES = late_pattern(r"(?i)\.do[ct][xm]\b")
WORKBOOKS = late_pattern(r"(?i)\.xls[xm]\b")
TABLES = late_pattern(r"(?i)\.(?:xls[xmb]?|ods|[ct]sv)\b")
DOCUMENTS = late_pattern(
    r"(?i)\b(?:do[ct][xm]|xls[xm]|pdf|excel|(?-i:Word)|ворд\w*|[эе]ксел\w*|пдф|letterhead|бланк\w*)\b"
)
