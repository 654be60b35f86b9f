"""A coded sheet in a replay: what it corrects, pins and teaches."""

import json
import random
from collections import Counter

import pytest

import factionwatch
from factionwatch.streams.training import sampling
from support.commands import figures, invoke
from support.sheets import code, coded_sheet, electorate, rows_of, save

POSTS, TRUTH = electorate()
OAK = 0.7


@pytest.fixture
def sheet(campaign_file):
    return coded_sheet(campaign_file, POSTS, TRUTH)


def oak(group):
    return group["factions"]["Oak"]


def holds(share, true=OAK):
    return share["low"] <= true <= share["high"]


def width(share):
    return share["high"] - share["low"]


def replay(sheet, posts=POSTS, **options):
    options = {"labels": sheet} | options
    return factionwatch.replay(posts, sheet.with_name("campaign.toml"), **options)


def test_codes_correct_the_shares_and_every_output_says_so(sheet):
    result, plain = replay(sheet), replay(sheet, labels=None).summary
    summary, validation = result.summary, result.summary["validation"]
    assert (plain["basis"]["text"], plain["validation"]) == ("seeds alone", None)
    assert summary["basis"] == {
        "coded": 100,
        "pinned": 0,
        "coverage": 1,
        "text": "100 coded accounts",
    }
    assert holds(oak(summary))
    assert holds(summary["unaligned"], 0)
    assert width(oak(summary)) < width(oak(validation["codes_alone"])) < width(oak(plain))
    assert oak(validation["before"])["share"] == pytest.approx(oak(plain)["share"])
    assert oak(validation["after"]).items() <= oak(summary).items()
    coded = Counter(row["label"] for row in rows_of(sheet))
    assert list(map(sum, validation["confusion"]["counts"])) == [coded["Oak"], coded["Elm"], 0]
    assert validation["calibrated"]["brier"] < validation["uncalibrated"]["brier"]
    last = list(result.series)[-1]
    assert last["coded_accounts"] == 100
    for figure in ("share", "low", "high"):
        assert last[f"cumulative_{figure}_Oak"] == pytest.approx(oak(summary)[figure], abs=1e-4)
    assert "voter" not in json.dumps(summary)


@pytest.mark.parametrize("method", ["hashtags", "iom-nn", "sentiment"])
def test_other_methods_are_corrected_too(sheet, method):
    summary = replay(sheet, method=method).summary
    assert holds(oak(summary))
    assert width(oak(summary)) < 0.2
    assert summary["coordination"]["accounts"] is None


def test_a_method_that_is_sure_and_wrong_is_overruled(sheet):
    summary = replay(sheet, method="hashtags").summary
    assert oak(summary["validation"]["before"])["high"] < 0.4
    assert (oak(summary)["low"] > 0.5, summary["leader"]) == (True, "Oak")


def test_codes_teach_what_the_seeds_cannot(campaign_file):
    campaign_file.write_text(campaign_file.read_text().replace("#vote", "#unused"))
    rows = [{"account": account, "label": label} for account, label in TRUTH.items()]
    save(sheet := campaign_file.with_name("known.csv"), rows[:200])
    assert not any(replay(sheet, labels=[]).accounts["faction"])
    others = [row for row in list(replay(sheet).accounts)[200:] if row["faction"]]
    assert sum(row["faction"] == TRUTH[row["account"]] for row in others) > 0.8 * len(others) > 200


def test_a_sample_corrects_seeds_that_nobody_uses(sheet, campaign_file):
    campaign_file.write_text(campaign_file.read_text().replace("#vote", "#unused"))
    summary = replay(sheet).summary
    assert (holds(oak(summary)), summary["leader"], summary["caveat"]) == (True, "Oak", None)


def test_coded_accounts_are_in_the_training_sample_however_small_it_is(sheet, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_POSTS", 800)
    summary = replay(sheet).summary
    assert (summary["basis"]["coded"], summary["basis"]["coverage"]) == (100, 1)
    assert holds(oak(summary))


def test_codes_that_no_post_could_predict_do_not_vouch_for_themselves(campaign_file):
    chance = random.Random(0)
    noise = {account: chance.choice(["Oak", "Elm"]) for account in TRUTH}
    validation = replay(coded_sheet(campaign_file, POSTS, noise, size=400)).summary["validation"]
    assert validation["calibrated"]["brier"] > 0.48
    assert width(oak(validation["after"])) > 0.97 * width(oak(validation["codes_alone"]))


def test_coding_everyone_gives_the_truth(campaign_file):
    posts, truth = electorate((42, 18))
    summary = replay(coded_sheet(campaign_file, posts, truth, size=60), posts).summary
    assert [oak(summary)[end] for end in ("low", "high")] == pytest.approx([OAK, OAK], abs=1e-4)


def test_added_rows_pin_but_are_no_sample(campaign_file):
    plain = factionwatch.replay(POSTS, campaign_file)
    before = dict(zip(plain.accounts["account"], plain.accounts["faction"], strict=True))
    oaks = [account for account, label in TRUTH.items() if label == "Oak"][:150]
    seeded = next(post for post in POSTS if "#voteelm" in post["text"])
    rows = [{"account": account, "label": "oak"} for account in oaks]
    rows += [{"account": f"@{seeded['handle']}", "label": "none"}]
    save(sheet := campaign_file.with_name("known.csv"), [*rows, {"account": "x", "label": "Elm"}])
    result = replay(sheet)
    after = {row["account"]: row for row in result.accounts}
    assert {(after[a]["faction"], after[a]["confidence"]) for a in oaks} == {("Oak", 1)}
    assert (before[seeded["author"]], after[seeded["author"]]["faction"]) == ("Elm", None)
    assert after[seeded["author"]]["reasons"] == "coded"
    assert {row["faction"] for row in result.posts if row["author"] in oaks} == {"Oak"}
    summary = result.summary
    assert summary["basis"]["text"] == "seeds alone, with 151 pinned accounts"
    assert summary["validation"] is None
    assert oak(summary)["share"] < 0.8
    assert width(oak(summary)) > 0.25
    assert any("pin no further account: 1" in note for note in summary["notes"])


def test_a_stream_that_outgrows_its_sample_gets_wider_intervals_and_its_own_window(sheet):
    later, _ = electorate((200, 800), first=1000, start=1_701_000_000, seed=1)
    before, after = replay(sheet).summary, replay(sheet, POSTS + later).summary
    assert after["basis"]["coverage"] == 0.5
    assert width(oak(after)) > width(oak(before)) + 0.2
    assert holds(oak(after), 0.45)
    assert holds(oak(after["window"]), 0.2)
    assert oak(after["window"])["share"] < oak(after)["share"] - 0.1
    assert any("about 50% of the accounts" in note for note in after["notes"])


def test_blank_rows_are_counted_and_only_skipped_ones_cost_coverage(sheet):
    labels = [row["label"] for row in rows_of(sheet)]
    code(sheet, labels[:50] + [""] * 50)
    half = replay(sheet).summary
    assert (half["basis"]["coded"], half["basis"]["coverage"]) == (50, 1)
    assert half["notes"] == ["Drawn rows that have no label, and are left out: 50."]
    assert holds(oak(half))

    code(sheet, ["?"] * 5 + ["" if label == "Elm" else label for label in labels[5:]])
    picky = replay(sheet).summary
    (draw,) = picky["validation"]["draws"]
    assert draw["cant_tell"] == 5
    assert draw["coded"] + draw["blank"] == 95
    assert picky["basis"]["coverage"] == draw["coded"] / (draw["coded"] + draw["skipped"] + 5) < 0.8
    assert any("come before a coded one" in note for note in picky["notes"])

    code(sheet, labels[:3] + [""] * 97)
    few = replay(sheet).summary
    assert (few["basis"]["coded"], few["basis"]["pinned"]) == (0, 3)
    assert few["notes"][0].startswith("Code at least 10")


def test_two_coders_give_alpha_and_share_a_disputed_account(sheet):
    rows = rows_of(sheet)
    for row in rows[:4]:
        row["label"] = "none"
    save(second := sheet.with_name("second.csv"), rows[:40])
    result = replay(sheet, labels=[sheet, second, sheet])
    validation = result.summary["validation"]
    found = validation["agreement"]
    assert (found["coders"], found["accounts"], found["agreed"]) == (2, 40, 36)
    assert found["low"] < 0.75 < found["alpha"] < 0.85 < found["high"]
    assert [(draw["coded"], draw["sheets"]) for draw in validation["draws"]] == [(100, 2)]
    assert sum(map(sum, validation["confusion"]["counts"])) == 96
    disputed = next(row for row in result.accounts if row["account"] == rows[0]["account"])
    assert (disputed["faction"], disputed["confidence"]) == (None, 0.5)


def test_a_closed_account_takes_its_code_with_it(sheet):
    closes = [{"kind": "close", "author": row["account"]} for row in rows_of(sheet)[:2]]
    summary = replay(sheet, POSTS + closes).summary
    assert (summary["basis"]["coded"], summary["validation"]["draws"][0]["gone"]) == (98, 2)


def test_a_saved_result_keeps_the_correction_and_no_account(sheet, tmp_path):
    result = replay(sheet)
    result.save(path := tmp_path / "trees.result")
    assert b"voter" not in path.read_bytes()
    assert str(tmp_path).encode() not in path.read_bytes()
    loaded, text = factionwatch.load(path), "oak1 oak2 #oaks"
    assert loaded.summary == result.summary
    assert loaded.classify(text) == result.classify(text) != replay(sheet, labels=[]).classify(text)
    assert "needs an archive" in invoke("replay", path, "--labels", sheet).stderr


def test_the_option_the_campaign_key_and_a_sheet_saved_again_agree(sheet, campaign_file, tmp_path):
    (posts := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, POSTS)))
    command = ["replay", posts, "--campaign", campaign_file]
    expected = replay(sheet).summary["factions"]
    assert figures(*command, "--labels", sheet)["factions"] == expected
    assert "would be overwritten" in invoke(*command, "--labels", sheet, "--accounts", sheet).stderr

    rows = [row | {"label": row["label"].upper()} for row in reversed(rows_of(sheet))]
    save(sheet, rows, "utf-8-sig", delimiter=";")
    campaign_file.write_text(f'labels = "sheet.csv"\n{campaign_file.read_text()}')
    assert figures(*command)["factions"] == expected
    topped = invoke("sample", *command[1:], "--out", sheet, "--size", 110, "--top-up")
    assert "with 10 to code" in topped.stdout


def test_a_wrong_sheet_is_refused_with_its_cause(sheet):
    with pytest.raises(factionwatch.InputError, match="drawn from another archive"):
        replay(sheet, electorate(start=1_600_000_000, seed=1)[0])
    with pytest.raises(factionwatch.InputError, match=r"no sheet at .*absent\.csv"):
        replay(sheet.with_name("absent.csv"))
    with pytest.raises(factionwatch.InputError, match="labels: give the path"):
        replay(sheet, labels={"voter1": "Oak"})
    code(sheet, ["Oak", "Ash"])
    with pytest.raises(factionwatch.InputError, match=r"row 3: unknown label 'Ash'.*Oak, Elm"):
        replay(sheet)
