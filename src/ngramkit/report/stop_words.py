"""Which n-grams a reader may hide: those of stop words, unless they turn a meaning around."""

import numpy as np

from ngramkit.counting.grouping import tally
from ngramkit.counting.index import NgramIndex
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import Flags
from ngramkit.runtime.threads import TASK_SIZE
from ngramkit.text.corpus import Corpus
from ngramkit.text.languages import CONTRACTIONS, stop_list
from ngramkit.text.vocabulary import STOP, Words

# Negations, and words of direction, amount and praise. In any other language nothing is hidden.
_NEVER_HIDDEN = {
    "en": "no not nor never none nothing neither cannot without against up down above below over "
    "under off more most less few too",
    "de": "nicht nichts nie kein keine keinem keinen keiner keines ohne gegen über unter mehr",
    "fr": "ne n pas non ni jamais rien aucun aucune sans contre sous plus moins trop",
    "es": "no ni nunca nada nadie sin contra sobre bajo más menos poco",
    "pt": "não nem nunca nada sem contra sobre sob mais menos",
    "it": "no non né mai niente senza contro su giù sopra sotto più meno",
    "nl": "niet niets geen nooit zonder tegen over onder meer minder",
    "sv": "inte ej icke ingen inget inga aldrig utan mot upp ner över under mer",
    "pl": "nie ani nic nigdy bez żaden żadna żadne żadnych przeciw nad pod więcej mniej dobrze",
    "ru": "не нет ни никогда ничего нельзя без против над под более больше менее меньше "
    "хорошо лучше",
    "tr": "değil yok hiç ne az çok daha",
    "ar": "لا لم لن ما ليس ليست غير دون بدون ضد فوق تحت أكثر أقل",
    "he": "לא אין אל בלי ללא נגד מעל מתחת יותר פחות טוב",
    "zh": "不 没 无 非 未 别 否 上 下 多 少 好",
    "ja": "な い ない なかっ なく なし ず せ ん ませ",
}
_CLEAR_LEAD = 1.5  # of another language's stop words over the English ones


def language_of(corpus: Corpus) -> str:
    """The tokenizer's, or else the one whose stop words are clearly the commonest."""
    if corpus.tokenizer.language:
        return corpus.tokenizer.language
    spread = corpus.tokens[:: 1 + len(corpus.tokens) // TASK_SIZE].copy()
    counts = tally(spread, len(corpus.vocabulary))
    # The commonest two do not count: "men" and "hat" are Dutch and German stop words.
    found = {
        name: np.sort(counts[_flags(corpus, stop_list(name))])[:-2].sum() for name in _NEVER_HIDDEN
    }
    best = max(found, key=found.__getitem__)
    return best if found[best] > max(_CLEAR_LEAD * found["en"], 0.04 * len(spread)) else "en"


def telling(index: NgramIndex, corpus: Corpus, language: str) -> dict[int, Flags]:
    """By order and slot: no stop word is at either end, or a word in it is never hidden."""
    listed = stop_list(language) if language in _NEVER_HIDDEN else frozenset()
    if language == "en":
        listed |= {word + end for word in listed for end in CONTRACTIONS}
    kept = {*_NEVER_HIDDEN.get(language, "").split(), *(w for w in listed if w.endswith("n't"))}
    is_stop, is_kept = (_flags(corpus, corpus.tokenizer.forms_of(own)) for own in (listed, kept))
    none = np.zeros_like(is_stop)
    both = zip(index.holding(is_stop, none), index.holding(none, is_kept), strict=True)
    return {
        n: holds_kept | ~(begins_with_stop | is_stop[index.tokens(n)])
        for n, (begins_with_stop, holds_kept) in enumerate(both, 1)
    }


def _flags(corpus: Corpus, words: frozenset[str] | set[str]) -> Flags:
    flags = np.zeros(len(corpus.vocabulary), bool)
    flags[corpus.vocabulary.find(Words.of(Batch.of_strings([*words])), STOP)] = True
    flags[STOP] = False
    return flags
