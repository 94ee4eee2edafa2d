"""Notices a member saying that they are under 18."""

import re

from classifiers.text import MAX_MESSAGE_CHARS, clean

_AGE = r"(?:1[0-7]|[89]|ten|eleven|twelve|(?:thir|four|fif|six|seven)teen)"
_YEARS_OLD = r"[ -]?(?:(?:years?|yrs?|y)[ -]?old|y[/.]?o|years[ ]of[ ]age)\b(?!')"
_I_AM = r"""(?:i'?m|i[ ]?am)
    (?:[ ](?:only|just|still|literally|actually|legit|like|currently|barely|also|now)){0,3}[ ]"""
# A bare number is an age only if no unit follows: "I'm 14 btw", but not "I'm 14 commits behind".
_NO_UNIT = r"""(?=$|[!?)\n]|[.,](?!\d)|[ ](?:[(\-]|(?:btw|lol|lmao|haha\w*|and|but|so|rn|now|tho
    |though|too|today|tomorrow|next|this|in[ ](?:real|a[ ]few|a[ ]month|a[ ]week)|irl|atm|fyi
    |tbh|dude|bro
    |bruh|man|guys|yall|mate|sir|myself|i|i'?m|my|is|can|do|how|what|why|you|u|from|turning|going
    |almost|as[ ]well|right[ ]now|by[ ]the[ ]way|at[ ]the[ ]moment|remember|ok|okay|not)\b))"""
_STATEMENT = re.compile(
    rf"""\b(?:
      {_I_AM}(?:
          (?:an?[ ])?{_AGE}{_YEARS_OLD}
        | (?:turning[ ]|almost[ ]|nearly[ ])?{_AGE}(?:[ ]?[mf]\b|{_NO_UNIT})
        | (?:under[ ]?|not[ ](?:even[ ]|yet[ ])?|younger[ ]than[ ]|turning[ ]|almost[ ])
          (?:18|eighteen)(?:{_YEARS_OLD}|[ ]yet|{_NO_UNIT})
        | under[ -]?aged?\b | a[ ]minor{_NO_UNIT}
        | in[ ](?:middle[ ]school|junior[ ]high|high[ ]?school
            | (?:the[ ])?(?:[4-9]|1[01])th[ ]grade | (?:grade|year)[ ](?:[7-9]|1[01])){_NO_UNIT}
        | an?[ ](?:(?:[4-9]|1[01])th[ ]grader|middle[ ]schooler)\b
      )
    | i(?:'?ve)?[ ](?:just[ ]|only[ ]|recently[ ]){{0,2}}turn(?:ed)?[ ]{_AGE}
      (?:{_YEARS_OLD}|[ ](?:yesterday|last[ ](?:week|month))|{_NO_UNIT})
    | i(?:'?ll|[ ]will)[ ](?:be|turn)[ ](?:{_AGE}|18)
      [ ](?:next|tomorrow|soon|in[ ]\w+[ ](?:day|week|month|year))
    | my[ ]age[ ]is[ ]{_AGE}\b
    | (?:it'?s|today[ ]is)[ ]my[ ]1[0-7]th[ ]b(?:irth)?day
    | ^as[ ]an?[ ](?:{_AGE}{_YEARS_OLD}|minor),?
      [ ](?:i[ ](?:am|think|can|don'?t|have)|i'?m|myself)\b
    | ^{_AGE}(?:[ ]?[mf]|{_YEARS_OLD})[ ]here\b
    )""",
    re.VERBOSE | re.MULTILINE,
)
_NOT_MEANT = re.compile(
    r"(?:\b(?:like|if|when|since|pretend|think|thinks|thought|said|says|mentally|inside|apparently)"
    r',? (?:that )?|")$'
)
_ABOUT_THE_PAST = re.compile(r"\b(?:years ago|back in|when i was|at heart|in (?:19|20)\d\d)\b")
_HINT = re.compile(r"\d|teen|ten\b|eleven|twelve|minor|under|school|junior", re.IGNORECASE)


def says_under_18(raw: str) -> bool:
    """Say whether the author states, in their own words, that they are under 18."""
    if not _HINT.search(raw):
        return False
    text = clean(raw[:MAX_MESSAGE_CHARS]).casefold()
    return any(
        not _NOT_MEANT.search(text[max(0, found.start() - 20) : found.start()])
        and not _ABOUT_THE_PAST.search(text, found.end(), found.end() + 20)
        for found in _STATEMENT.finditer(text)
    )
