import sys

from enrich import enrich
from quixstreams import Application

brokers, sink = sys.argv[1:]
app = Application(
    broker_address=brokers, consumer_group=sink, auto_offset_reset="earliest", processing_guarantee="at-least-once"
)
app.dataframe(app.topic("visits")).apply(enrich).to_topic(app.topic(sink))
app.run()
