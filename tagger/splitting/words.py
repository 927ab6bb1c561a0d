"""Cut a chunk, a stretch of text without white space, into tokens.

The patterns read a chunk's skeleton (see `graphemes`). Time stays linear because a rule that
can fail after a long scan is either bounded or can start only once in a run.
"""

import re
from functools import cache

from tagger.splitting.abbreviations import is_abbreviation
from tagger.splitting.graphemes import UNSPACED_LETTER, skeleton, visible_characters
from tagger.splitting.lexicon import Lexicon

CLITIC = r"(?i:n't|'(?:s|m|d|ll|re|ve))\b"
ELISION = (
    r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|que)ll|un|quest)'"
    r"(?=(?i:[aeiouyhàâéèêîôœ]))"
)
# Prefixes that are no words alone keep their hyphen even where compounds are split.
BOUND_PREFIX = (
    r"(?i:e|anti|bi|co|counter|de|ex|inter|intra|macro|micro|mid|mini|mis|multi|neo|non"
    r"|post|pre|pro|pseudo|re|semi|sub|tri|ultra|un)-"
)
EMOTICON = r"[:;=]'?-?(?:\)+|\(+|[DPpO/|\]\[](?![\w/]))|\^_*\^|-_+-|</?3(?!\d)"

_LETTER = r"[^\W\d_]"
_URL_CHARACTER = r"[\w#$%&*+/=@\\^|~.,:;!?'-]"
_URL = (
    r"(?:[A-Za-z]{2,10}://|(?i:www\.|mailto:)(?=\w)|[a-z0-9.-]{1,40}\.[a-z]{2,4}/)"
    rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}{{0,80}}\))*(?<![.,:;!?'*])"
)
_MAIL_ADDRESS = r"\w[\w.+%-]{0,63}@\w+(?:[.-]\w+)*"
_FILE_OR_HOST = (
    r"\w[\w.-]{0,63}\.(?i:com|org|net|edu|gov|pdf|docx?|xlsx?|pptx?|txt|html?|jpe?g|png|gif)"
    r"(?:\.[a-z]{2})?\b"
)
_NAME_OR_HASHTAG = rf"(?<!\w)(?:@(?!\d+\b)\w+|#{_LETTER}\w*)"
_DOTTED_INITIALS = rf"(?:{_LETTER}|Ph|Ed)(?:\.{_LETTER})+\b(?!\.\w)(?:\.(?!\.\.))?"
_TELEPHONE_OR_DATE = (
    r"(?:(?:\d-)?\d{3}[-/]\d{3}-\d{4}|\d{3}-\d{4}|\d{5}-\d{4}"
    r"|\d{1,4}-\d\d?-\d{2,4}|\d\d?/\d\d?(?:/\d{2,4})?|\d{4}/\d\d/\d\d)(?!\d)"
)
_NUMBER = r"\d+(?:[.,:٫٬]\d+)*"
_UNIT = (
    r"(?i:[ap]\.?m|[kmc]?m|[km]?g|[kmgt]b|[kmg]hz|k|ml|lbs?|oz|ft|mph|bn|mins?|hrs?|yrs?"
    r"|(?:minute|hour|day|week|month|year)s?)\b"
)
# Two words written as one. Ordinary words ("its", "wont", French "dont") are left out.
_FUSED_SPELLINGS = (
    "can+not gon+na wan+na got+ta that+s what+s there+s i+ve you+re they+re ai+nt did+nt "
    "does+nt is+nt are+nt was+nt were+nt has+nt have+nt had+nt could+nt would+nt should+nt"
)
_FUSED_HEAD_LENGTHS = {word.replace("+", ""): word.index("+") for word in _FUSED_SPELLINGS.split()}
_INNER_PUNCTUATION = (
    r"(?<=[A-Z])&(?=[A-Z]{1,2}\b)",  # R&D
    r"\.(?=[a-z\d])(?!(?<=[a-z]\.)\d)",  # os.path, v1.2; but a capital starts a sentence
    r"(?<=[א-ת])[\"״׳]",  # Hebrew acronyms
    r"(?<=[lL])·",  # Catalan
)
_PUNCTUATION_RUN = r"[.!?]+|[！？]+|-+|=+|\*+|\++|~+|<+|>+|#+|\$+|/+|…+|—+|。+|`+|'+"


@cache
def _token_pattern(keep_hyphens: bool, keep_clitics: bool) -> re.Pattern[str]:
    inner = [*_INNER_PUNCTUATION, "'" if keep_clitics else rf"(?!{CLITIC})'"]
    compound_tail = ""
    if keep_hyphens:
        inner.append("-")
        compound_tail = r"(?:-\w+(?:(?<=\d)[.,]\d+)*)*"
    word = rf"\w+(?:(?:{'|'.join(inner)})\w+)*"
    clitic_rules = [CLITIC, r"\w+(?=[nN]'[tT]\b)", ELISION]
    rules = [
        # Most chunks are a word with some plain punctuation, which no other rule need see.
        r'[A-Za-z]+(?=[,!?)"]|\.?$)|[,("]|\.$',
        rf"(?<![\w-])(?:{_URL}|{_MAIL_ADDRESS}|{_FILE_OR_HOST})",
        _NAME_OR_HASHTAG,
        _DOTTED_INITIALS + compound_tail,
        _TELEPHONE_OR_DATE + compound_tail,
        rf"{_NUMBER}(?={_UNIT})",
        r"\d+0's\b|(?<!\w)'\d\ds?\b(?!')",  # 1990's, '90s
        rf"(?<![^($£€])\.\d+|{_NUMBER}\w*{compound_tail}",
        r"(?i:[bw]/[co]\b|n/a\b|w/(?!\w))|(?:C\+\+|[CF]#)(?!\w)",
        *([] if keep_clitics else clitic_rules),
        rf"(?:{BOUND_PREFIX})?{word}",
        EMOTICON,
        _PUNCTUATION_RUN,
        rf"{UNSPACED_LETTER}+",
        ".",
    ]
    return re.compile("|".join(rules))


class WordCutter:
    def __init__(self, keep_hyphens: bool, keep_clitics: bool, lexicon: Lexicon) -> None:
        self._pattern = _token_pattern(keep_hyphens, keep_clitics)
        self._fused_words = {} if keep_clitics else _FUSED_HEAD_LENGTHS
        self._lexicon = lexicon

    def cut(self, chunk: str) -> list[str]:
        if chunk.isascii():
            if chunk.isalpha() and chunk.lower() not in self._fused_words:
                return [chunk]
            return self._cut_skeleton(chunk)
        characters = visible_characters(chunk)
        tokens: list[str] = []
        start = 0
        for piece in self._cut_skeleton(skeleton(characters)):
            span = characters[start : start + len(piece)]
            if piece[0] == UNSPACED_LETTER:
                tokens.extend(self._lexicon.cut(span))
            else:
                tokens.append("".join(span))
            start += len(piece)
        return tokens

    def _cut_skeleton(self, chunk: str) -> list[str]:
        pieces: list[str] = []
        for piece in self._pattern.findall(chunk):
            if piece == "." and pieces and is_abbreviation(pieces[-1]):
                pieces[-1] += piece
            elif head := self._fused_words.get(piece.lower()):
                pieces += piece[:head], piece[head:]
            else:
                pieces.append(piece)
        return pieces
