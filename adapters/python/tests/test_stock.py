from host import Containing, PlainTest

UNSERIALIZABLE = ("error", Containing("child.py", "storm.emit(", "cannot send", "[{1}]", "type set"))


class Stock(PlainTest):
    def bolt(self, base, body):
        return self.start(f"class B(storm.{base}):\n  held = []\n  def process(self, tup): {body}\nB().run()")

    def test_prints_stay_out_of_the_protocol_from_the_import_on(self):
        child = self.start("""
            import os
            print("early", flush=True)
            os.system("cat; echo subprocess")
            class B(storm.BasicBolt):
                def process(self, tup): print("end")
            B().run()""")
        self.assertEqual(child.feed(["a"]), [("ack", 1)])
        self.assertEqual(child.close(), ([("exit", 0)], "early\nsubprocess\nend\n"))

    def test_each_kind_exits_quietly_at_the_end_of_its_input(self):
        for component in "Bolt()", "BasicBolt()", "Spout()", "bolt(lambda: 0)", "batch_bolt(lambda: 0)", "spout([])":
            with self.subTest(component):
                self.assertEqual(self.start(f"storm.{component}.run()").close(), ([("exit", 0)], ""))

    def test_an_exception_fails_a_basic_bolts_input(self):
        events = self.bolt("BasicBolt", "1 / tup.values[0]").feed([0], [1])
        error = Containing("Traceback", 'child.py", line 4, in process', "ZeroDivisionError")
        self.assertEqual(events, [("error", error), ("fail", 1), ("ack", 2)])

    def test_an_exception_ends_a_spout(self):
        child = self.start("class S(storm.Spout):\n  def nextTuple(self): {}['key']\nS().run()")
        self.assertEqual(child.turn(), [("error", Containing("line 3, in nextTuple", "KeyError")), ("exit", 0)])

    def test_an_unserializable_emit_fails_that_input_alone(self):
        for base, ack in ("BasicBolt", ""), ("Bolt", "; storm.ack(tup)"):
            with self.subTest(base):
                child = self.bolt(base, f"storm.emit([tup.values[0] or {{1}}], anchors=[tup]){ack}")
                self.assertEqual(child.feed([0], [5]), [UNSERIALIZABLE, ("fail", 1), ("emit", [5], 2), ("ack", 2)])

    def test_a_value_that_holds_itself_is_unserializable(self):
        child = self.bolt("Bolt", "tup.values.append(tup.values); storm.emit(tup.values)")
        self.assertEqual(child.feed([0]), [("error", Containing("Circular reference")), ("fail", 1)])

    def test_an_input_that_is_already_acked_is_not_failed(self):
        child = self.bolt("Bolt", "storm.ack(tup); storm.emit([{1}])")
        self.assertEqual(child.feed([0]), [("ack", 1), UNSERIALIZABLE])

    def test_a_bolt_ends_if_the_emit_was_for_tuples_that_it_holds(self):
        child = self.bolt("Bolt", "self.held.append(tup); self.held[1:] and storm.emit([{1}], anchors=self.held)")
        self.assertEqual(child.feed([0], [0]), [UNSERIALIZABLE, ("fail", 2), ("exit", 1)])

    def test_a_script_may_catch_the_error_of_an_emit(self):
        child = self.bolt("BasicBolt", "\n    try: storm.emit([{1}])\n    except TypeError: storm.emit(['instead'])")
        self.assertEqual(child.feed([0]), [("emit", ["instead"], 1), ("ack", 1)])

    def test_a_script_may_assign_the_anchor(self):
        child = self.bolt("Bolt", "storm.ANCHOR_TUPLE = tup; storm.emit([storm.MODE.__name__])")
        self.assertEqual(child.feed([0]), [("emit", ["Bolt"], 1)])


class StockBatched(Stock):
    batched = True


class OwnLoop(PlainTest):
    def test_a_script_may_assign_the_mode(self):
        child = self.start("storm.initComponent(); storm.MODE = storm.Spout; storm.emit(['a'], None, 7)")
        self.assertEqual(child.events(), [("emit", ["a"], 7), ("exit", 0)])
