"""Opt-in: `pytest --real-model FILE.gguf`. It takes minutes on a processor."""

import pytest
from PySide6.QtWidgets import QTextBrowser

from ustav.ui.kit.markdown import MarkdownView

MINUTES = 15


@pytest.mark.timeout(MINUTES * 60)
async def test_a_real_model_reads_a_file_and_answers_from_it(request, user, computer):
    if not (path := request.config.getoption("--real-model")):
        pytest.skip("needs --real-model")
    computer.configure()
    computer.save({"notes.txt": "The code for the front door is 7391.\n"})
    await user.launch(computer.folder)
    await user.click("My file")
    await user.click("Choose a file…")
    await user.pick(request.config.invocation_params.dir / path)
    await user.say("What is the code for the front door?")
    await user.turn_ends(seconds=MINUTES * 60)
    print(user.screen_text())
    assert user.named("Read notes.txt")
    assert "7391" in user.visible(MarkdownView)[-1].findChild(QTextBrowser).toPlainText()
