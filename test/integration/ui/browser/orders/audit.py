import storm


class Audit(storm.Bolt):
    def initialize(self, conf, context):
        self.every = conf["audit.forgets.every"]

    def process(self, tup):
        if not self.every or tup.values[0] % self.every:
            storm.ack(tup)


Audit().run()
