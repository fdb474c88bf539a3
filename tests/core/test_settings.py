import os

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ustav.core.changes.apply import apply_changes
from ustav.core.notices.notice import Problem
from ustav.core.notices.settings import (
    SettingsDoubledKey,
    SettingsNewer,
    SettingsNotEditable,
    SettingsSyntax,
    SettingsValue,
)
from ustav.core.settings.last_good import last_good, load_and_keep
from ustav.core.settings.reader import load_settings
from ustav.core.settings.schema import ModelSettings, Settings
from ustav.core.settings.window_state import WindowState, load_state, save_state
from ustav.core.settings.writer import remove_model, save_model, set_values
from ustav.core.settings.yaml_text import rewrite
from ustav.core.workspace.places import data_directory

CONFIG = "~/.ustav/config.yaml"
BY_HAND = """\
# Мои настройки
language:   ru    # выровнено
unknown: {kept: [1,2]}

models:
-   name: 'Работа'
    provider: openai-compatible
    model: 4
    apiBase: http://127.0.0.1:1/v1   # через туннель
    extra: stays
rules:
"""


@pytest.mark.parametrize(
    "text", ["", "# only a comment\n", "rules:\nmodels:\nlanguage:\n", "---\n", "theme: System"]
)
def test_what_is_left_blank_has_its_default(computer, text):
    computer.save({CONFIG: text})
    assert load_settings(computer.config) == Settings()


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("rules:\n  - one\n - two\n", SettingsSyntax, 3),
        ("language: ru\nrules:\n\t- tab\n", SettingsSyntax, 3),
        ('# Правила\nrules:\n  - "не закрыто\n  - два\nlanguage: ru\n', SettingsSyntax, 3),
        ("language: ru\ntheme dark\nrules: []\n", SettingsSyntax, 2),
        ("just words\n", SettingsSyntax, 1),
        ("rules: [a]\ntheme: dark\nrules: [b]\n", SettingsDoubledKey, 3),
        ("theme: dark\nlanguage: fr\n", SettingsValue, 2),
        ("theme: dark\nrules: one rule\n", SettingsValue, 2),
        ("models:\n  - name: a\n    model: b\n    provider: pigeon\n", SettingsValue, 4),
        ("version: 2\n", SettingsNewer, None),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_never_written(computer, text, code, line):
    computer.save({CONFIG: text})
    for attempt in (
        lambda: load_settings(computer.config),
        lambda: set_values(computer.config, {"theme": "light"}),
    ):
        with pytest.raises(Problem) as raised:
            attempt()
        assert (type(raised.value.notice), raised.value.notice.values.get("line")) == (code, line)
    assert computer.read(CONFIG) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_saving_changes_the_one_value(computer, encoding, ending):
    computer.save({CONFIG: BY_HAND.replace("\n", ending).encode(encoding)})
    assert load_settings(computer.config).model.name == "Работа"
    apply_changes(set_values(computer.config, {"language": "en"}))
    expected = BY_HAND.replace("language:   ru", "language:   en")
    assert computer.config.read_bytes() == expected.replace("\n", ending).encode(encoding)


def test_changing_a_model_keeps_its_comments_and_unknown_keys(computer):
    computer.save({CONFIG: BY_HAND})
    changed = ModelSettings("Работа", "openai-compatible", "big", "http://127.0.0.1:2/v1")
    apply_changes(save_model(computer.config, changed, replacing="Работа"))
    assert computer.read(CONFIG) == BY_HAND.replace("model: 4", "model: big").replace(":1/v1", ":2/v1")


def test_added_models_get_names_of_their_own_and_become_the_default(computer):
    for path in ("a.gguf", "b.gguf"):
        apply_changes(save_model(computer.config, ModelSettings("m", "builtin", path)))
    assert computer.settings["version"] == 1
    assert load_settings(computer.config).model == ModelSettings("m (2)", "builtin", "b.gguf")
    apply_changes(remove_model(computer.config, "m (2)"))
    assert load_settings(computer.config).model == ModelSettings("m", "builtin", "a.gguf")


def test_a_change_that_an_anchor_would_spread_is_refused(computer):
    text = "language: &l ru\nnote: *l\n"
    computer.save({CONFIG: text})
    with pytest.raises(Problem) as raised:
        set_values(computer.config, {"language": "en"})
    assert isinstance(raised.value.notice, SettingsNotEditable)


TEXTS = st.text("aя :#-'\"\n{[*&!|%😀\t", max_size=8) | st.sampled_from(["no", "1", "null", "---", "a\n\nb"])
VALUES = st.recursive(
    TEXTS | st.booleans() | st.integers(2, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner, max_size=3),
    max_leaves=6,
)
DATA = st.dictionaries(st.sampled_from("abc"), VALUES, max_size=3)


@settings(max_examples=600)
@given(DATA, DATA, DATA, st.sampled_from([False, None, True]), st.sampled_from([2, 4]))
def test_any_data_can_be_written_over_any_other(first, second, third, flow, indent):
    text = (
        "# head\n"
        + yaml.safe_dump(first, default_flow_style=flow, indent=indent, allow_unicode=True)
        + "# foot\n"
    )
    for data in (second, third):
        text = rewrite(text, data)
        assert (yaml.safe_load(text) or {}) == data
        assert "# head\n" in text and "# foot\n" in text


def test_the_window_state_of_format_1_is_read():
    path = data_directory() / "window.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"version": 1, "folders": ["f"], "draft": "text", "mode": "chat", "geometry": "AQI="}')
    assert load_state() == WindowState(folders=["f"], draft="text", mode="chat", geometry=b"\1\2")


@pytest.mark.parametrize(("stored", "kept"), [('{"version": 2, "folders": {}}', True), ('{"vers', False)])
def test_a_newer_window_state_is_left_alone_and_a_damaged_one_replaced(stored, kept):
    path = data_directory() / "window.json"
    path.parent.mkdir(parents=True)
    path.write_text(stored)
    save_state(load_state())
    assert (path.read_text() == stored) == kept


def _two_models(computer, **more):
    models = [{"name": name, "provider": "ollama", "model": "m"} for name in ("Cloud", "Local")]
    computer.configure(models=models, **more)


def test_a_mistyped_default_never_chooses_another_model(computer):
    _two_models(computer, defaultModel="local")
    assert load_settings(computer.config).model.name == "Local"
    _two_models(computer, defaultModel="Lokal")
    with pytest.raises(Problem) as raised:
        load_settings(computer.config)
    assert (type(raised.value.notice), raised.value.notice.values["name"]) == (SettingsValue, "defaultModel")


def test_what_names_a_model_follows_its_renaming_and_removal(computer):
    _two_models(computer, defaultModel="local", subagents={"model": "Local", "maxConcurrent": 2})
    apply_changes(save_model(computer.config, ModelSettings("Home", "ollama", "m"), "Local"))
    assert (computer.settings["defaultModel"], computer.settings["subagents"]["model"]) == ("Home", "Home")
    apply_changes(remove_model(computer.config, "Home"))
    assert "defaultModel" not in computer.settings and computer.settings["subagents"] == {"maxConcurrent": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_the_kept_settings_equal_the_file_and_are_private(computer, encoding):
    computer.save({"~/.ustav/config.yaml": "rules:\r\n  - Отвечай коротко и по делу.\r\n".encode(encoding)})
    assert (
        load_and_keep() == load_and_keep() == last_good() == Settings(rules=("Отвечай коротко и по делу.",))
    )
    (copy,) = computer.home.rglob("last-good-config.yaml")
    assert os.name == "nt" or not copy.stat().st_mode & 0o077
