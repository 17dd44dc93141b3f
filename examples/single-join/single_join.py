"""Joins one cargo with one berth, by ship. A Bolt acks by hand, so it can hold a tuple until its partner comes."""

import storm

Halves = dict[str, storm.Tuple]  # By the component that sent each.


class SingleJoin(storm.Bolt):
    def __init__(self) -> None:
        # By ship: those that came since the last tick, and those that came before it.
        self.recent: dict[str, Halves] = {}
        self.old: dict[str, Halves] = {}

    def process(self, tup: storm.Tuple) -> None:
        if tup.stream == "__tick":
            self.expire()
            storm.ack(tup)
        else:
            self.join(tup)

    def join(self, tup: storm.Tuple) -> None:
        ship = tup.values[0]
        waiting = self.old if ship in self.old else self.recent
        halves = waiting.setdefault(ship, {})
        if tup.component in halves:  # A replay takes the place of its original.
            storm.fail(halves[tup.component])
        halves[tup.component] = tup
        if len(halves) == 2:
            del waiting[ship]
            cargo, berth = halves["cargoes"], halves["berths"]
            # With both as anchors, a failure downstream replays both.
            storm.emit([ship, cargo.values[1], berth.values[1]], anchors=[cargo, berth])
            storm.ack(cargo)
            storm.ack(berth)

    def expire(self) -> None:
        """Fails what has waited for a whole tick, which bounds the memory. Its spout will send it again."""
        for halves in self.old.values():
            for tup in halves.values():
                storm.fail(tup)
        self.old, self.recent = self.recent, {}


if __name__ == "__main__":
    SingleJoin().run()
