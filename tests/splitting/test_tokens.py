import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagger.splitting import Splitter, token_starts

FAMILY = "👨\u200d👩\u200d👧"


@pytest.mark.parametrize(
    "marked",
    [
        '"|Well|, (|maybe|)|,|" said Ada|.',
        "I do|n't think Ada|'s cat ca|n’t|; we|’ll see the dogs|' bowls",
        "You can|not|, O'Brien should|n't|'ve",
        "L'|Italie|, qu’|il aime|, dell'|arte aujourd'hui dont",
        "a well|-|known e-mail about non-stop trains",
        "See (|https://example.org/a_(b)?x=1&y=2|)|, www.example.org|.",
        "Write to <|ada.l+x@mail.example.org|> or @ada_l|, #New_Year|!",
        "Open my-notes.txt or os.path|.|Then stop",
        "$|1,200.50|, 3.5|%|, .25 and 10|kg on the 21st in the 1990s or '90s",
        "On 2024-03-05 or 3/5/24 at 10:30|pm call 555-010-0199|.",
        "Dr. J. R. Smith|, Ph.D.|, left the U.S.|, e.g. for Acme Inc.",
        "No|. Nor I|.",
        "What|?! Wait|... no|!!! :-) ;) ^_^ <3 -- R&D in C++",
        "Cafe\u0301|, naïve|, col·lecció|, Türkiye'de|.",
        "«|Привет|»|, т.е. ул. Мира|. Καλημέρα|!",
        'مَرحبا|، كيف|؟ צה"ל|.',
        "मैं हिन्दी बोलता हूँ|। 안녕하세요|, 세계|!",
        "我|用|GPU|，|好|。|「|は|い|」",
        f"hi|{FAMILY}|👍🏽|🇫🇷|🇩🇪|❤\ufe0f|1\ufe0f\u20e3|2",
        "\ufeffsoft\u00adware zero\u200bwidth می\u200cخواهم|.\u200f",
        "a|\x00|b|\ud800|c \u0301",
    ],
)
def test_cuts_at_spaces_and_bars(marked):
    assert Splitter().tokens(marked.replace("|", "")) == marked.replace("|", " ").split()


def test_keep_hyphens():
    text = "a well-known U.S.-based 3-year plan - won 2-1"
    assert Splitter(keep_hyphens=True).tokens(text) == text.split()


def test_keep_clitics():
    text = "don't Ada’s l'eau cannot"
    assert Splitter(keep_clitics=True).tokens(text) == text.split()


def test_characters_are_grapheme_clusters():
    tokens = Splitter(characters=True).tokens(f"\ufeff北京 ae\u0301{FAMILY}🇫🇷🇩🇪")
    assert tokens == ["\ufeff北", "京", "a", "e\u0301", FAMILY, "🇫🇷", "🇩🇪"]


def test_lexicon_takes_the_longest_match():
    splitter = Splitter(lexicon=frozenset({"北京", "北京大学", "น้ำ", "ดื่ม", "葛城", "城葛"}))
    assert splitter.tokens("在北京大学和北京") == ["在", "北京大学", "和", "北京"]
    assert splitter.tokens("ดื่มน้ำ") == ["ดื่ม", "น้ำ"]
    assert splitter.tokens("城葛\U000e0100") == ["城", "葛\U000e0100"]


@pytest.mark.parametrize("unit", ["a", ".", "a.", "a-", "@", "'", '"', "1", "\u0301", "🇫", "! "])
def test_long_repetitions(unit):
    splitter, text = Splitter(), unit * 20_000
    tokens = splitter.tokens(text)
    assert "".join(tokens) == text.replace(" ", "")
    assert splitter.sentence_ends(text, tokens)[-1] == len(tokens)


def test_changing_a_result_does_not_change_the_next():
    splitter = Splitter()
    splitter.tokens("Hi!").clear()
    assert splitter.tokens("Hi!") == ["Hi", "!"]


def test_pickle_holds_only_the_settings():
    splitter = Splitter(keep_hyphens=True, lexicon=frozenset({"北京"}))
    unused = pickle.dumps(splitter)
    tokens = splitter.tokens("well-known 北京")
    assert pickle.dumps(splitter) == unused
    assert pickle.loads(unused) == splitter
    assert pickle.loads(unused).tokens("well-known 北京") == tokens


def test_threads_share_a_splitter_while_its_cache_overflows():
    words = [[f"w{thread}x{n}" for n in range(20_000)] for thread in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Splitter().tokens, map(" ".join, words))) == words


def test_token_starts():
    assert token_starts(" a  a\nab", ["a", "a", "ab"]) == [1, 4, 6]
    with pytest.raises(ValueError, match="'a' is not in the text"):
        token_starts("a b", ["b", "a"])
