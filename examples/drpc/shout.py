import storm


class Shout(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        args, return_info = tup.values
        storm.emit([f"{args.upper()}!", return_info])


Shout().run()
