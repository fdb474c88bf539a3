"""These notices are about undo and its copies."""

from ustav.core.notices.notice import AboutPath, Notice, marked, marked_plural


class UndoNotSaved(AboutPath, tag="undo_not_saved"):
    says = marked("A copy for undo could not be saved in {path}. Check that the disk has free space.")
    advice = "Nothing was done, as no copy for undo could be saved: {detail}. Tell the user."


class UndoConflict(AboutPath, tag="undo_conflict"):
    count: int
    says = marked("Nothing was restored: {path} has been changed since, or came from elsewhere.")


class UndoCopyGone(AboutPath, tag="undo_copy_gone"):
    says = marked("The copy of {path} is no longer kept.")


class UndoWouldLose(AboutPath, tag="undo_would_lose"):
    says = marked("{path} was left in place: there is no copy of it, so it would be lost for good.")


class NothingToUndo(Notice, tag="nothing_to_undo"):
    says = marked("There are no changes to undo in this chat.")


class NoCopyMade(AboutPath, tag="no_copy_made"):
    says = marked("{path} was too large to copy or could not be read, so undo cannot restore it.")


class FilesNotCopied(Notice, tag="files_not_copied"):
    n: int
    names: str
    says = marked_plural(
        "Undo does not cover changes to {n} large file: {names}",
        "Undo does not cover changes to {n} large files: {names}",
    )


class FolderNotCopied(Notice, tag="folder_not_copied"):
    says = marked("This command cannot be undone: the folder is too large to copy.")
