"""The first stage: decodes records into events, gives them pseudonyms, and packs them."""
