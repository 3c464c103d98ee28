from hypothesis import given
from hypothesis import strategies as st

from ngramkit.reading.batch import Batch
from ngramkit.text.vocabulary import RESERVED, UNK, Vocabulary, Words

# Long words with a shared start test the comparison beyond the 15-byte key.
words = st.builds(lambda n, end: "x" * n + end, st.integers(0, 40), st.text("ax\0é\n", max_size=3))


@given(st.lists(words, max_size=60), st.lists(words, max_size=20))
def test_ids_follow_first_appearance(added, sought):
    ids = {word: number for number, word in enumerate(dict.fromkeys([*RESERVED, *added]))}
    vocabulary = Vocabulary()
    assert vocabulary.add(Words.of(Batch.of_strings(added))).tolist() == [ids[w] for w in added]
    assert vocabulary.strings() == list(ids)
    found = vocabulary.find(Words.of(Batch.of_strings(sought))).tolist()
    assert found == list(map(vocabulary.id, sought)) == [ids.get(word) or UNK for word in sought]


def test_it_grows():
    many = [f"{number}" * (number % 9 + 1) + "w" for number in range(50_000)] + ["y" * 100_000]
    distinct = list(dict.fromkeys(many))
    vocabulary = Vocabulary(many)
    assert vocabulary.strings() == [*RESERVED, *distinct]
    assert list(map(vocabulary.id, distinct)) == list(range(len(RESERVED), len(vocabulary)))
