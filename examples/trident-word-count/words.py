"""Splits a line at white space. It is an ordinary bolt, which knows nothing of batches."""

import storm


class Split(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        for word in tup.values[0].split():
            storm.emit([word])


Split().run()
