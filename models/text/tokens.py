"""Splits text into hashtags, mentions, words and emoji, with case and accents folded."""

import re

import regex

from .normalising import normalised

# Joiners and punctuation that some scripts need inside a hashtag.
_TAG_PART = r"[\p{L}\p{M}\p{Nd}_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\u00b7]"  # noqa: E501
_TAG = rf"[#＃](?![\ufe0f\u20e3])(?={_TAG_PART}*?[\p{{L}}\p{{M}}]){_TAG_PART}++(?!://)"
_LINK = regex.compile(r"(?i:https?://|www\.)\S*|(?<![\w.-])[A-Za-z0-9.-]+\.[A-Za-z]{2,}/\S*")
DID = r"did:[a-z]++(?::[A-Za-z0-9_%-]++(?:\.[A-Za-z0-9_%-]++)*+)++"  # A Bluesky account's id.
_NAME = r"[A-Za-z0-9_]++"
_FULL_NAME = (
    rf"{DID} | {_NAME}(?:[.-]++{_NAME})*+@[\w-]++(?:\.[\w-]++)++"
    rf"| {_NAME}(?:-++{_NAME})*+(?:\.[A-Za-z0-9-]++){{2,}}"
)
# "@oak.org" is a handle on Bluesky, and "@oak" with a missing space on X. It is read both ways.
_DOMAIN = r"[@＠][A-Za-z0-9][A-Za-z0-9-]*+\.[A-Za-z]{2,}+(?!\w)"
_TOKEN = regex.compile(
    rf"""
      {_LINK.pattern}
    | (?<![\p{{L}}\p{{Nd}}&]\p{{M}}{{0,3}}) (?P<token>{_TAG})+
    | (?<!\w) (?=[@＠]) (?:
        (?P<token>.(?:{_FULL_NAME})) | (?=(?P<token>{_DOMAIN})|) (?P<token>.{_NAME}))
    | (?P<token>\p{{Regional_Indicator}}{{2}} | \p{{Extended_Pictographic}})
    | (?=[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]) (?P<token>\X)
    | (?P<token>[\p{{L}}\p{{Nd}}] [[\p{{L}}\p{{M}}\p{{Nd}}]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]]*+
        (?:(?<=[nN])['’][tT]\b)?)
    """,  # noqa: E501
    regex.VERBOSE | regex.VERSION1,
)
# Most chunks are one ASCII token amid punctuation, which this finds ten times as fast.
simple_token = re.compile(
    r"""[("'“]*+(@[A-Za-z0-9_]{1,99}+|(?![wW]{3})#?[A-Za-z][A-Za-z0-9]{0,99}+)[.,!?:;)"'…”]*+"""
).fullmatch
# Only accents go. The marks of Indic and Thai scripts are vowels, and stay.
_FOLDS = dict.fromkeys([*range(0x300, 0x370), *range(0x64B, 0x653), 0xFE0E, 0xFE0F]) | {
    ord("ı"): "i",
    ord("’"): "'",
}


def fold(text: str, keep: str = "") -> str:
    """Lower the case and drop accents, but for those of the letters in `keep`.

    All four Turkish forms of i become one.
    """
    if text.isascii():
        return text.lower()
    decomposed = normalised("NFKD", text).casefold()
    if not keep:
        return normalised("NFC", decomposed.translate(_FOLDS))
    parts = re.split(f"([{keep}])", normalised("NFC", decomposed))
    parts[::2] = map(fold, parts[::2])
    return "".join(parts)


def tokenize(text: str, keep: str = "") -> list[str]:
    """Return the folded tokens in order, without links. Hashtags keep # and mentions keep @."""
    if simple := simple_token(text):
        return [simple[1].lower()]
    matches = _TOKEN.finditer(text)
    return [fold(token, keep) for match in matches for token in match.captures("token")]


def has_link(text: str) -> bool:
    """Return whether a run of text with no spaces has, near its start, what counts as a link."""
    likely = "." in text[:-1] and ("/" in text or "www." in text.lower())
    return likely and bool(_LINK.search(text[:200]))


def keyword_token(keyword: str) -> str | None:
    """Return the token that a campaign's keyword matches, or None if it is not just one."""
    folded = fold(keyword.strip())
    # An account's name follows its platform's rules: a Bluesky DID holds colons.
    if regex.fullmatch(r"@[^\s,;#]+", folded) or tokenize(folded) == [folded]:
        return folded
    return None
