"""Crossing the recorded blocks of text off the pages, in order."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, takewhile
from os.path import commonprefix
from typing import Any

from fitsheet.report.printed import compact

_AHEAD = 1500  # Characters that may lie between two blocks: a figure's words, or an addition.
_DISTINCTIVE = 12  # A shorter block may well occur by chance, so the next must follow it.
_MOST_MISSING = 50
_LABEL = 24  # Characters. In a record that does not count them, what ends it so is a figure's word.


class Words:
    def __init__(self, pages: Sequence[str], record: Mapping[str, Any]) -> None:
        bodies = [
            compact(page).replace(compact(footer), "", 1)
            for page, footer in zip(pages, record["footers"], strict=True)
        ]
        self._pages, self._text = pages, "".join(bodies)
        self._starts = [0, *accumulate(map(len, bodies))]
        self._crossed = bytearray(len(self._text))
        self._repeated = record["repeated"]
        blocks = record["blocks"]
        short = sum(1 for _ in takewhile(lambda block: len(block) <= _LABEL, reversed(blocks)))
        self.missing, self.moved = self._cross_off(blocks, len(blocks) - record.get("drawn", short))

    def _cross_off(self, blocks: Sequence[str], in_turn: int) -> tuple[list[str], list[str]]:
        """Return the blocks that are absent, and those that are out of order.

        The record ends with the words in figures, which are drawn out of turn. `repeated` has the
        headings that tables repeat on a new page, and the words in a logo.
        """
        wanted = [*map(compact, blocks), ""]
        at, last, passed = 0, -1, []
        for k in (k for k in range(len(blocks)) if wanted[k]):
            if k >= in_turn or (end := self._next(wanted[k], wanted[k + 1], at)) is None:
                passed.append(k)
            else:
                at, last = end, k
        for text in sorted(filter(None, map(compact, self._repeated)), key=len, reverse=True):
            for start in self._starts[1:]:
                self._take(text, start, start + len(text))
            self._take(text, 0, self._starts[1])
        missing, moved = [], []
        for k in passed:
            if not self._take(wanted[k], 0, len(self._text)):
                missing.append(blocks[k])
            elif k < last:
                moved.append(blocks[k])
            if len(missing) > _MOST_MISSING:
                self._cross(0, len(self._text))  # What is left would tell nothing more.
                break
        return missing, moved

    def left_over(self) -> Iterator[tuple[int, str]]:
        """Yield each stretch that was not crossed off, as it is printed, with its page."""
        for page, printed in enumerate(self._pages):
            start, end = self._starts[page : page + 2]
            for gap in re.finditer(b"\0+", self._crossed[start:end]):
                extra = self._text[start + gap.start() : start + gap.end()]
                for text in self._repeated:
                    extra = extra.replace(compact(text), "")
                # The last is the likeliest, as additions are drawn after the page's own text.
                found = re.findall(r"(?i)" + r"\s*".join(map(re.escape, extra[:200])), printed)
                if extra:
                    yield page, " ".join(found[-1].split()) if found else extra

    def _next(self, block: str, following: str, at: int) -> int | None:
        """Cross off a block that comes next, or nearly so, and return where it ends."""
        text = self._text
        if text.startswith(block, at):
            return self._cross(at, at + len(block))
        # A paragraph may go on overleaf, with the words of this page's figures in between.
        overleaf = self._starts[min(bisect(self._starts, at), len(self._pages))]
        for cut in range(len(commonprefix([block, text[at:overleaf]])), 0, -1):  # noqa: RUF071
            if text.startswith(block[cut:], overleaf):
                self._cross(at, at + cut)
                return self._cross(overleaf, overleaf + len(block) - cut)
        sought = block if len(block) >= _DISTINCTIVE else block + following[:_DISTINCTIVE]
        found = text.find(sought, at, at + _AHEAD + len(sought))
        if found < 0 and text.startswith(block, overleaf):
            found = overleaf
        return None if found < 0 else self._cross(found, found + len(block))

    def _take(self, block: str, start: int, end: int) -> bool:
        """Cross off the first occurrence that is still free."""
        found = self._text.find(block, start, end)
        while found >= 0 and self._crossed.find(1, found, found + len(block)) >= 0:
            free = self._crossed.find(0, found + 1)
            found = self._text.find(block, free, end) if free >= 0 else -1
        if found >= 0:
            self._cross(found, found + len(block))
        return found >= 0

    def _cross(self, start: int, end: int) -> int:
        self._crossed[start:end] = b"\1" * (end - start)
        return end
