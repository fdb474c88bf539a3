"""This module changes values in YAML text and leaves every other byte where it was.

A round trip through a YAML writer keeps comments but re-indents and re-quotes the file. Here the new
data is compared with the old, and only what differs is spliced in, at the parser's own positions.
"""

import re
from typing import Any

import yaml
from msgspec import Struct

from ustav.core.settings.yaml_loaders import FastLoader

Splice = tuple[int, int, str]


class _Quoted(str):
    """This is text of several lines that has to be written on one."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None
        awkward = isinstance(data, _Quoted) or data != data.strip()
        if re.search("[\x85\u2028\u2029]", data) or ("\n" in data and awkward):
            style = '"'
        elif "\n" in data:
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", str(data), style)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(_Quoted, _Dumper.represent_str)


def _dump(value: Any, indent: int = 0, flow: bool = False) -> str:
    """Return the value as it stands when it starts at column `indent`."""
    text = yaml.dump(
        value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1 << 20, default_flow_style=flow
    )
    return _shift(text.removesuffix("...\n").rstrip("\n"), indent)


def _shift(text: str, columns: int) -> str:
    """Move all lines but the first."""
    if columns < 0:
        return re.sub(rf"\n {{1,{-columns}}}", "\n", text)
    return re.sub(r"\n(?=.)", "\n" + " " * columns, text)


def rewrite(text: str, new: dict[str, Any]) -> str:
    """Change `text`, which has LF endings, to hold `new`. Raise ValueError where anchors make that unsafe."""
    try:
        return _rewritten(text, new)
    except ValueError:
        # A block of lines would swallow an indented comment that follows it.
        return _rewritten(text, _with_quoted_lines(new))


def _with_quoted_lines(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_quoted_lines(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_quoted_lines(item) for item in value]
    return _Quoted(value) if isinstance(value, str) and "\n" in value else value


def _rewritten(text: str, new: dict[str, Any]) -> str:
    closed = text if not text or text.endswith("\n") else text + "\n"
    try:
        result = _spliced(closed, new)
        # A file that had no line ending at its end gets none, unless the last value needs it.
        for candidate in (result if closed == text else result.removesuffix("\n"), result):
            if (yaml.load(candidate, FastLoader) or {}) == new:
                return candidate
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    raise ValueError("the change would alter other values")


def _spliced(text: str, new: dict[str, Any]) -> str:
    node, old, editor = yaml.compose(text, FastLoader), yaml.load(text, FastLoader), _Editor(text)
    if node is None or old is None:
        return text + (_dump(new) + "\n" if new else "")
    splices = editor.within(node, old, new)
    if splices is None:
        splices = [(node.start_mark.index, editor.end(node), _dump(new) if new else "")]
    for _, (start, end, inserted) in sorted(enumerate(splices), key=_last_first):
        text = text[:start] + inserted + text[end:]
    return text


def _last_first(numbered: tuple[int, Splice]) -> tuple[int, int]:
    return -numbered[1][0], -numbered[0]


class _Editor(Struct, frozen=True):
    text: str

    def end(self, node: yaml.Node) -> int:
        """Return where the value's own text ends. The parser's mark runs on over comments and blank lines."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            last = node.value[-1]
            return self.end(last[1] if isinstance(node, yaml.MappingNode) else last)
        start: int = node.start_mark.index
        return start + len(self.text[start : node.end_mark.index].rstrip())

    def line_start(self, index: int) -> int:
        return self.text.rfind("\n", 0, index) + 1

    def next_line(self, node: yaml.Node) -> int:
        return self.text.index("\n", self.end(node)) + 1

    def within(self, node: yaml.Node, old: Any, new: Any) -> list[Splice] | None:
        """Return splices inside the node, or None if it has to be written anew."""
        if old == new:
            return []
        if not isinstance(node, yaml.CollectionNode) or type(old) is not type(new) or not new:
            return None
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, old, new)
        return self._sequence(node, old, new)

    def _mapping(self, node: yaml.CollectionNode, old: Any, new: Any) -> list[Splice] | None:
        pairs = {key.value: (key, value) for key, value in node.value}
        if not old.keys() & new.keys():
            return None
        if node.flow_style:
            return self._anew_in_flow(node, new)
        column, splices = node.value[0][0].start_mark.column, []
        for name in old:
            if name not in pairs:  # It comes from an anchor; the final check tells if that matters.
                continue
            key, value = pairs[name]
            if name in new:
                splices += self._pair(key, value, name, old[name], new[name])
            elif self.text[self.line_start(key.start_mark.index) : key.start_mark.index].strip():
                # The first key of a list item shares its line with the dash.
                splices.append((key.start_mark.index, self.next_line(value), "\n"))
            else:
                splices.append((self.line_start(key.start_mark.index), self.next_line(value), ""))
        if added := {k: v for k, v in new.items() if k not in pairs and (k not in old or old[k] != v)}:
            place = self.next_line(node)
            splices.append((place, place, " " * column + _dump(added, column) + "\n"))
        return splices

    def _pair(self, key: yaml.Node, value: yaml.Node, name: str, old: Any, new: Any) -> list[Splice]:
        splices = self.within(value, old, new)
        if splices is not None:
            return splices
        written = _dump({name: new}, key.start_mark.column)[len(_dump(name)) + 1 :]
        return self._replace(self.text.index(":", key.end_mark.index) + 1, value, written)

    def _replace(self, start: int, node: yaml.Node, written: str) -> list[Splice]:
        """Replace a value; a comment after it stays, on the first of the new lines."""
        end, line_end = self.end(node), self.next_line(node) - 1
        first, newline, rest = written.partition("\n")
        if first and (gap := re.fullmatch(" +", self.text[start : node.start_mark.index])) and not rest:
            first = gap[0] + first.lstrip()  # Values may be lined up in a column.
        comments = ""
        if start < node.start_mark.index:  # Those between a key and its value.
            comments = "".join(re.findall(r"\s*#.*", self.text[start : node.start_mark.index]))
        if getattr(node, "style", None) in ("|", ">"):
            comments += "".join(re.findall(r" +#.*", self.text[node.start_mark.index : end].split("\n")[0]))
        return [(start, line_end, first + comments + self.text[end:line_end] + newline + rest)]

    def _anew_in_flow(self, node: yaml.Node, new: Any) -> list[Splice]:
        """The comments inside the brackets gather after the opening one."""
        column = node.start_mark.column
        written = _dump(new, column, flow=True)
        comments = "".join(f" {comment}\n{' ' * (column + 1)}" for comment in self._comments_in(node))
        return [(node.start_mark.index, self.end(node), written[0] + comments + written[1:])]

    def _comments_in(self, node: yaml.Node) -> list[str]:
        comments: list[str] = []
        place = node.start_mark.index
        for item in node.value if isinstance(node, yaml.CollectionNode) else ():
            for child in item if isinstance(item, tuple) else (item,):
                comments += re.findall("#.*", self.text[place : child.start_mark.index])
                comments += self._comments_in(child)
                place = max(place, child.end_mark.index)
        rest = self.text[place : node.end_mark.index] if isinstance(node, yaml.CollectionNode) else ""
        return comments + re.findall("#.*", rest)

    def _sequence(self, node: yaml.CollectionNode, old: Any, new: Any) -> list[Splice] | None:
        if node.flow_style:
            return self._anew_in_flow(node, new) if old else None
        if self.text[self.line_start(node.start_mark.index) : node.start_mark.index].strip().endswith("-"):
            return None  # A list directly inside a list shares a line with it.
        if len(old) == len(new) and not all(
            item in old and old.count(item) == new.count(item) for item in new
        ):
            return [s for args in zip(node.value, old, new, strict=True) for s in self._item(*args)]
        return self._rearranged(node, old, new)

    def _dash(self, item: yaml.Node) -> int:
        line = self.line_start(item.start_mark.index)
        while line and not re.match(r" *-\s", self.text[line : item.start_mark.index + 1]):
            line = self.line_start(line - 1)
        return self.text.index("-", line)

    def _item(self, node: yaml.Node, old: Any, new: Any) -> list[Splice]:
        dash = self._dash(node)
        column = dash - self.line_start(dash)
        start, end = node.start_mark.index, self.end(node)
        # A bare item that gains a field, and the way back, keep the item's own spelling.
        if isinstance(old, str) and isinstance(new, dict) and next(iter(new.values()), None) == old:
            (name, _), *rest = new.items()
            indent, place = node.start_mark.column, self.next_line(node)
            fields = " " * indent + _dump(dict(rest), indent) + "\n" if rest else ""
            wrapped = f"{name}: " + _shift(self.text[start:end], indent - column)
            return [(start, end, wrapped), (place, place, fields)]
        if isinstance(new, str) and isinstance(old, dict) and next(iter(old.values()), None) == new:
            value = node.value[0][1]
            kept = self.text[value.start_mark.index : self.next_line(value)]
            if isinstance(node, yaml.MappingNode) and not node.flow_style:
                return [(start, self.next_line(node), _shift(kept, column - node.start_mark.column))]
        splices = self.within(node, old, new)
        return self._replace(dash + 1, node, _dump([new], column)[1:]) if splices is None else splices

    def _rearranged(self, node: yaml.CollectionNode, old: Any, new: Any) -> list[Splice]:
        """Add, remove or move items. A moved item takes the comments above it along."""
        dashes = [self._dash(item) for item in node.value]
        column = dashes[0] - self.line_start(dashes[0])
        ends = [self.next_line(item) for item in node.value]
        first = self.line_start(dashes[0])
        while first and self.text[self.line_start(first - 1) : first].lstrip(" ").startswith("#"):
            first = self.line_start(first - 1)
        starts = [first, *ends[:-1]]
        unused = list(range(len(old)))
        pieces: list[tuple[int | None, str]] = []
        for item in new:
            index = next((n for n in unused if old[n] == item), None)
            if index is None:
                pieces.append((None, " " * column + _dump([item], column) + "\n"))
            else:
                unused.remove(index)
                pieces.append((index, self.text[starts[index] : ends[index]]))
        for index in unused:  # The comments above a removed item may be about its neighbours too.
            later = (n for n, (kept, _) in enumerate(pieces) if kept is not None and kept > index)
            comments = self.text[starts[index] : self.line_start(dashes[index])]
            pieces.insert(next(later, len(pieces)), (None, comments if comments.strip() else ""))
        return [(first, ends[-1], "".join(piece for _, piece in pieces))]
