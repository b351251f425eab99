import pytest
import stopwordsiso

from transforms import Summarizer, UsageError
from transforms.text.lexicon import LANGUAGES

TEXTS = {
    "en": "The bridge will be closed for repairs until the end of the year.",
    "de": "Die Brücke bleibt bis zum Ende des Jahres für den Verkehr gesperrt.",
    "fr": "Le pont restera fermé pour des travaux jusqu'à la fin de l'année.",
    "es": "El puente estará cerrado por las obras hasta el final del año, y no se podrá cruzar.",
    "it": "Il ponte resterà chiuso per i lavori che sono previsti fino alla fine dell'anno.",
    "pt": "A ponte não vai abrir até ao fim do ano, porque os trabalhos são muito lentos.",
    "nl": "De brug blijft tot het einde van het jaar dicht voor een grote reparatie.",
    "pl": "Most jest zamknięty, ale prace nie skończą się przed końcem roku.",
    "tr": "Köprü bu yıl sonuna kadar onarım için kapalı olacak ve daha sonra açılacak.",
    "ru": "Мост закрыт на ремонт, и это значит, что он не откроется до конца года.",
    "uk": "Міст закрито на ремонт, і це означає, що він не відкриється до кінця року.",
    "el": "Η γέφυρα θα είναι κλειστή για επισκευές μέχρι το τέλος του έτους.",
    "ar": "سيبقى الجسر مغلقا من أجل الإصلاح إلى نهاية هذا العام في المدينة.",
    "hi": "पुल मरम्मत के लिए साल के अंत तक बंद है और लोग इस से परेशान हैं।",
    "zh": "大桥将因维修关闭至年底。",
    "ja": "橋は修理のため年末まで閉鎖されます。",
    "ko": "다리는 수리를 위해 연말까지 폐쇄됩니다.",
    "th": "สะพานจะปิดซ่อมจนถึงสิ้นปี",
    "und": "ხიდი წლის ბოლომდე დაკეტილი იქნება.",
}


def languages(texts, codes=None, **options):
    rows = Summarizer(method="lead", details=True, **options)(texts, None, codes)
    return [row["language"] for row in rows]


def test_detection():
    assert languages(list(TEXTS.values())) == list(TEXTS)


def test_a_notice_in_another_language_does_not_decide():
    assert languages([TEXTS["en"] * 2 + " " + (TEXTS["de"] + " ") * 30]) == ["de"]


def test_a_rows_code_wins_over_the_option_and_that_over_detection():
    codes = ["pt-BR", "DE", "cy", None, "", "Klingon"]
    assert languages([TEXTS["en"]] * 6, codes, language="fr") == ["pt", "de", "und", *["fr"] * 3]


def test_a_language_that_is_no_code_is_refused():
    with pytest.raises(UsageError, match="two-letter code"):
        Summarizer(language="english")


def test_every_listed_language_has_stop_words():
    assert len(LANGUAGES) > 30
    assert all(stopwordsiso.stopwords(code) for code in LANGUAGES[1:])


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Die Brücke und der Fluss.", 2),  # German stop words
        ("नया बजट मंज़ूर।", 3),  # marks stay in their word
        ("桥梁维修。", 4),  # one term for each letter
    ],
)
def test_terms(text, terms):
    (sentence,) = Summarizer(method="tfidf").explain(text).sentences
    assert sentence.score == pytest.approx(1 / terms)
