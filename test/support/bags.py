"""Reads bags with Foxglove's decoder, which shares no code with the writer's encoder."""

from collections import defaultdict

from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory


def read_bag(path):
    """Each topic's messages, through the file's index and with its checksums. The bag's times must never go back."""
    topics, times = defaultdict(list), []
    with open(path, "rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, record, message in reader.iter_decoded_messages(log_time_order=False):
            topics[channel.topic].append(message)
            times.append(record.log_time)
        assert reader.get_header().profile == "ros2"
        assert reader.get_summary().statistics.message_count == len(times)
    assert times == sorted(times)
    return dict(topics)


def ending(topics, suffix):
    (messages,) = (each for name, each in topics.items() if name.endswith(suffix))
    return messages


def milliseconds(messages):
    stamps = [each.clock if hasattr(each, "clock") else each.header.stamp for each in messages]
    return [each.sec * 1000 + each.nanosec / 1e6 for each in stamps]
