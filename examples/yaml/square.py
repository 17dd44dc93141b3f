import storm


class Square(storm.BasicBolt):
    def process(self, tup: storm.Tuple) -> None:
        (number,) = tup.values
        storm.emit([number, number**2])


Square().run()
