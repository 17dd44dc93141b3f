import time

import storm


class Ones(storm.Spout):
    def initialize(self, conf, context):
        storm.reportError('no "more" numbers in é/x')

    def nextTuple(self):
        time.sleep(0.05)
        storm.emit([1])


Ones().run()
