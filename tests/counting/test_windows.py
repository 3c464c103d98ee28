import ngramkit as nk


def test_ngrams_of_a_text():
    assert nk.ngrams("She ate her homework", 2) == [
        ("she", "ate"),
        ("ate", "her"),
        ("her", "homework"),
    ]
    assert nk.ngrams("Sales fell. Prices rose.", 2) == [("sales", "fell"), ("prices", "rose")]
    assert nk.ngrams("too short", 3) == []


def test_ngrams_of_tokens_and_of_several_orders():
    assert nk.ngrams(["A", "b."], (1, 2)) == [("A",), ("b.",), ("A", "b.")]
    assert nk.ngrams("A!", 2, tokenizer=nk.Tokenizer(punctuation=True)) == [("a", "!")]
