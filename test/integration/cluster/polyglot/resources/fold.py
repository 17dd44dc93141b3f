#!/usr/bin/env python3
import storm
from text_unidecode import unidecode


@storm.bolt
def fold(line):
    yield from unidecode(line).lower().split()


fold.run()
