"""No bytes that a broker holds may stop the worker."""

from aiokafka import TopicPartition
from hypothesis import given
from hypothesis import strategies as st

from durula.worker.kafka.private.unpacking import FetchedBytes, Unpacker
from tests.worker.raw_batches import at_offset, batch_of, empty_control_batch, send_raw

POST = b'{"text": "slm"}'
READ_COMMITTED = 1


def unpack(data, start=0, max_record_bytes=1000):
    fetched = TopicPartition("posts", 0), FetchedBytes(data), [], start
    return list(Unpacker(max_record_bytes, *fetched, None, None, True, READ_COMMITTED))


def reasons(records):
    return [record.letter and record.letter.reason for record in records]


def test_empty_control_batch_is_passed_over():
    (record,) = unpack(empty_control_batch() + at_offset(1, batch_of([(POST, [])])))
    assert (record.offset, record.value, record.letter) == (1, POST, None)


def test_batch_that_the_broker_cut_short_is_left_for_the_next_fetch():
    batch = batch_of([(POST, [])])
    assert reasons(unpack(batch + at_offset(1, batch)[:-1])) == [None]


def test_limit_counts_the_whole_record_and_drops_its_content():
    records = unpack(batch_of([(POST, [("a", b"a" * 984)]), (POST, [("a", b"a" * 985)]), (POST, [])]))
    assert reasons(records) == [None, "record_too_large", None]
    assert (records[1].value, records[1].headers) == (None, [])


@given(st.lists(st.binary(max_size=4), min_size=1, max_size=6), st.booleans(), st.integers(0, 5))
def test_header_name_of_any_bytes_costs_at_most_its_record(names, compressed, start):
    records = unpack(batch_of([(POST * 9, [(name, b"1")]) for name in names], compressed=compressed), start)
    assert [record.offset for record in records] == list(range(start, len(names)))
    for record, name in zip(records, names[start:], strict=True):
        mended = name.decode(errors="replace")
        assert (record.value, record.headers) == (POST * 9, [(mended, b"1")])
        assert bool(record.letter) == (mended.encode() != name)


@given(st.data())
def test_damage_to_a_batch_never_skips_an_offset(data):
    batch = bytearray(batch_of([(POST, [])] * 3))
    # The offset, the length and the leader's epoch are the broker's own, and outside the checksum.
    batch[data.draw(st.integers(17, len(batch) - 1))] ^= data.draw(st.integers(1, 255))
    (record,) = unpack(bytes(batch), start=1)
    assert (record.offset, record.letter.reason) == (1, "corrupt_batch")


def test_corrupt_batch_is_set_aside_with_its_place_in_the_log(faulty):
    send_raw(faulty.create_topics(1), batch_of([(POST, [])] * 2)[:-1] + b"\1")
    faulty.send_numbered(10)
    worker = faulty.start()

    assert faulty.assert_all_arrive() == 0
    assert [dict(letter.headers())["durula.origin.offset"] for letter in faulty.dead_letters(2)] == [b"0", b"1"]
    assert f"{faulty.input} partition 0 offset 0" in worker.log
