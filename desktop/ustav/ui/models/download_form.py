"""This form downloads a built-in model."""

from PySide6.QtWidgets import QLabel, QWidget

from ustav.core.models.builtin.catalogue import OFFERS, Offer
from ustav.ui.kit.controls import Combo, button, progress_bar
from ustav.ui.kit.dialogs import ask
from ustav.ui.kit.labels import SMALL, Line, hint
from ustav.ui.kit.layout import STRETCH, Flow, column, framed, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.ui.state.application import AppState
from ustav.wording.language import size, tr

BAR_STEPS = 1000


def small_model_hint() -> QLabel:
    return hint(
        tr(
            "A small model suits short, plain jobs: finding a fact, changing a value, adding to a list, "
            "renaming files. Check what it does. For long documents, sums and jobs of many steps, a service "
            "does far better."
        )
    )


class DownloadForm(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._downloader = downloader = state.downloader
        self._tasks, self._note = Tasks(self), Note(under_form=True)
        self._offers = Combo(tr("Model"), {offer.name: self._describe(offer) for offer in OFFERS})
        self._offers.setMinimumWidth(1)
        self._start = button("", lambda: downloader.start(self._offer), "primary", "download")
        self._delete = button(tr("Delete the file"), lambda: self._tasks.start(self._delete_file()), "flat")
        self._buttons = framed(Flow(self._start, self._delete))
        self._bar, self._status = progress_bar(tr("Download")), Line(tone="muted", scale=SMALL)
        self._bar.setMaximum(BAR_STEPS)
        cancel = button(tr("Cancel"), downloader.cancel)
        self._running = framed(column(self._bar, row(self._status, STRETCH, cancel)))
        about = hint(
            tr(
                "Start with this one: it is free and needs no account. "
                "It runs on this computer, and your files never leave it."
            )
        )
        parts = (about, self._offers, small_model_hint(), self._buttons, self._running, self._note)
        self.setLayout(column(*parts, spacing=10))
        self._offers.currentIndexChanged.connect(self._show_state)
        downloader.changed.connect(self._show_state)
        downloader.look_at_disk()
        self._show_state()

    @property
    def _offer(self) -> Offer:
        return OFFERS[self._offers.currentIndex()]

    @staticmethod
    def _describe(offer: Offer) -> str:
        if offer is OFFERS[0]:
            return tr("{name}, recommended", name=offer.name)
        return tr("{name}, needs {memory} GB of memory", name=offer.name, memory=offer.memory_gigabytes)

    def _show_state(self) -> None:
        downloader = self._downloader
        if downloader.offer:
            self._offers.choose(downloader.offer.name)
        offer, progress = self._offer, downloader.progress
        self._offers.setEnabled(downloader.offer is None)
        self._buttons.setHidden(downloader.offer is not None)
        self._running.setHidden(downloader.offer is None)
        self._delete.setHidden(offer not in downloader.complete)
        if offer in downloader.complete:
            action = tr("Use this model")
        elif kept := downloader.partial.get(offer):
            action = tr("Resume the download ({size} left)", size=size(max(0, offer.size - kept)))
        else:
            action = tr("Download ({size})", size=size(offer.size))
        self._start.setText(f" {action}")
        self._start.setAccessibleName(action)
        self._bar.setValue(
            min(BAR_STEPS, BAR_STEPS * progress.done // max(1, progress.total)) if progress else 0
        )
        if progress is None:
            self._status.setText(tr("Connecting…"))
        elif progress.stage == "checking":
            self._status.setText(tr("Checking the file…"))
        else:
            self._status.setText(
                tr("{done} of {total}", done=size(progress.done), total=size(progress.total))
            )
        if downloader.problem:
            self._note.complain(downloader.problem)
        else:
            self._note.hide()

    async def _delete_file(self) -> None:
        offer = self._offer
        question = tr(
            "Delete the file of {name}? To use it again you will have to download it.", name=offer.name
        )
        if await ask(self, question, [tr("Delete")]):
            self._downloader.delete(offer)
