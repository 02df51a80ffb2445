import json
from collections import Counter
from functools import partial

import pytest

from lsi.text.detection import UNSURE, detect
from lsi.text.languages import BY_CODE, NAMES, stems, stop_words
from lsi.text.numbering import distinct_words
from lsi.text.tokens import tokenize
from lsi.text.words import words


@pytest.mark.parametrize("language", NAMES)
def test_stop_words_are_spelled_as_the_tokeniser_spells_them(language):
    assert [word for word in stop_words(language) if words(word) != [word]] == []


@pytest.mark.parametrize(
    ("language", "sentence", "content"),
    [
        ("spanish", "El trabajo de noche es un estado", "trabajo noche estado"),
        ("french", "L'état de la route est un sujet d'été", "état route sujet été"),
        ("portuguese", "O valor do trabalho e o tempo das pessoas", "valor trabalho tempo pessoas"),
        ("italian", "Il lavoro di notte è nell'ora del governo", "lavoro notte ora governo"),
        ("dutch", "De prijs van het werk is voor een jaar", "prijs werk jaar"),
        ("polish", "Praca w nocy nie jest dla pana", "praca nocy pana"),
        ("czech", "Práce v noci je pro nás na den", "práce noci den"),
        ("german", "Die Waren sind auf dem Weg", "waren weg"),
        ("greek", "Η δουλειά ΕΙΝΑΙ για τη νύχτα", "δουλειά νύχτα"),
        ("turkish", "Bu iş NASIL ve ne İÇİN", "iş"),
    ],
)
def test_only_function_words_are_stop_words(language, sentence, content):
    assert [word for word in words(sentence) if word not in stop_words(language)] == content.split()


@pytest.mark.parametrize("code", ["de", "ru", "hi"])
def test_the_commonest_words_of_real_text_are_stop_words(public_data, code):
    lines = (public_data / f"languages/xquad-{code}/corpus.jsonl").read_bytes().splitlines()
    uses = Counter(word for line in lines for word in words(json.loads(line)["text"]))
    assert {word for word, _ in uses.most_common(8)} <= stop_words(BY_CODE[code])


@pytest.mark.parametrize(
    "forms",
    [
        "overheat overheats overheated overheating", "queue queued queuing queueing", "menu menus",
        "staff staffed", "reference referenced referencing", "embed embedded embedding embeddings",
        "panic panicked", "bus buses", "alias aliases aliased", "fuel fueled fuelled",
        "quiz quizzes", "child children", "analysis analyses", "pay paid paying", "dye dyed dyeing",
        "die dying", "program programming", "create created",
    ],
)  # fmt: skip
def test_forms_of_an_english_word_share_a_term(forms):
    assert len(set(stems(forms.split(), "english"))) == 1


@pytest.mark.parametrize(
    "forms",
    ["fatura faturası FATURASI faturasında", "tarih TARİHİ tarihinde", "ışık IŞIKLARI ışıkları",
     "İstanbul istanbul ISTANBUL İSTANBUL"],
)  # fmt: skip
def test_case_never_parts_a_turkish_word(forms):
    assert len(set(stems(words(forms), "turkish"))) == 1


def test_the_first_analyser_has_snowballs_own_stems():
    assert stems(["overheated", "queued"], "english", version=1) == ["overh", "queu"]


@pytest.mark.parametrize("query", ["FATURASI", "faturası", "fatura"])
def test_a_turkish_word_is_found_in_either_case(build, query):
    index = build(
        {
            "upper": "ELEKTRİK FATURASI BU AY İÇİN ÇOK YÜKSEK GELDİ VE HENÜZ ÖDENMEDİ",
            "lower": "Su faturası için son ödeme tarihi bu hafta ve daha sonra ceza var.",
            "other": "Yarın sabah çocuklar ile birlikte parka gitmek için erken kalkacağız.",
        }
    )
    assert {hit.id for hit in index.search(query, mode="lexical")} == {"upper", "lower"}


def test_an_index_is_searched_with_the_stems_of_the_analyser_that_made_it(build, monkeypatch):
    with monkeypatch.context() as first:
        first.setattr("lsi.text.VERSION", 1)
        first.setattr("lsi.text.vocabulary.stems", partial(stems, version=1))
        index = build({"a": "The engine is overheating.", "b": "A comb for the hair."})
    assert [hit.id for hit in index.search("overheated", mode="lexical")] == ["a"]


SENTENCES = {
    "english": "The contract says that the night shift is paid by the hour",
    "german": "Der Vertrag sagt, dass die Nachtschicht nach Stunden bezahlt wird",
    "spanish": "El contrato dice que el turno de noche se paga por horas y con un extra",
    "portuguese": "O contrato diz que o turno da noite não é pago por hora, mas em dobro",
    "french": "Le contrat dit que le travail de nuit est payé à l'heure",
    "dutch": "Het contract zegt dat de nachtdienst niet per uur wordt betaald",
    "polish": "Umowa mówi, że praca w nocy jest płatna za godzinę",
    "turkish": "Sözleşme bu vardiya için daha çok ödeme yapıldığını söylüyor",
    "russian": "В договоре сказано, что ночная смена оплачивается по часам",
    "ukrainian": "У договорі сказано, що нічна зміна оплачується погодинно",
    "greek": "Σύμβαση νυχτερινής εργασίας",
    "japanese": "夜勤は時間給で支払われます",
    "chinese": "夜班按小时支付工资",
}


def detected(*texts):
    words, rows, _ = tokenize([text.encode() for text in texts])
    numbers, distinct, keys = distinct_words(words)
    places = detect(distinct, keys, rows._replace(values=numbers.take(rows.values)))
    return [None if place == UNSURE else NAMES[place] for place in places]


def test_each_passage_of_a_mixed_folder_gets_its_language():
    assert detected(*SENTENCES.values()) == list(SENTENCES)


def test_short_passages_show_their_language_together():
    assert (
        detected("trabajo de noche", "casa con jardín", "pan y queso", "el piso")[:2]
        == ["spanish"] * 2
    )


def test_names_and_code_are_no_foreign_language():
    others = "Smith, A. et al., Proc. R. Soc.", "x = a[i] + e * s", "", "Antonín Dvořák"
    assert set(detected(SENTENCES["english"], *others)) <= {"english", None}


def test_a_turkish_word_in_capitals_is_found_among_english_texts(build):
    texts = {f"e{n}": f"{SENTENCES['english']} {n}" for n in range(5)}
    index = build(texts | {"upper": "FATURASI", "lower": "Su faturası için bu hafta daha çok var"})
    for query in "FATURASI", "faturası":
        assert {hit.id for hit in index.search(query, mode="lexical")} == {"upper", "lower"}
