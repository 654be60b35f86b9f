"""Which column holds which field, by the names that common tools give them."""

import re
from collections.abc import Mapping, Sequence

_OWNERS = ("user", "author", "account", "from_user", "from", "owner", "actor", "sender", "twitter")
_HANDLES = " ".join(f"{a}_{b}" for b in ("screen_name", "username", "handle") for a in _OWNERS)
_SOURCES = (
    "sourcetweet",
    "referenced_tweet",
    "referenced_tweets",
    "reference",
    "referenced",
    "ref",
)
# In order of preference. Letter case, spaces and punctuation do not matter.
_NAMES = {
    "id": "tweet_id status_id post_id id_str id uri message_id comment_id",
    "author": "author_id user_id_str user_id account_id user_did author_did did from_user_id "
    "author user account",
    "handle": f"handle user_screen_name screen_name {_HANDLES} from_user_name username "
    "from_user author user account author_name",
    "text": "text raw_content full_text tweet_text post_text record_text tweet body content "
    "message post comment original_text selftext",
    # Filled only in the rows whose text is cut.
    "fuller": "retweeted_status_extended_tweet_full_text retweeted_status_full_text "
    "retweeted_status_text retweet_text extended_tweet_full_text note_tweet_text full_text "
    "original_text",
    # The post that a row reposts, quotes or answers, and which of these it does.
    "source_id": " ".join(f"{name}_id" for name in _SOURCES),
    "source_type": " ".join(f"{name}_type" for name in (*_SOURCES, "tweet", "post")) + " type",
    "title": "",
    "time": "unix_timestamp timestamp_utc created_at created_utc datetime timestamp "
    "tweet_created_at tweet_time published_at posted_at indexed_at time date created published "
    "publish_date",
    "date": "date",  # Where the time of day has a column of its own.
    "zone": "timezone tz",
    "lang": "lang language langs record_langs user_langs tweet_language language_guess",
    "location": "location region state state_code province user_location author_location",
    "repost_of": "repost_of referenced_tweets_retweeted_id retweeted_id "
    "retweeted_status_id_str retweeted_status_id "
    "retweet_id retweet_status_id",
    "repost_handle": "repost_handle retweeted_username retweeted_user retweet_screen_name "
    "retweeted_status_user_screen_name",
    "version": "version",
    "edits": "edit_history_tweet_ids edit_history_post_ids",
    "kind": "kind",
    "until": "until",
    "label": "label",
}
# Names that mean a field only in one tool's files, by the column that gives the tool away.
_TOOLS = {
    "hit_sentence": {  # Meltwater
        "id": "tweet_id document_id url",
        "author": "twitter_id",
        "handle": "influencer author_handle",
        "text": "hit_sentence",
    },
    "selftext": {"text": "selftext", "title": "title"},  # Reddit's submissions
}
_SOURCE_TEXT = re.compile(
    r"(?:source|ref|orig|retweet|repost|rt|quote|parent).*(?:text|body|content)"
)
_UNNAMED = ("date", "edits", "fuller", "until", "source_id", "source_type", "title", "zone")


def simplified(name: str) -> str:
    """Return a column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


_KNOWN = {field: [simplified(name) for name in names.split()] for field, names in _NAMES.items()}
FIELDS = [field for field in _NAMES if field not in _UNNAMED]


def find_columns(names: Sequence[str], named: Mapping[str, str]) -> dict[str, list[int]]:
    """Return each field's columns, the best first. `named` holds the user's own choices."""
    places: dict[str, int] = {}
    # `username` comes before `user_name`, and `id` before `_id`.
    for place, name in sorted(enumerate(names), key=lambda pair: not pair[1].strip().isalnum()):
        places.setdefault(simplified(name), place)
    chosen = {}
    for field, name in named.items():
        place = names.index(name) if name in names else places.get(simplified(name) or name)
        chosen[field] = [] if place is None else [place]
    # A label may well be a column that means something too, such as the state.
    taken = {place for field in chosen.keys() - {"label"} for place in chosen[field]}
    usual = dict(_KNOWN, source_text=list(filter(_SOURCE_TEXT.fullmatch, places)))
    for mark, layout in _TOOLS.items():
        if simplified(mark) in places:
            usual |= {f: [*map(simplified, own.split()), *usual[f]] for f, own in layout.items()}
    known = {
        field: [places[name] for name in some if name in places and places[name] not in taken]
        for field, some in usual.items()
    }
    if "text" in chosen:
        known["fuller"] = known["title"] = known["source_text"] = []
    return {field: columns for field, columns in (known | chosen).items() if columns}
