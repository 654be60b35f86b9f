"""What a reader must know before quoting the shares."""

from ...models.campaign.file import campaign_warnings
from ...models.campaign.schema import Campaign
from ...models.methods.diagnostics import FEWEST_SEEDED, Diagnostics
from ..training.sampling import Census
from .health import health_notes
from .summary import Summary

SEEDED_METHODS = ("accounts", "iom-nn", "hashtags")
# A few seeded accounts can be all that a small faction has, but not among this many with no seed.
HIDING_ACCOUNTS = 10 * FEWEST_SEEDED
NOTABLE_COORDINATION = 0.01  # Of all accounts. Shared headlines and greetings stay below it.


def caveat_of(campaign: Campaign, census: Census, diagnostics: Diagnostics) -> str | None:
    """Say what is wrong with the seeds, if it is so wrong that no leader may be named."""
    *seeded, unseeded = census.accounts.round().astype(int).tolist()
    if campaign.method not in SEEDED_METHODS or not any(seeded):
        return None
    if campaign.method == "accounts" and campaign.model:
        return diagnostics.caveat
    fewest, causes = FEWEST_SEEDED if unseeded >= HIDING_ACCOUNTS else 1, []
    for (name, faction), count in zip(campaign.factions.items(), seeded, strict=True):
        if count < fewest:
            some = f"Only {count} of the accounts used" if count else "No post carries"
            seeds = ", ".join(faction.seeds[:5]) + ", ..." * (len(faction.seeds) > 5)
            causes.append(f"{some} a seed of {name} alone ({seeds}).")
    if causes:
        return " ".join([*causes, "Check the spelling, or add seeds."])
    return diagnostics.caveat


def notes_of(campaign: Campaign, census: Census, summary: Summary, undated: int) -> list[str]:
    """List all that qualifies the shares, with any caveat first."""
    notes = [summary.caveat] if summary.caveat else []
    notes += health_notes(summary.source, summary.stream)
    if all(score.share is None for score in summary.factions.values()):
        notes.append(f"No shares: {_why_no_shares(summary, census.accounts[:-1].any())}")
    if undated:
        which = "The posts" if undated == summary.posts.counted else f"{undated:,} of the posts"
        notes.append(
            f"{which} have no believable time, so they count in the totals and in no window."
        )
    copying = summary.coordination.accounts or 0
    if copying > NOTABLE_COORDINATION * summary.accounts.seen:
        notes.append(
            f"{copying:,} accounts took part in bursts of copied text. Those that posted nothing "
            "else count together as a few."
        )
    if summary.model.error:
        notes.append(f"Retraining failed, so the last model stays: {summary.model.error}")
    return notes + campaign_warnings(campaign) + summary.findings.warnings


def _why_no_shares(summary: Summary, seeded: object) -> str:
    if not summary.posts.counted:
        other = summary.posts.skipped.get("language")
        return "no post is in the campaign's languages." if other else "no post is held."
    if not seeded and not summary.posts.classified:
        return "no post carries a seed of just one faction. Check the seeds, or add more."
    return "no account has enough classified posts for one faction."
