import msgspec
import numpy as np
import pytest

from factionwatch.models.campaign.file import load_campaign, parse_campaign
from factionwatch.models.campaign.schema import IomNnSettings
from factionwatch.models.methods import hashtags
from factionwatch.streams.engine import Engine
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from support import TREES
from support.stories import posts


def trained(method="iom-nn", **settings):
    campaign = load_campaign(CAMPAIGN_FILE).with_method(method)
    campaign = msgspec.structs.replace(campaign, iom_nn=IomNnSettings(runs=2, **settings))
    engine = Engine(campaign, keep_names=True)
    engine.add(posts(3000))
    engine.retrain()
    return engine


def test_networks_label_far_beyond_the_seeds_and_mostly_rightly():
    engine, truth = trained(), {post.id: post.label for post in posts(3000)}
    learned = [row for row in engine.posts() if row.iteration]
    assert len(learned) > 3 * trained("hashtags").summary().posts.classified
    assert np.mean([truth[row.id] == row.faction for row in learned]) > 0.85
    assert min(row.confidence for row in learned) >= 0.899
    table = engine.summary().findings.iterations
    assert sum(row.labelled for row in table) + table[-1].left == 3000
    assert sum(row.labelled for row in table) == pytest.approx(
        engine.summary().posts.classified, abs=1
    )
    assert table[0].accuracy is None
    assert table[1].accuracy > 0.75


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"max_iterations": 1}, "max_iterations"), ({"min_increment": 0.499}, "labelled")],
)
def test_the_papers_rules_for_stopping(settings, reason):
    summary = trained(**settings).summary()
    assert summary.model.iteration == 1
    assert reason in summary.findings.stopped


def test_algorithm_2_filters_then_sums_each_accounts_fraction():
    campaign = parse_campaign(TREES + "[iom-nn]\nmin_posts = 2\nmax_posts = 10")
    model = hashtags.build(campaign, None)
    counts = [[3, 1], [2, 1], [0, 2], [1, 0], [11, 0], [0, 0]]
    verdicts = model.judge(np.pad(np.array(counts, float), ((0, 0), (0, 2))))
    assert verdicts.faction.tolist() == [0, -1, 1, -1, -1, -1]
    estimate = model.estimate(np.array([verdicts.ballots.sum(axis=0), [0, 0], [50, 50]]))
    assert estimate.share[0] == pytest.approx([0.75 / 1.75, 1 / 1.75])
    assert np.isnan(estimate.share[1]).all()
    assert (estimate.low[2, 0], estimate.high[2, 0]) == pytest.approx((0.4038, 0.5962), abs=1e-4)
