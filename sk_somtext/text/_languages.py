"""The names and ISO 639-1 codes of languages."""

import re

from .._utils.checks import suggestion

_TABLE = """
aa afar, ab abkhazian, ae avestan, af afrikaans, ak akan, am amharic, an aragonese, ar arabic,
as assamese, av avaric, ay aymara, az azerbaijani, ba bashkir, be belarusian, bg bulgarian,
bi bislama, bm bambara, bn bengali, bo tibetan, br breton, bs bosnian, ca catalan, ce chechen,
ch chamorro, co corsican, cr cree, cs czech, cu church slavonic, cv chuvash, cy welsh, da danish,
de german, dv divehi, dz dzongkha, ee ewe, el greek, en english, eo esperanto, es spanish,
et estonian, eu basque, fa persian, ff fulah, fi finnish, fj fijian, fo faroese, fr french,
fy frisian, ga irish, gd scottish gaelic, gl galician, gn guarani, gu gujarati, gv manx, ha hausa,
he hebrew, hi hindi, ho hiri motu, hr croatian, ht haitian, hu hungarian, hy armenian, hz herero,
ia interlingua, id indonesian, ie interlingue, ig igbo, ii sichuan yi, ik inupiaq, io ido,
is icelandic, it italian, iu inuktitut, ja japanese, jv javanese, ka georgian, kg kongo, ki kikuyu,
kj kuanyama, kk kazakh, kl greenlandic, km khmer, kn kannada, ko korean, kr kanuri, ks kashmiri,
ku kurdish, kv komi, kw cornish, ky kyrgyz, la latin, lb luxembourgish, lg ganda, li limburgish,
ln lingala, lo lao, lt lithuanian, lu luba-katanga, lv latvian, mg malagasy, mh marshallese,
mi maori, mk macedonian, ml malayalam, mn mongolian, mr marathi, ms malay, mt maltese, my burmese,
na nauru, nd north ndebele, ne nepali, ng ndonga, nl dutch, no norwegian, nr south ndebele,
nv navajo, ny chichewa, oc occitan, oj ojibwa, om oromo, or odia, os ossetian, pa punjabi, pi pali,
pl polish, ps pashto, pt portuguese, qu quechua, rm romansh, rn rundi, ro romanian, ru russian,
rw kinyarwanda, sa sanskrit, sc sardinian, sd sindhi, se northern sami, sg sango, si sinhala,
sk slovak, sl slovenian, sm samoan, sn shona, so somali, sq albanian, sr serbian, ss swati,
st sesotho, su sundanese, sv swedish, sw swahili, ta tamil, te telugu, tg tajik, th thai,
ti tigrinya, tk turkmen, tl tagalog, tn tswana, to tongan, tr turkish, ts tsonga, tt tatar, tw twi,
ty tahitian, ug uyghur, uk ukrainian, ur urdu, uz uzbek, ve venda, vi vietnamese, vo volapuk,
wa walloon, wo wolof, xh xhosa, yi yiddish, yo yoruba, za zhuang, zh chinese, zu zulu
"""
NAMES = dict(entry.strip().split(" ", 1) for entry in _TABLE.split(","))
# Snowball's further algorithms count as languages of their own.
CODES = {name: code for code, name in NAMES.items()} | {
    "dutch_porter": "nl",
    "earlymodernenglish": "en",
}
_ALIASES = {
    "brazilian": "portuguese",
    "brazilian portuguese": "portuguese",
    "farsi": "persian",
    "filipino": "tagalog",
    "mandarin": "chinese",
    "myanmar": "burmese",
    "nb": "norwegian",
    "nn": "norwegian",
    "slovene": "slovenian",
}
_SPELLINGS = NAMES | _ALIASES | {name: name for name in CODES}
_WITH_REGION = re.compile(r"([a-z]{2})([-_][a-z0-9]{2,8})+")


def language_name(value: object, parameter: str) -> str:
    """Give the English name of a language that is given by name or by code."""
    spelling = value.strip().lower() if isinstance(value, str) else ""
    if spelling not in _SPELLINGS and (tag := _WITH_REGION.fullmatch(spelling)):
        spelling = tag[1]
    if spelling not in _SPELLINGS:
        raise ValueError(
            f"{parameter}={value!r} names no language.{suggestion(value, [*CODES, *_ALIASES])} "
            "Give a name in English, such as 'german', or an ISO 639-1 code, such as 'de'."
        )
    return _SPELLINGS[spelling]


def code_of(word: str) -> str | None:
    """Give the code of the language that `word` names, if it names one."""
    return CODES.get(_SPELLINGS.get(word.lower(), ""))
