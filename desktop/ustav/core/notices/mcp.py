"""These notices are about MCP servers."""

from ustav.core.notices.notice import AboutName, Notice, marked


class McpBadEntry(AboutName, tag="mcp_bad_entry"):
    says = marked(
        "The settings of the server “{name}” are wrong: it needs either a command or an http(s) address."
    )


class McpBadJson(Notice, tag="mcp_bad_json"):
    line: int
    says = marked("This is not the JSON of an MCP server (line {line}). Copy the whole block.")


class McpBadLine(Notice, tag="mcp_bad_line"):
    text: str
    says = marked("The line “{text}” is incomplete: it lacks a name, an = or a closing quote.")


class McpNoSecret(AboutName, tag="mcp_no_secret"):
    reference: str
    says = marked("The server “{name}” has no value for {reference}. Edit the server and enter the value.")


class McpNoProgram(AboutName, tag="mcp_no_program"):
    program: str
    says = marked(
        "The server “{name}” needs the program {program}, which is not on this computer. Install it first."
    )


class McpSignIn(AboutName, tag="mcp_sign_in"):
    says = marked(
        "The server “{name}” wants you to sign in, or to add "
        "its key. Do that in the settings, under MCP servers."
    )
    advice = "The server {name} needs a sign-in or a key in the settings. Tell the user."


class McpSignInFailed(McpSignIn, tag="mcp_sign_in_failed"):
    says = marked(
        "Signing in to “{name}” did not work. Try again or, "
        "if the server gives out keys, add one as a header."
    )


class McpFailed(AboutName, tag="mcp_failed"):
    says = marked("The server “{name}” failed.")
    advice = "The server {name} failed: {detail}. The call may or may not have run."


class McpSilent(AboutName, tag="mcp_silent"):
    seconds: int
    says = marked("The server “{name}” gave no answer in {seconds} s.")
    advice = "The server {name} gave no answer in {seconds} s. The call may or may not have run."


class McpStillStarting(AboutName, tag="mcp_still_starting"):
    says = marked("The server “{name}” is still starting.")
    advice = "The server {name} is starting again, and the call did not run. Try it later."
