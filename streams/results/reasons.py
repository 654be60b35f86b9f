"""An account's main reasons: those of its own terms that speak most for its faction."""

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.discovery.explain import MIN_WEIGHT, Graded
from ...models.features.keywords import keyword_term
from ...models.methods import extra_terms_of
from ...models.methods.base import Model
from ...models.primitives.arrays import Floats, Indices, distinct, places_in_runs
from ...models.primitives.strings import Strings
from ...models.text.term_sets import TermSets
from ...models.text.terms import Terms, Vocabulary
from ...models.text.tokens import keyword_token
from ..state.partition import Partition

MAIN_REASONS = 3
_CANDIDATES = 2 * MAIN_REASONS - 1  # Each but the last may have a twin that is dropped.
_MERGED_PAIRS = 2**20


class Reasons:
    """Ranks the readable terms once for each faction, and finds each account's best."""

    def __init__(self, campaign: Campaign, model: Model, names: dict[int, str]) -> None:
        """`names` has the terms that many accounts use. The campaign's own are added."""
        seeds = (keyword_token(seed) for f in campaign.factions.values() for seed in f.seeds)
        self._seed_accounts = {seed[1:] for seed in seeds if seed and seed[0] == "@"}
        names = _keyword_names(campaign) | names
        terms = np.array(sorted(names), np.uint32)
        spelled = np.array([names[term] for term in terms.tolist()], object)
        weights = _term_weights(campaign, model, terms, spelled.tolist())
        useful = (weights > 0).any(axis=1)
        self._vocabulary = Vocabulary(terms[useful])
        # A word and its stem are two terms with one name, which must be given once.
        spellings, name_of = np.unique(spelled[useful], return_inverse=True)
        best = np.zeros((len(spellings), weights.shape[1]))
        np.maximum.at(best, name_of, weights[useful])
        order = np.argsort(-best, axis=0, kind="stable")
        self._none = len(spellings)  # The rank of a term that says nothing for the faction.
        ranks = np.where(best > 0, np.argsort(order, axis=0), self._none)
        reposts = {name[3:]: n for n, name in enumerate(spellings.tolist()) if name[:3] == "RT "}
        twin_of = np.array([reposts.get(name, -1) for name in spellings.tolist()], np.intp)
        twins = np.take_along_axis(np.where(twin_of[:, None] < 0, -1, ranks[twin_of]), order, 0)
        twins[twins == self._none] = -1
        # Each has a last faction for undecided accounts, and a last term or name for no reason.
        ranks = np.pad(ranks[name_of], [(0, 1), (0, 1)], constant_values=self._none)
        self._ranks = np.ascontiguousarray(ranks.T, np.int32)
        self._twins = np.pad(twins, [(0, 1), (0, 1)], constant_values=-1)
        self._names = np.pad(spellings[order], [(0, 1), (0, 1)], constant_values="")  # pyright: ignore
        self._later_names = np.where(self._names == "", "", ", " + self._names)

    def of_accounts(self, partition: Partition, factions: Indices) -> np.ndarray:
        """Return the reasons as text. They and `factions` are by account slot."""
        best = np.full((len(factions), _CANDIDATES), self._none)
        post_index, ledger, found = partition.post_index, partition.ledger, []
        for entry in map(ledger.read, ledger.batches() if self._none else ()):
            positions, slots = post_index.current(entry.rows)
            authors = np.full(len(entry.rows), -1)
            authors[positions] = post_index.account_slots.take(slots)
            sides = np.where(authors < 0, -1, factions.take(authors))
            cells = np.repeat(sides * self._ranks.shape[1], entry.term_sets.sizes)
            cells += self._vocabulary.columns(entry.term_sets.terms)
            ranks = self._ranks.take(cells)
            useful = TermSets(ranks, entry.term_sets.sizes).keep(ranks < self._none)
            found.append(np.repeat(authors << 32, useful.sizes) | useful.terms)
            if sum(map(len, found)) > max(_MERGED_PAIRS, 2 * best.size):
                found = [_lowest(found)]
        pairs = _lowest(found)
        best[pairs >> 32, places_in_runs(pairs >> 32)] = pairs & 0xFFFFFFFF
        # A repost also mentions its source, which would only repeat the reason.
        twins = self._twins[best, factions[:, None]]
        paired = distinct(np.flatnonzero(twins >= 0) // _CANDIDATES)
        repeated = (twins[paired, :, None] == best[paired, None, :]).any(axis=2)
        best[paired] = np.sort(np.where(repeated, self._none, best[paired]))
        later = self._later_names[best[:, 1:MAIN_REASONS].T, factions]
        return sum(later, self._names[best[:, 0], factions])

    def with_seed_accounts(self, reasons: np.ndarray, handles: Strings) -> np.ndarray:
        """Put first, for an account that is itself a seed, that it is one."""
        for row, handle in enumerate(handles.tolist() if self._seed_accounts else ()):
            if handle.casefold().removeprefix("@") in self._seed_accounts:
                reasons[row] = f"seed account, {reasons[row]}".removesuffix(", ")
        return reasons


def _lowest(found: list[Indices]) -> Indices:
    """Of pairs of an account and a rank, keep each account's lowest distinct ones, in order."""
    pairs = distinct(np.concatenate([np.empty(0, np.intp), *found]))
    kept, accounts = np.ones(len(pairs), bool), pairs >> 32
    kept[_CANDIDATES:] = accounts[_CANDIDATES:] != accounts[:-_CANDIDATES]
    return pairs.compress(kept)


def _keyword_names(campaign: Campaign) -> dict[int, str]:
    keywords = [k for f in campaign.factions.values() for k in (*f.seeds, *f.against, *f.mentions)]
    tokens = filter(None, map(keyword_token, keywords))
    return {keyword_term(token): f"RT {token}" if token[0] == "@" else token for token in tokens}


def _term_weights(campaign: Campaign, model: Model, terms: Terms, names: list[str]) -> Floats:
    """Terms by factions. A model with no weights of its own is shown each term as a post."""
    if own_weights := getattr(model, "term_weights", None):
        return own_weights(terms)
    rows, count = np.arange(len(terms)), len(terms) + 1  # The last post is empty.
    if extra_terms := extra_terms_of(campaign)[1]:
        extra = extra_terms(names)
        rows, terms = np.append(rows, extra.rows()), np.append(terms, extra.terms)
    scores = model.score(TermSets.from_pairs(rows, terms, count), np.zeros(count, np.uint16))
    evidence = scores.astype(np.float16).astype(float)
    if isinstance(model, Graded):
        support = model.probabilities(evidence)
    else:
        verdicts = model.judge_posts(evidence, evidence)
        chosen = verdicts.faction[:, None] == np.arange(len(campaign.factions))
        support = chosen * verdicts.confidence[:, None]
    gains = support[:-1] - support[-1]
    return gains * (gains >= MIN_WEIGHT)
