"""The one text cleaner, for training and serving alike."""

import html
import re
import unicodedata

import regex
from emoji import demojize

MAX_MESSAGE_CHARS = 4000
"""The longest message that Discord allows. Nothing longer is read, before cleaning or after."""
MIN_ENDING_WORDS = 3
MAX_CLAUSE_WORDS = 14
MAX_CLAUSES = 2
_ENDING_CHARS = 300

# Every repeat below is bounded or possessive, so that unclosed markup costs linear time.
_CODE_BLOCK = regex.compile(r"```.*?(?:```|\Z)", regex.DOTALL)
_INLINE_CODE = regex.compile(r"``(?:[^`]|`(?!`))++``|`[^`]++`")
_QUOTE = regex.compile(
    r"^(?:>>>|(?:&gt;){3})\s(?s:.*)|^(?:>|&gt;)(?:[ \t]|(?=[^\W_])).*", regex.MULTILINE
)
_LABELLED_LINK = regex.compile(
    r"<(?:https?|mailto|tel):[^\s<>|]{1,2000}+\|([^<>]{1,300}+)>"
    r"|\[([^\[\]\n]{1,300}+)\]\(<?https?://[^\s()]{1,2000}+\)"
)
_EMOJI_PATTERN = r"""
    (?<!\d):[\w+\-]{1,64}+:                                        # by name
    |(?<!\S)(?:[:;=]['\-]?[()DPpOo3/|*]{1,5}+|[xX]D++|</?3++)(?![^\s.!?])  # emoticons
    |[\#*\d]\uFE0F?\u20E3                                          # keycaps
    |[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]
"""
_EMOJI = regex.compile(_EMOJI_PATTERN, regex.VERBOSE | regex.IGNORECASE)
_NOT_WORDS = regex.compile(
    r"""<(?:[@\#!/]|a?:|t:|https?:|mailto:|tel:)[^<>\n]{1,2000}+>  # mentions, links, emoji
    |\b(?:https?://|www\.)\S++
    |(?<!\w)@\w[\w.\-]{0,63}+(?:\#\d{4})?
    |^(?:-?\#{1,3}|[\-•])[ ]                                       # headings and bullets
    |"""
    + _EMOJI_PATTERN,
    regex.VERBOSE | regex.MULTILINE | regex.IGNORECASE,
)
_EMPHASIS = regex.compile(r"[*~`]++|\|\||(?<![^\W_])_++|_++(?![^\W_])|\\(?=\W)")
# The last two are ligatures that normalise to whole phrases, many times the length limit.
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}\p{Variation_Selector}\0-\x08\x0e-\x1f\ufdfa\ufdfb]++")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_FROM_FIRST_TO_LAST_WORD = regex.compile(r"[^\W_](?:.*[^\W_])?")
_SPACE_BEFORE_STOP = regex.compile(r" (?=[,.!?;:](?: |$))")
_SENTENCE_BREAK = regex.compile(r"""(?<=[.!?]["')]?) |\n|(?<=\.\.)(?=\w)""")
_CLAUSE_BREAK = regex.compile(
    r"(?:[,;:]| [-–—]+) (?:(?:and|but) )?| (?:and|but) ", regex.IGNORECASE
)
# Most messages hold no markup, and one search for these is far quicker than the patterns above.
_MAY_HOLD_MARKUP = re.compile(r"[^a-zA-Z0-9 .,!?'\"()/%$+\-]|www\.|xd|^-", re.IGNORECASE)


def clean(raw: str) -> str:
    """Keep the author's own words: no mentions, links, emoji, code, quotes or markup."""
    return _plain(_own_text(raw)) if _MAY_HOLD_MARKUP.search(raw) else " ".join(raw.split())


def emoji_in(raw: str) -> list[str]:
    """List the author's distinct emoji and emoticons. An emoji is given by name, as `:sob:`."""
    if not _MAY_HOLD_MARKUP.search(raw):
        return []
    found = dict.fromkeys(_EMOJI.findall(_own_text(raw).replace("&lt;", "<")))
    return [each.lower() if each.isascii() else demojize(each, language="alias") for each in found]


def quoted(raw: str) -> str:
    """Return the cleaned words of the message's block quotes, which only the guard reads."""
    quotes = _QUOTE.findall(raw) if ">" in raw or "&gt;" in raw else []
    return _plain("\n".join(quotes)) if quotes else ""


def normalise(cleaned: str) -> str:
    """Drop the casing and the outer punctuation, so that neither can sway a model."""
    words = _FROM_FIRST_TO_LAST_WORD.search(cleaned.replace("\n", " ").casefold())
    return _SPACE_BEFORE_STOP.sub("", words[0]) if words else ""


def prepare(raw: str) -> str:
    """Reduce a raw message to its words, in lower case."""
    return normalise(clean(raw))


def closing_sentence(cleaned: str) -> str:
    """Return the last sentence, reaching back past a short tag such as "Lol." or "Oh no!"."""
    for sentence_break in reversed(_breaks(_SENTENCE_BREAK, cleaned)):
        start = sentence_break.end()
        if count_words(cleaned[start:]) >= MIN_ENDING_WORDS:
            return cleaned[start:]
    return cleaned


def endings(cleaned: str) -> list[str]:
    """List the parts that could be a set-up by themselves: the closing sentence and its clauses."""
    sentence = closing_sentence(cleaned)
    clauses = [sentence[found.end() :] for found in _breaks(_CLAUSE_BREAK, sentence)]
    short = [each for each in clauses if MIN_ENDING_WORDS <= count_words(each) <= MAX_CLAUSE_WORDS]
    return ([] if sentence == cleaned else [sentence]) + short[-MAX_CLAUSES:]


def count_words(cleaned: str) -> int:
    """Count words, leaving out punctuation at either end."""
    return normalise(cleaned).count(" ") + 1


def _breaks(pattern: regex.Pattern[str], text: str) -> list[regex.Match[str]]:
    return list(pattern.finditer(text, pos=max(0, len(text) - _ENDING_CHARS)))


def _own_text(raw: str) -> str:
    return _QUOTE.sub("", _CODE_BLOCK.sub("\n", raw))


def _plain(text: str) -> str:
    # Dropping inline code would make a set-up of "put `x` in there", so a noun stands in for it.
    text = _INLINE_CODE.sub("code", text)
    text = _LABELLED_LINK.sub(lambda link: link[1] or link[2], text)
    # Slack's angle tokens go first: once unescaped, a typed "<" looks like one of them.
    text = html.unescape(_NOT_WORDS.sub(" ", text))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_PLAIN_QUOTES)
    lines = (" ".join(line.split()) for line in _EMPHASIS.sub("", text).splitlines())
    return "\n".join(filter(None, lines))
