"""Sort text as R does in an English locale, after the Unicode Collation Algorithm."""

import unicodedata

# Spaces and punctuation come before digits and letters, in this order.
_SYMBOLS = "\t\n\v\f\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´¨^¯°©®+±÷×<=>¬|¦~−¤¢$£¥€"
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335"
# Letters that Unicode does not decompose, but that sort as a plain letter with a mark.
_SPELT_OUT = str.maketrans(
    {"ß": "s\u0335s", "æ": "a\u0335e", "œ": "o\u0335e", "ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335"}
)


def dictionary_key(text: str) -> tuple[list[int], list[int], list[bool], str]:
    """Return a sort key in which letters decide first, then accents, and then case.

    Small letters come before capitals.
    """
    letters: list[int] = []
    accents: list[int] = []
    capitals: list[bool] = []
    for character in unicodedata.normalize("NFKD", text):
        for part in character.lower().translate(_SPELT_OUT):
            if unicodedata.combining(part):
                accents.append(_ACCENTS.index(part) + 1 if part in _ACCENTS else ord(part))
            else:
                letters.append(_SYMBOLS.index(part) - len(_SYMBOLS) if part in _SYMBOLS else ord(part))
                accents.append(0)
                capitals.append(character.isupper())
    return letters, accents, capitals, text
