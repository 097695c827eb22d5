"""Whether a quotation is really in a text. Case, spacing and punctuation are forgiven; words and numbers are not."""

import re
import unicodedata

_GAP = re.compile(r"\.{3,}")


def is_quoted(quotation: str, text: str) -> bool:
    """Whether the text holds the quotation, in which `...` may stand for words that are left out."""
    parts = [words for part in _GAP.split(unicodedata.normalize("NFKC", quotation)) if (words := _words(part))]
    if not parts:
        return quotation.strip() in text
    rest = _words(text)
    for part in parts:
        # Not `\b`, which scripts without spaces lack: "50" is not in "500", nor "able" in "unable".
        before = "(?<![a-z0-9])" if part[0].isascii() else ""
        after = "(?![a-z0-9])" if part[-1].isascii() else ""
        if (found := re.search(before + re.escape(part) + after, rest)) is None:
            return False
        rest = rest[found.end() :]
    return True


def _words(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join("".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in folded).split())
