import yaml

from factionwatch.models.text.tokens import fold, tokenize


def test_twitter_texts_hashtag_cases(shared):
    groups = yaml.safe_load((shared / "samples/twitter-text/extract.yml").read_bytes())["tests"]
    cases = [
        case for name, group in groups.items() if name.startswith("hashtags") for case in group
    ]
    assert len(cases) == 76
    for case in cases:
        tags = [tag["hashtag"] if isinstance(tag, dict) else tag for tag in case["expected"]]
        found = [token for token in tokenize(case["text"]) if token.startswith("#")]
        assert found == [fold(f"#{tag}") for tag in tags], case["description"]
