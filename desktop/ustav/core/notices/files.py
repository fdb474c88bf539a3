"""These notices are about files and folders."""

from pathlib import Path

from ustav.core.notices.notice import AboutPath, Notice, marked


class FolderGone(AboutPath, tag="folder_gone"):
    says = marked("The folder {path} is not there. It may have been moved, renamed or deleted.")
    advice = "The folder {path} no longer exists. Tell the user."


class FileMissing(AboutPath, tag="file_missing"):
    says = marked("{path} does not exist.")
    advice = "{path} does not exist. {detail}"


class FileReadOnly(AboutPath, tag="file_read_only"):
    says = marked("{path} is read-only. Allow writing in the file's properties and try again.")
    advice = "{path} is read-only. Tell the user."


class FileNoAccess(AboutPath, tag="file_no_access"):
    says = marked("There is no access to {path}. Another program may be using it.")
    advice = "Access to {path} is denied, or another program holds it. Tell the user."


class FileFailed(AboutPath, tag="file_failed"):
    says = marked("{path} could not be read or written.")


class FileNotText(AboutPath, tag="file_not_text"):
    says = marked("{path} is not a text file.")
    advice = "{path} is not a text file."


class FileTooLarge(AboutPath, tag="file_too_large"):
    mebibytes: int
    says = marked("{path} is larger than the limit of {mebibytes} MB.")
    advice = "{path} is over the limit of {mebibytes} MiB."


class FileChanged(AboutPath, tag="file_changed"):
    says = marked("{path} was changed in the meantime, so it was left as it is.")
    advice = "{path} has changed since you saw it. Read it again first."


class DiskFull(AboutPath, tag="disk_full"):
    says = marked("The disk is full, so {path} was not saved. Free some space and try again.")
    advice = "The disk is full. Tell the user."


class NotAFile(AboutPath, tag="not_a_file"):
    says = marked("{path} is not a file.")
    advice = "{path} is not a file. For a directory, use list_directory."


class NotAFolder(AboutPath, tag="not_a_folder"):
    says = marked("{path} is not a folder.")
    advice = "{path} is a file. Use read_file."


class BadPath(AboutPath, tag="bad_path"):
    says = marked("{path} cannot be used as a path.")
    advice = "{path} is not a usable path."


class EncodingTooNarrow(AboutPath, tag="encoding_too_narrow"):
    encoding: str
    letter: str
    says = marked("{path} is saved in the {encoding} encoding, which has no “{letter}”.")
    advice = "{path} is saved in {encoding}, which cannot hold {letter!r}. Do without it."


class OutsideFolder(AboutPath, tag="outside_folder"):
    says = marked("{path} is outside the opened folder.")
    advice = "{path} is outside the opened folders. {detail}"


class IgnoredFile(Notice, tag="ignored"):
    pattern: str
    source: str
    line: int
    path: Path = Path()
    says = marked("{path} is hidden from the agent by “{pattern}” ({source}, line {line}).")
    advice = "{path} is hidden from you by `{pattern}` ({source}, line {line})."


class SecretFile(Notice, tag="secret"):
    pattern: str
    path: Path = Path()
    says = marked("{path} is hidden from the agent, as it may hold passwords or keys ({pattern}).")
    advice = "{path} may hold secrets (`{pattern}` in fileFiltering.secrets) and is hidden from you."


class GitDirectory(Notice, tag="git_directory"):
    says = marked("The agent never touches the .git folder.")
    advice = ".git is never read or changed."


class PictureTooLarge(AboutPath, tag="picture_too_large"):
    limit: int
    says = marked("{path} is larger than the limit of {limit} megapixels.")
    advice = "{path} is over the limit of {limit} megapixels."


class NoVision(AboutPath, tag="no_vision"):
    model: str
    says = marked(
        "“{model}” was not shown {path}. If it can see pictures, switch that on in the model's settings."
    )
    advice = "{path} is an image, and you cannot see images. Tell the user."


class PathTaken(AboutPath, tag="path_taken"):
    says = marked("{path} exists already, so nothing was moved.")
    advice = "{path} exists already, and a move overwrites nothing. Choose another name."


class FolderIsOpen(AboutPath, tag="folder_is_open"):
    says = marked("{path} is the open folder itself, so the agent cannot move or delete it.")
    advice = "{path} is an opened folder, and cannot be moved or deleted. Name what is in it."
