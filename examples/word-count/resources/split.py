"""Splits each line into lower-case words. A BasicBolt anchors its emits and acks its input by itself."""

import re
import unicodedata

import storm

# Many scripts write vowels and accents as combining marks, which `\w` leaves out.
MARKS = "".join(mark for mark in map(chr, range(0x300, 0x2000)) if unicodedata.category(mark).startswith("M"))
WORD = re.compile(rf"[^\W\d_]+(?:[{MARKS}]+[^\W\d_]*)*")


class Split(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in WORD.findall(unicodedata.normalize("NFC", tup.values[0]).lower()):
            storm.emit([word])


Split().run()
