"""Every setting of config.yaml is declared here, once."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from ustav.core.notices.notice import Problem
from ustav.core.notices.settings import NoModel
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.ignore import DEFAULT_SECRETS, IgnoreFilter

FORMAT_VERSION = 1

Provider = Literal["openai-compatible", "builtin", "ollama", "openai", "anthropic", "gigachat"]
Filled = Annotated[str, Meta(min_length=1)]
# `tool` or `run_shell_command(first words)`. A mistyped entry must not pass for one that forbids.
ToolEntry = Annotated[str, Meta(pattern=r"^\s*([\w.-]+|run_shell_command\s*\(\s*\S.*\))\s*$")]


class ModelSettings(Struct, frozen=True, rename="camel", omit_defaults=True):
    name: Filled
    provider: Provider
    model: Filled
    api_base: str = ""
    api_key_env: str = ""
    context_length: Annotated[int, Meta(ge=0)] = 0
    base_system_message: str = ""
    vision: bool = False
    preset: str = ""
    certificate: str = ""
    silence_seconds: Annotated[int, Meta(ge=0)] = 0
    folder_id: str = ""
    scope: str = ""
    token_url: str = ""
    small: bool | None = None

    @property
    def is_small(self) -> bool:
        """A small model gets a short prompt and a few tools."""
        return self.provider == "builtin" if self.small is None else self.small


class FileFiltering(Struct, frozen=True, rename="camel"):
    secrets: tuple[str, ...] = DEFAULT_SECRETS
    respect_git_ignore: bool = True


class WebSearch(Struct, frozen=True, rename="camel"):
    provider: Literal["ddgs", "searxng", "tavily", "brave"] = "ddgs"
    api_base: str = ""
    api_key_env: str = ""


class DocsSearch(Struct, frozen=True, rename="camel"):
    api_base: str = ""
    api_key_env: str = ""


class SubagentSettings(Struct, frozen=True, rename="camel"):
    max_concurrent: Annotated[int, Meta(ge=1)] = 3
    model: str = ""
    timeout_seconds: Annotated[int, Meta(ge=1)] = 600
    tools: tuple[str, ...] = (
        "list_directory",
        "read_file",
        "read_many_files",
        "glob",
        "search_file_content",
    )
    allow_parent_to_continue: bool = False


class Settings(Struct, frozen=True):
    version: int = FORMAT_VERSION
    language: Literal["system", "ru", "en"] = "system"
    theme: Literal["system", "light", "dark"] = "system"
    default_model: str = field(default="", name="defaultModel")
    models: tuple[ModelSettings, ...] = ()
    # Checked one by one in `rules`, so that a bad rule costs only itself.
    rules: tuple[Any, ...] = ()
    project_doc_max_bytes: Annotated[int, Meta(ge=0)] = 32768
    project_doc_fallback_filenames: tuple[str, ...] = ()
    project_root_markers: tuple[str, ...] = (".git",)
    rule_sources: dict[str, bool] = field(default_factory=dict, name="ruleSources")
    file_filtering: FileFiltering = field(default_factory=FileFiltering, name="fileFiltering")
    include_directories: tuple[str, ...] = field(default=(), name="includeDirectories")
    allow_tools: tuple[ToolEntry, ...] = field(default=(), name="allowTools")
    exclude_tools: tuple[ToolEntry, ...] = field(default=(), name="excludeTools")
    shell_timeout_seconds: Annotated[int, Meta(ge=1)] = field(default=600, name="shellTimeoutSeconds")
    sandbox: bool = False
    sandbox_network: bool = field(default=False, name="sandboxNetwork")
    web_search: WebSearch = field(default_factory=WebSearch, name="webSearch")
    docs_search: DocsSearch = field(default_factory=DocsSearch, name="docsSearch")
    subagents: SubagentSettings = field(default_factory=SubagentSettings)
    disabled_skills: tuple[str, ...] = field(default=(), name="disabledSkills")
    # Checked one by one in `mcp`, so that a bad entry costs only its own tools.
    mcp_servers: dict[str, Any] = field(default_factory=dict, name="mcpServers")

    @property
    def key_variables(self) -> list[str]:
        """Return the environment variables that hold keys, which no other program is to get."""
        return [
            *(m.api_key_env for m in self.models),
            self.web_search.api_key_env,
            self.docs_search.api_key_env,
        ]

    @property
    def model(self) -> ModelSettings | None:
        wanted = self.default_model
        exact = (model for model in self.models if wanted in (model.name, ""))
        alike = (model for model in self.models if model.name.casefold() == wanted.casefold())
        return next(exact, None) or next(alike, None)

    def require_model(self) -> ModelSettings:
        if self.model is None:
            raise Problem(NoModel())
        return self.model

    def ignore_filter(self, workspace: Workspace, with_git: bool = True) -> IgnoreFilter:
        filtering = self.file_filtering
        with_git = with_git and filtering.respect_git_ignore
        return IgnoreFilter(workspace, self.project_root_markers, filtering.secrets, with_git)
