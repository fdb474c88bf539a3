"""These notices are about Word, Excel and PDF files, and about tables."""

from ustav.core.notices.notice import AboutPath, Notice, marked


class DocumentDamaged(AboutPath, tag="document_damaged"):
    says = marked("{path} is damaged, or is not the kind of file that its name says.")
    advice = "{path} is damaged, or is not what its name says. Tell the user."


class DocumentLocked(AboutPath, tag="document_locked"):
    says = marked("{path} has a password or an old format. Save a plain copy for the agent.")
    advice = "{path} has a password, or is in an old format. Ask the user for a plain copy."


class DocumentTooLarge(AboutPath, tag="document_too_large"):
    mebibytes: int
    says = marked("{path} unpacks to more than the limit of {mebibytes} MB.")
    advice = "{path} unpacks to more than the limit of {mebibytes} MiB."


class DocumentOpen(AboutPath, tag="document_open"):
    mark: str
    says = marked(
        "{path} is open in another program. Close it there and try again. "
        "If it is not open, delete the file {mark} beside it."
    )
    advice = "{path} is open in Word, Excel or a like program. Ask the user to close it."


class DocumentSigned(AboutPath, tag="document_signed"):
    says = marked("{path} has a digital signature, which any change would break. Work on a copy without one.")
    advice = "{path} is digitally signed, and a change would break the signature. Tell the user."


class DocumentProtected(AboutPath, tag="document_protected"):
    says = marked("{path} is protected from changes. Lift the protection in its own program first.")
    advice = "{path} is protected from changes. {detail} Ask the user to lift the protection."


class DocumentNotEditable(AboutPath, tag="document_not_editable"):
    says = marked("The agent can read {path}, but not change it. Save it as .docx or .xlsx first.")
    advice = "{path} can be read but not changed. Only .docx and .xlsx can be. Tell the user."


class WorkbookNotText(AboutPath, tag="workbook_not_text"):
    says = marked("{path} is a workbook, and the agent tried to change it as a text.")
    advice = "{path} is a workbook. Change it with edit_cells."


class NotAWorkbook(AboutPath, tag="not_a_workbook"):
    says = marked("{path} is not a workbook, so it has no cells.")
    advice = "{path} is not an .xlsx workbook. Change it with replace."


class WouldBeFlattened(AboutPath, tag="would_be_flattened"):
    says = marked("The agent may not write {path} anew, as its formatting would be lost.")
    advice = "{path} exists, and writing it anew would lose its formatting. {detail}"


class BadTemplate(AboutPath, tag="bad_template"):
    says = marked("{path} cannot be used as a letterhead. Both it and the new file have to be Word files.")
    advice = "{path} cannot be the template: it takes a .docx or .dotx, and makes a .docx."


class NotPlainWords(AboutPath, tag="not_plain_words"):
    says = marked("The agent tried to change a part of {path} that is not plain text.")
    advice = (
        "{detail!r} is not typed text: it is an automatic number, an equation, a mark in brackets or text "
        "that is deleted already. Change only the words around it."
    )


class RowMisshapen(AboutPath, tag="row_misshapen"):
    says = marked("The agent's text does not fit the columns of a table in {path}.")
    advice = "A table's row has to keep its cells, with | between them, as in: {detail}"


class UnknownSheet(AboutPath, tag="unknown_sheet"):
    says = marked("The agent did not name one of the sheets of {path}.")
    advice = "Name one of the sheets of {path}: {detail}."


class BadCells(AboutPath, tag="bad_cells"):
    says = marked("The cells of {path} could not be changed in that way.")
    advice = "{detail}"


class BadQuery(Notice, tag="bad_query"):
    says = marked("The agent's calculation over a table has a mistake.")
    advice = "{detail}"


class WorkTooHeavy(Notice, tag="work_too_heavy"):
    seconds: int
    mebibytes: int
    says = marked(
        "The calculation was stopped at the limit of {seconds} seconds or {mebibytes} MB of memory."
    )
    advice = "It was stopped at the limit of {seconds} s or {mebibytes} MiB. Ask for less at a time."


class WorkFailed(Notice, tag="work_failed"):
    says = marked("The work on the document failed, and nothing was changed.")
    advice = "It failed inside Ustav. Tell the user. {detail}"


class PageWithoutText(AboutPath, tag="page_without_text"):
    page: int
    says = marked("Page {page} of {path} has no text. It may be a scan.")


class OnlyPictures(AboutPath, tag="only_pictures"):
    says = marked("{path} has pictures and no text. It may be a scan.")


class PartNotRead(AboutPath, tag="part_not_read"):
    """`detail` is a checksum of the part, by which one that has not changed is known."""

    says = marked("{path} holds another file or an embedded object, which was not read.")


class MarginsNotRead(AboutPath, tag="margins_not_read"):
    says = marked(
        "Headers, comments and text boxes of {path} may be missing, and deleted text may show. "
        "Save it in the newest format to have it read whole."
    )


class RestNotRead(AboutPath, tag="rest_not_read"):
    says = marked("{path} is very long, and only its beginning was read.")


class OnlyValuesRead(AboutPath, tag="only_values_read"):
    says = marked(
        "Only the values of {path} were read, without formulas, formats and notes. "
        "Save it as .xlsx to have it read whole."
    )


class BrokenQuotes(AboutPath, tag="broken_quotes"):
    line: int
    says = marked("Line {line} of {path} opens a quotation mark that is never closed.")
    advice = "Line {line} of {path} opens a quotation mark that is never closed. Tell the user."


class ResultsLeftToExcel(Notice, tag="results_left_to_excel"):
    cells: str
    says = marked("Ustav cannot calculate {cells}. Excel will, when the file is opened.")
    advice = "{cells} could not be calculated here, and get their results when the file is opened in Excel."


class CellsPassedOver(Notice, tag="cells_passed_over"):
    cells: str
    says = marked("{cells}: left alone, as there is a formula, a text or nothing in place of a number.")
    advice = "{cells} were left alone, as they hold a formula, a text or nothing."


class PivotsNotRefreshed(Notice, tag="pivots_not_refreshed"):
    says = marked("Pivot tables show the old figures until you refresh them in Excel.")
    advice = "Pivot tables show the old figures until the user refreshes them in Excel."


class FormulasKeptAsText(Notice, tag="formulas_kept_as_text"):
    says = marked("Cells that start with “=” are written as text, not as formulas.")
    advice = "Cells that start with = were written as text. To make them formulas, use edit_cells."


class MergeInTheWay(AboutPath, tag="merge_in_the_way"):
    says = marked("That row of a table in {path} shares a merged cell with another. Change it in Word.")
    advice = "That would split a cell that is merged over several rows, shown as [as above]. Tell the user."


class TotalsLeftBehind(Notice, tag="totals_left_behind"):
    cells: str
    says = marked("The total in {cells} does not take this change in: it is typed, or counts other cells.")
    advice = "The total in {cells} does not take this change in: it is typed, or counts other cells."


class NewErrors(Notice, tag="new_errors"):
    cells: str
    says = marked("After this change, the formulas in {cells} give an error.")
    advice = "The formulas in {cells} now give an error."
