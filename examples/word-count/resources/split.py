"""Splits each line into lower-case words. A BasicBolt anchors its emits and acks its input by itself."""

import re

import storm

WORD = re.compile(r"[^\W\d_]+")  # A run of letters, in any alphabet.


class Split(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in WORD.findall(tup.values[0].lower()):
            storm.emit([word])


Split().run()
