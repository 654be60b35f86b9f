from factionwatch.streams.ingest.formats import decode_record
from factionwatch.tools.kafka.local_broker import free_port
from support import run
from support.records import ISO, TIME, lines, plain, x_v1
from support.sources import topic_records


def feed(broker, campaign_file, *arguments, **options):
    done = run(
        "feed", *arguments, "--campaign", campaign_file, "--broker", broker.address, **options
    )
    assert done.returncode == 0, done.stderr
    return done, topic_records(broker, campaign_file)


def test_every_post_arrives_once_in_few_records_without_its_label(broker, campaign_file, tmp_path):
    posts = [plain(str(number), text="word " * 40, label="Secret") for number in range(8000)]
    posts += [plain(f"large{number}", text="\x01" * 100_000) for number in range(3)]
    (tmp_path / "a.jsonl").write_bytes(lines(*posts) + b"broken\n")
    done, records = feed(
        broker, campaign_file, tmp_path / "a.jsonl", "-", stdin=lines(x_v1("9000")).decode()
    )
    ids = [event.id for record in records for event in decode_record(record.value)]
    assert sorted(ids) == sorted([*(post["id"] for post in posts), "9000"])
    assert len(records) < 40
    assert not any(b"Secret" in record.value for record in records)
    assert "Sent 8,004 events" in done.stdout
    assert "a.jsonl:8004: bad_json" in done.stderr


def test_speed_sends_posts_apart_and_oldest_first(broker, campaign_file):
    archive = f"id,author,time,text\nlate,ann,{TIME + 3600},b\nearly,ann,{ISO},a\n"
    _, records = feed(broker, campaign_file, "-", "--speed", 3600, stdin=archive)
    records.sort(key=lambda record: record.timestamp)
    assert [[e.id for e in decode_record(r.value)] for r in records] == [["early"], ["late"]]


def test_a_bad_file_is_named_before_any_wait_for_kafka(campaign_file):
    done = run(
        "feed", "absent.csv", "--campaign", campaign_file, "--broker", f"127.0.0.1:{free_port()}"
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "absent.csv" in done.stderr
