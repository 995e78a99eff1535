"""Marking a workbook's edited cells: in yellow, and in a box, as a colour scale hides fills."""

import re

_FILL = '<fill><patternFill patternType="solid"><fgColor rgb="FFFFF099"/></patternFill></fill>'
_SIDES = (
    f'<{side} style="medium"><color rgb="FFC55A11"/></{side}>'
    for side in ("left", "right", "top", "bottom")
)
_BORDER = f"<border>{''.join(_SIDES)}<diagonal/></border>"


class Marks:
    """Adds to a workbook's styles a marked twin of each one that is asked for."""

    def __init__(self, styles: bytes) -> None:
        self._xml = styles.decode()
        self._prefix = next(re.finditer(r"<(\w+:|)styleSheet\b", self._xml))[1]
        self._formats, self._twins = self._items("cellXfs", "xf"), list[int]()

    def _items(self, group: str, item: str) -> list[str]:
        found, tag = self._group(group), self._prefix + item
        return re.findall(rf"<{tag}\b[^>]*/>|<{tag}\b.*?</{tag}>", found[1] if found else "", re.S)

    def _group(self, name: str) -> re.Match[str] | None:
        tag = self._prefix + name
        return re.search(rf"<{tag}\b[^>]*(?<!/)>(.*?)</{tag}>", self._xml, re.S)

    def like(self, style: int) -> int:
        if not (style < len(self._formats) and self._group("fills") and self._group("borders")):
            return style
        if style not in self._twins:
            self._twins.append(style)
        return len(self._formats) + self._twins.index(style)

    def styles(self) -> bytes:
        fill, border = len(self._items("fills", "fill")), len(self._items("borders", "border"))
        own = f' fillId="{fill}" borderId="{border}" applyFill="1" applyBorder="1"'
        plain = (
            re.sub(r"\s(fillId|borderId|applyFill|applyBorder)=\S\w*\S", "", self._formats[n])
            for n in self._twins
        )
        twins = [each.replace("xf", "xf" + own, 1) for each in plain]
        additions = (("fills", fill, [_FILL]), ("borders", border, [_BORDER]))
        for name, count, new in (*additions, ("cellXfs", len(self._formats), twins)):
            if found := self._group(name):
                tag, added = (
                    self._prefix + name,
                    re.sub(r"(</?)(?=\w+[\s/>])", rf"\1{self._prefix}", "".join(new)),
                )
                group = f'<{tag} count="{count + len(new)}">{found[1]}{added}</{tag}>'
                self._xml = self._xml[: found.start()] + group + self._xml[found.end() :]
        return self._xml.encode()
