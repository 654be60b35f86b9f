import numpy as np

from factionwatch.models.discovery.leading import Usage
from support.crowds import campaign_of, sample_of


def test_spam_and_hashtags_that_opponents_use_lead_but_are_not_suggested():
    def oaks(text):
        return [(0, ["#voteoak", text.format(n=n)]) for n in range(40)]

    people = oaks("#honest own{n}") + oaks("#copied by all @name{n} https://t.co/{n}")
    people += oaks("RT @pusher: #pushed own{n}") + oaks("#stuffed #a #b #c #d own{n}")
    people += oaks("#contested own{n}") + [(1, ["#voteelm"])] * 200
    # The model has taken these for oaks because of the hashtag, though their seeds say otherwise.
    people += [(0, ["#voteelm", f"#contested other{n}"]) for n in range(15)]
    people += [(0, [f"#unvouched own{n}"]) for n in range(40)]
    campaign = campaign_of()
    usage = Usage(campaign, sample_of(campaign, people), np.array([side for side, _ in people]))
    leading = {term.term for term in usage.leading_terms()["oak"]}
    assert leading >= {"#honest", "#copied", "#pushed", "#stuffed", "#contested", "#unvouched"}
    assert [term.term for term in usage.suggestions()["oak"]] == ["#honest"]
