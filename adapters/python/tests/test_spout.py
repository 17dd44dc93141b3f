from host import Containing, PlainTest


def until_it_speaks(child):
    while not (events := child.turn()):
        pass
    return events


class Spout(PlainTest):
    def test_it_replays_a_failure_and_finishes_only_when_all_are_acked(self):
        child = self.start("storm.spout(['a', 'b']).run()")
        self.assertEqual(child.turn() + child.turn() + child.turn(), [("emit", ["a"], 0), ("emit", ["b"], 1)])
        self.assertEqual(child.turn(acks=[1], fails=[0]) or until_it_speaks(child), [("emit", ["a"], 0)])
        self.assertEqual(child.turn(), [])
        self.assertEqual(child.turn(acks=[0]), [("finish",)] if self.batched else [])

    def test_a_replay_has_the_values_that_were_yielded(self):
        child = self.start("""
            @storm.spout
            def source(conf):
                reused = [conf["greeting"], 0]
                yield storm.Emit(reused, "pairs")
                reused[1] = 1
            source.run()""")
        first = child.turn() + child.turn()
        self.assertEqual(first, [("emit", ["hello", 0], 0, "pairs")])
        self.assertEqual(child.turn(fails=[0]) or until_it_speaks(child), first)

    def test_none_means_nothing_yet(self):
        child = self.start("storm.spout([None, 'late']).run()")
        self.assertEqual([child.turn(), child.turn()], [[], [("emit", ["late"], 0)]])

    def test_an_error_in_the_source_stops_the_run(self):
        child = self.start("def source():\n  yield 1 / 0\nstorm.spout(source).run()")
        self.assertEqual(child.turn(), self.stopped("line 3, in source", "ZeroDivisionError"))

    def test_an_item_that_cannot_be_sent_stops_the_run(self):
        child = self.start("def source():\n  yield {1}\nstorm.spout(source).run()")
        self.assertEqual(child.turn(), self.stopped("line 3, in source", "type set"))

    def test_a_source_that_is_not_iterable_stops_the_run(self):
        self.assertEqual(self.start("storm.spout(5).run()").events()[0][1], Containing("not iterable"))


class SpoutBatched(Spout):
    batched = True
