"""Words whose full stop is not the end of a sentence."""


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


# None is a common word, so they count in any case.
_ANY_CASE = _words(
    "mr mrs messrs dr drs prof jr sr st mt ft lt sgt capt cpl pvt cmdr govt",
    "inc ltd corp bros dept univ assn ave blvd rd hwy apt",
    "etc vs viz cf approx incl excl esp attn tel ext pp vol vols eds eq misc",
    "feb apr aug sept oct nov dec tues thur thurs",
    "mme mlle sra srta dra dott avv ing",  # Romance
    "bzw usw ggf vgl evtl inkl nr hr",  # German
    "гг ул пр проф акад тыс руб коп стр др св",  # Russian
    "κλπ σελ",  # Greek
)
# Ordinary words or acronyms in another case.
_AS_WRITTEN = _words(
    "Ms Gen Col Maj Adm Gov Sen Sens Rep Reps Rev Hon Pres Fr Co Cos Esq Fig Figs",
    "Jan Mar Jun Jul Sep Mon Tue Thu Fri Wed Sat",
    "Ala Ariz Calif Colo Conn Fla Ga Ky Md Mich Minn Neb Nev Okla Tenn Tex Va Vt Wis Wyo",
    "v г т д с κ",
)
# Abbreviations only when a number follows, as in "No. 5" or "et al. 2020".
BEFORE_NUMBER = _words("no nos p art sec ch fig figs ref op ca al")
# German writes ordinals with a full stop, nearly always after one of these.
BEFORE_ORDINAL = _words("am im vom zum zur beim der den dem des das")


def is_abbreviation(word: str) -> bool:
    """Whether a full stop after the word belongs to it."""
    if len(word) == 1 and word.isupper():
        return word != "I"
    return word in _AS_WRITTEN or word.lower() in _ANY_CASE
