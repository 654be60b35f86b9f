"""Building blocks that know nothing of posts: arrays, hash indexes, the codec and errors."""
