"""Emits each follower of a poster. A real one would ask a database."""

import storm

FOLLOWERS = {
    "heron": ["crab", "eel", "gull", "otter", "seal"],
    "otter": ["crab", "heron", "newt", "seal"],
    "gull": ["eel", "tern"],
    "tern": ["gull", "heron", "newt", "puffin", "seal"],
}


class Followers(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        request, poster = tup.values
        for follower in FOLLOWERS.get(poster, []):
            storm.emit([request, follower])


Followers().run()
