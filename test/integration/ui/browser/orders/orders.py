import time

import storm


class Orders(storm.Spout):
    def initialize(self, conf, context):
        self.conf = conf
        self.order = 0

    def nextTuple(self):
        if self.conf["orders.pause.ms"]:
            time.sleep(self.conf["orders.pause.ms"] / 1000)
        self.order += 1
        storm.emit([self.order, self.conf["orders.note"]], id=self.order)


Orders().run()
