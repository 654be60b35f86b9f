import random

from textblob._text import EMOTICONS
from textblob.en import sentiment

from factionwatch.models.methods.polarity import Polarity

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
