"""Writes down the fields of each record, but sits on one, so that its partition's commit stops there."""

import json

import storm


class Describe(storm.Bolt):
    def initialize(self, conf, context):
        self.held = str(conf["handover.held"])

    def process(self, tup):
        number = tup.values[4]
        if number != self.held:
            storm.emit([number, json.dumps(tup.values)], anchors=[tup])
            storm.ack(tup)


Describe().run()
