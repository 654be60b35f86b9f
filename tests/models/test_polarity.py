import random

from textblob._text import EMOTICONS
from textblob.en import sentiment

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.methods.polarity import Polarity
from factionwatch.models.methods.sentiment import extra_terms, grades_where_named
from support import TREES

WORDS = "good Bad very really terribly not No never isn't don’t it's is a to the bridge Mr U.S e.g"
OTHERS = "#great @sad_one https://t.co/a8 2018 x D o O s é 😍 İ ... \" '"
PIECES = [
    *WORDS.split(),
    *OTHERS.split(),
    *".,:;!?()-_/<>=*^",
    *sorted(face for faces in EMOTICONS.values() for face in faces)[::3],
    *[" "] * 40,
    "\n\n",
    "\u00a0",
]


def test_every_text_gets_textblobs_own_polarity():
    draw, polarity = random.Random(0), Polarity()
    texts = ["".join(draw.choices(PIECES, k=draw.randrange(20))) for _ in range(6000)]
    texts += ["not a good day", "very so good", "well : )", "good (!)", "good. The end!"]
    expected = {text: sentiment(text)[0] for text in texts}
    assert len(set(expected.values())) > 100
    assert {text: polarity(text) for text in texts} == expected


def test_a_post_that_names_a_faction_in_any_spelling_is_graded():
    campaign = parse_campaign(
        TREES.replace('["#voteoak"]', '["#voteoak"]\nmentions = ["Chêne", "@oak"]')
    )
    texts = ["CHENE is good", "#chêne is awful", "good, @Oak!", "ｅｌｍ is bad", "ash is good"]
    everywhere = extra_terms(campaign)[1]([*texts[:-1], ""])
    assert len(set(everywhere.terms)) == 3
    assert grades_where_named(campaign)(texts).terms.tolist() == everywhere.terms.tolist()
