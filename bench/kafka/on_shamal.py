import storm
from enrich import enrich


@storm.bolt
def enriched(key, value):
    return key, enrich(value)


enriched.run()
