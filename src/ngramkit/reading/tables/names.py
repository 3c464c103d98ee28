"""What column names mean."""

import re

from ngramkit.reading.columns import plain_name


def _set(names: str) -> frozenset[str]:
    """Each name, and its English plural."""
    return frozenset(plain_name(name) + end for name in names.split() for end in ("", "s"))


# The first group that has a column of words decides: a report has both search terms and keywords.
TEXT_NAMES = (
    _set("""
        text texte texto testo tekst текст 文本 テキスト search_term search_query query queries
        top_queries customer_search_term suchbegriff suchanfrage terme_de_recherche
        término_de_búsqueda review_text full_text
    """),
    _set("""
        sentence review comment body content message tweet feedback keyword term phrase utterance
        document transcript satz kommentar nachricht inhalt commentaire avis comentario reseña
        mensaje отзыв комментарий 评论 内容 本文
    """),
)
LIKELY_TEXT_NAMES = _set("""
    title headline description summary abstract name subject question answer response note post
    word remark news article sms titel beschreibung titre título descripción
""")
LABEL_NAMES = (
    _set("label class classe clase klasse sentiment polarity target etiqueta метка 标签 ラベル"),
    _set("""
        category categories kategorie catégorie categoría topic intent emotion genre group rating
        star bewertung категория 类别
    """),
)
_OTHER_NAMES = _set("""
    id date time timestamp url email author user source type tag score click cost count language
""")
KNOWN_NAMES = _OTHER_NAMES.union(*TEXT_NAMES, LIKELY_TEXT_NAMES, *LABEL_NAMES)
COMMON_LABELS = _set("positive negative neutral pos neg neu spam ham good bad")


def words_of(name: str) -> list[str]:
    """`review` and `text`, for reviewText or review_text."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
