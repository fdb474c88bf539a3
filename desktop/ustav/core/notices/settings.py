"""These notices are about the settings."""

from ustav.core.notices.notice import AboutPath, Notice, marked


class SettingsSyntax(AboutPath, tag="settings_syntax"):
    line: int
    says = marked("{path}, line {line}: there is a mistake here, so the file cannot be read.")


class SettingsValue(AboutPath, tag="settings_value"):
    line: int
    name: str
    says = marked("{path}, line {line}: “{name}” has a missing or unsuitable value.")


class SettingsDoubledKey(AboutPath, tag="settings_doubled_key"):
    line: int
    name: str
    says = marked("{path}, line {line}: “{name}” is set a second time. Keep only one.")


class SettingsNewer(AboutPath, tag="settings_newer"):
    says = marked("{path} was saved by a newer Ustav. Update Ustav to use it.")


class SettingsNotEditable(AboutPath, tag="settings_not_editable"):
    says = marked("{path} cannot be changed safely from here. Edit the file itself.")


class NoModel(Notice, tag="no_model"):
    says = marked("No model is set up yet. Add one in the settings.")
