from functools import partial

import pytest

import ngramkit as nk
from ngramkit.reading.topic_lists import read_topics
from ngramkit.reading.url_lists import urls_in, with_urls


@pytest.mark.parametrize(
    "content",
    [
        "Shoes: boots, sandals\nPets: dog\n",
        "Shoes = boots; sandals\n\nPets = dog",
        "Topic Name,Keywords\nShoes,boots|sandals\nPets,dog",
        "keyword,topic\nboots,Shoes\ndog,Pets\nsandals,shoes",
        "Shoes,boots\n,sandals\nPets,dog",
        "Shoes,Pets\nboots,dog\nsandals,",
        "Shoes:\n  - boots\n  - sandals\nPets:\n  - dog",
        "- Shoes: boots, sandals\n- Pets: dog",
        '{"Shoes": ["boots", "sandals"], "Pets": "dog"}',
    ],
)
def test_topics_in_any_usual_layout(content, saved):
    topics, _ = read_topics(str(saved(content)), None)
    terms = {name: {term.lower() for term in own} for name, own in topics.items()}
    assert terms == {"Shoes": {"shoes", "boots", "sandals"}, "Pets": {"pets", "dog"}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("urls.txt", "{0}/a\n{0}/b?c&d\n"),
        ("crawl.csv", "Status,Address,Title\n200,{0}/a,Our shoes\n200,{0}/b?c&d,Our best hats"),
        ("map.xml", "<urlset><url><loc>{0}/a</loc></url>\n<loc>{0}/b?c&amp;d</loc></urlset>"),
    ],
)
def test_urls_in_a_list_a_table_or_a_sitemap(name, content, saved):
    site = "http://127.0.0.1"
    found = urls_in(with_urls(partial(nk.read, saved(content.format(site), name))))
    assert found == [f"{site}/a", f"{site}/b?c&d"]


def test_a_list_without_any_url_is_refused(saved):
    with pytest.raises(nk.InputError, match="lists no http"):
        nk.fetch(saved("Our shoes\nOur hats\n"))
