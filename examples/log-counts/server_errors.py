"""A filter keeps the rows for which it emits."""

import storm


class ServerErrors(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        if tup.values[0] >= 500:
            storm.emit([])


ServerErrors().run()
