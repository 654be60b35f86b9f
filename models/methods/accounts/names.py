"""The terms that name a faction or its leaders. Friends and foes use them alike."""

import regex

from ...campaign.schema import Campaign
from ...features.keywords import keyword_term, stem_terms
from ...text.terms import Kind, Terms, sorted_terms
from ...text.tokens import keyword_token, tokenize

SHORTEST_PART = 4  # Letters. A shorter part of a seed is often a word by chance.


def name_terms(campaign: Campaign) -> Terms:
    """Return the campaign's `mentions`, and the names that can be read from its factions.

    Those are each faction's own name, and the parts of its seed accounts' handles: @ann_oak gives
    ann_oak, ann and oak. Each counts as a word, a hashtag and a mention, but never as a repost.
    """
    words = []
    for name, faction in campaign.factions.items():
        handles = [seed for seed in faction.seeds if seed.strip().startswith("@")]
        parts = [*tokenize(name), *regex.findall(r"\p{L}+", " ".join(handles))]
        words += [*faction.mentions, *handles, *(p for p in parts if len(p) >= SHORTEST_PART)]
        words += [name] * bool(keyword_token(name))
    bare = [word.strip().lstrip("#@") for word in words]
    forms = [keyword_term(mark + word, Kind.MENTION) for word in bare for mark in ("", "#", "@")]
    return sorted_terms(forms + stem_terms(campaign, bare))
