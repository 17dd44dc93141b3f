import os

import storm


@storm.bolt
def relay(number, origin):
    yield [number, origin, os.getpid(), os.environ["MACHINE"]]


relay.run()
