"""The children of the scale benchmark: a bolt that passes its input on, and a spout with nothing to say."""

import sys

import storm


class Relay(storm.BasicBolt):
    def process(self, tup):
        storm.emit(tup.values)


{"relay": Relay, "silent": storm.Spout}[sys.argv[1]]().run()
