"""Writes a made-up sample of each stored format. Run it once for each new format version.

python tests/freeze.py
"""

import json
import shutil

import msgspec
import numpy as np

from factionwatch.models import TextClassifier
from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.primitives import codec
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.streams.ingest.packs import Batch, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.kafka.model_topic import chunked
from factionwatch.streams.state.partition import Partition
from factionwatch.streams.worker.identity import identity_of
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from support import ROOT
from support.stories import START, posts, story

folder = ROOT / "tests" / "frozen" / str(codec.FORMAT_VERSION)
folder.mkdir()
shutil.copy(CAMPAIGN_FILE, folder)
campaign = msgspec.structs.replace(load_campaign(CAMPAIGN_FILE), partitions=1)
records = story(400)
items = [item for record in records for item in decode_record(record)]
pseudonyms = Pseudonyms("frozen")
(folder / "identity").write_bytes(codec.encode(identity_of(campaign, pseudonyms)))
(folder / "posts.json").write_text(json.dumps([record.decode() for record in records[:20]]))

# The last packs are left unmerged, as they would be by a worker that is upgraded mid-stream.
partition, offset = Partition(0, campaign, pseudonyms, Featurizer(campaign), {}), 0
for start in (0, 200, 400):
    count = len(part := items[start : start + 200])
    batch = Batch(part, np.zeros(count, int), start + np.arange(count), np.full(count, START + 1e6))
    for _, pack in Packer(campaign, pseudonyms).pack(batch):
        if start < 400:
            partition.add(offset, pack)
        else:
            (folder / f"pack-{offset}").write_bytes(codec.encode(pack))
        offset += 1
for key, value in partition.ledger.writes:
    (folder / f"ledger-{key.hex()}").write_bytes(value)

small = msgspec.structs.replace(campaign.iom_nn, runs=2, hidden_units=4, vocabulary=100)
for method in ("accounts", "iom-nn", "adaptive"):
    engine = Engine(msgspec.structs.replace(campaign, method=method, iom_nn=small))
    engine.add(items)
    engine.retrain()
    ((_, chunk),) = chunked(engine.version)
    (folder / f"model-{method}").write_bytes(chunk)
    (folder / f"summary-{method}.json").write_bytes(msgspec.json.encode(engine.summary()))

labelled = posts(200)
TextClassifier().fit([p.text for p in labelled], [p.label for p in labelled]).save(
    folder / "supervised"
)
