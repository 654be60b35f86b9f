"""Which column holds which field, by the names that common tools give them."""

import re
from collections.abc import Mapping, Sequence

from .fields import UnreadableError

# In order of preference. Letter case, spaces and punctuation do not matter.
_NAMES = {
    "id": "tweet_id status_id post_id id_str id uri message_id comment_id",
    "author": "author_id user_id_str user_id account_id user_did author_did did from_user_id "
    "author user account",
    "handle": "handle user_screen_name screen_name author_username username user_handle "
    "author_handle account_handle from_user author user account author_name",
    "text": "text raw_content full_text tweet_text post_text record_text tweet body content "
    "message post comment original_text",
    # Filled only in the rows whose text is cut.
    "fuller": "retweeted_status_extended_tweet_full_text retweeted_status_full_text "
    "retweeted_status_text retweet_text extended_tweet_full_text note_tweet_text full_text "
    "original_text",
    "time": "unix_timestamp timestamp_utc created_at created_utc datetime timestamp "
    "tweet_created_at tweet_time published_at posted_at indexed_at time date created published "
    "publish_date",
    "date": "date",  # Where the time of day has a column of its own.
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
_MOST_LISTED = 40


def simplified(name: str) -> str:
    """Return a column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


_KNOWN = {field: [simplified(name) for name in names.split()] for field, names in _NAMES.items()}
FIELDS = [field for field in _NAMES if field not in ("date", "edits", "fuller", "until")]


def find_columns(names: Sequence[str], named: Mapping[str, str]) -> dict[str, list[int]]:
    """Return each field's columns, the best first. `named` holds the user's own choices."""
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        places.setdefault(simplified(name), place)
    chosen = {}
    for field, name in named.items():
        place = names.index(name) if name in names else places.get(simplified(name) or name)
        chosen[field] = [] if place is None else [place]
    # A label may well be a column that means something too, such as the state.
    taken = {place for field in chosen.keys() - {"label"} for place in chosen[field]}
    known = {
        field: [places[name] for name in usual if name in places and places[name] not in taken]
        for field, usual in _KNOWN.items()
    }
    if "text" in chosen:
        known["fuller"] = []
    return {field: columns for field, columns in (known | chosen).items() if columns}


def no_such_column(name: str, names: Sequence[str]) -> UnreadableError:
    """Return the error for a column that the user named and the file lacks."""
    return UnreadableError("unknown_layout", f"no column is named {name!r}. {found(names)}")


def found(names: Sequence[str]) -> str:
    """Return a sentence that lists a file's columns, for an error message."""
    # A file with no header has a post in its place, which a message must not quote.
    listed = [name if len(name) <= 40 and name.count(" ") < 3 else "…" for name in names if name]
    more = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    shown = "".join(filter(str.isprintable, ", ".join(listed[:_MOST_LISTED])))
    return f"Columns found: {shown or 'none'}{more}."
