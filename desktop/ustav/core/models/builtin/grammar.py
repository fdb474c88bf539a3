"""llama.cpp holds a reply to a form through a grammar, in its GBNF notation."""

from ustav.core.models.messages import Form


def _literal(text: str) -> str:
    return '"' + "".join(f"\\U{ord(c):08x}" if c in '"\\' or not c.isprintable() else c for c in text) + '"'


def grammar_of(form: Form) -> str:
    if form.fenced:
        line = r'("`"? [^`\n] [^\n]*)? "\n"'
        return rf'root ::= "```" [a-z]* "\n" ({line}){{1,{form.most_lines}}} "```" "\n"?'
    start = f"({' | '.join(map(_literal, form.starts))})" if form.starts else r"[^\n]"
    line = start + r" [^\n]*" * form.goes_on
    more = rf' ("\n" line){{0,{form.most_lines - 1}}}' * (form.most_lines > 1)
    return f"root ::= line{more}\nline ::= {line}"
