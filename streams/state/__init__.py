"""One partition's state: the ledger of its posts, and all that is derived from it."""
