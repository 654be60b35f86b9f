"""Every number that shapes the method's answers. docs/accounts-equations.md shows where.

benchmarks/choose_settings.py chooses those of the first group, and benchmarks/seed_coverage.py
chooses `seed_sd`. The others are set by design.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The method's settings. Standard deviations are of a logarithm of a share."""

    core_rate: float = 0.069  # Of seeded accounts' posts. A term in more of them marks the topic.
    topic_smoothing: float = 0.27
    topic_leeway: float = 12  # Times the digression: log-odds against the topic that are forgiven.
    least_neutral: float = 0.055  # The neutral part of undeclared accounts with a partisan's voice.
    term_smoothing: float = 2.4  # The weight of a term's overall rate, beside its faction's own.
    seed_post_anchor: float = 0.039  # The weight of an anchor that has only its seeded posts.
    half_teacher: float = 1.6  # The fewer, the more an account with few posts teaches.
    mild_teacher: float = 0.32  # How much an account of the lowest intensity teaches.
    seed_error: float = 0.11  # The part of a seed's users who are expected to be anyone at all.
    voice_weight: float = 0.55  # Log-odds of taking a side, for each standard deviation of voice.
    longest_lean: float = 1.9  # In standard deviations of one post.
    unseeded_worth: float = 89  # However many, accounts with no seed shape the mixture as these.
    symmetry: float = 0.022  # How hard the factions' directions are pulled to sum to zero.
    fit_temperature: float = 0.73  # The power on the likelihood while the mixture is fitted,
    verdict_temperature: float = 1.1  # and when an account is judged.
    stray: float = 0.15  # The chance that a single post's lean says nothing about its author.
    half_sure: float = 3.5  # Anchors in a faction, at which the latter is halved.
    seed_power: float = 0.84  # Seeds differ in popularity, so their users' mix is too extreme.
    rank_sd: float = 0.65  # The rank estimator's, at best. The seeded accounts' mix has 1.
    mixture_sd: float = 1.5  # The mixture's, where factions lie one standard deviation apart.
    pooled_scale: float = 0.56  # An interval's factor on the pooled standard deviation,
    disagreement_scale: float = 0.35  # and on the spread between the three estimators.

    seed_sd: float = 0.5  # Between the answers that one seed and another would give.

    folds: int = 10
    rounds: int = 3
    em_steps: int = 12
    # Stems, words, hashtags, mentions, reposts and emoji.
    emphasis: tuple[float, ...] = (1, 1, 3, 1.5, 7, 2)
    intensities: tuple[float, ...] = (0.55, 1, 1.6)
    # How common each intensity is, among accounts with no seed and then among those with one.
    intensity_weights: tuple[tuple[float, ...], ...] = ((0.33, 0.5, 0.17), (0.15, 0.35, 0.5))
    seed_trust: float = 10  # Imagined users of each seed, who use it as the campaign says.
    most_teachers: float = (
        4  # For each labelled account of a faction, at most these others teach it.
    )
    least_read: float = 0.1  # Of a median post. An account that wrote less gets no side by words.
    rank_power: float = 6
    least_off_topic: float = 0.03
    most_neutral: float = 0.6
    core_evidence: float = 3  # Log-odds that a post with a core term is on topic.
    decided: float = 0.501  # The probability from which an account is given a faction,
    own_odds: float = 1.6  # if it used a seed or its own posts raised the odds by this factor.
    least_consistency: float = 0.5  # Seeds whose kappa is clearly lower are called meaningless.
    burst_accounts: int = 20
    burst_excess: float = 10  # Times the copies that chance would give.
    burst_votes: float = 3  # What all of a burst's copies count as.
    copy_overlap: float = 0.8  # The part of a burst's core that a copy has,
    copy_core_part: float = 0.6  # and the part of the copy's words that those make up.


SETTINGS = Settings()
