from host import CONTEXT, Containing, PlainTest


class Bolt(PlainTest):
    def bolt(self, parameters, body, context=CONTEXT):
        return self.start(f"@storm.bolt\ndef work({parameters}):\n  {body}\nwork.run()", context)

    def test_a_generator_emits_each_item_anchored(self):
        child = self.bolt("word, count", "yield from [word] * count")
        expected = [("emit", ["a"], 1), ("emit", ["a"], 1), ("ack", 1), ("ack", 2)]
        self.assertEqual(child.feed(["a", 2], ["b", 0]), expected)

    def test_fields_go_by_name_in_each_stream(self):
        child = self.bolt("word", "return word")
        self.assertEqual(child.feed(["a", 1]), [("emit", ["a"], 1), ("ack", 1)])
        self.assertEqual(child.feed([1, "b"], stream="other"), [("emit", ["b"], 2), ("ack", 2)])

    def test_the_other_parameters(self):
        child = self.bolt(
            "count, conf, context, tup, *, absent=5, **rest",
            "return ([count, conf['greeting'], context['taskid'], tup.component, absent, rest],)",
        )
        self.assertEqual(child.feed(["a", 1])[0], ("emit", [[1, "hello", 2, "source", 5, {"word": "a"}]], 1))

    def test_a_field_wins_over_a_reserved_name(self):
        context = {**CONTEXT, "source->stream->fields": {"source": {"default": ["tup", "context"]}}}
        child = self.bolt("context, tup", "return context + tup", context)
        self.assertEqual(child.feed(["a", "b"])[0], ("emit", ["ba"], 1))

    def test_the_forms_of_a_result(self):
        child = self.start("""
            from collections import namedtuple
            @storm.bolt
            def work():
                yield from [0, None, (None,), ["a"], {"value": [1]}]
                for pair in (1, 2), {"right": 2, "left": 1}, namedtuple("Pair", "right left")(2, 1):
                    yield storm.Emit(pair, "pairs")
                yield storm.Emit("direct", task=4)
                storm.emit(["stock"])
            work.run()""")
        singles = [("emit", [value], 1) for value in (0, None, "a", [1])]
        pairs = [("emit", [1, 2], 1, "pairs")] * 3
        rest = [("emit", ["direct"], 1, 4), ("emit", ["stock"], 1), ("ack", 1)]
        self.assertEqual(child.feed(["a", 1]), singles + pairs + rest)

    def test_a_result_that_does_not_fit_fails_the_input_and_names_its_line(self):
        for result, reason in [
            ("[1, 2]", 'cannot send [1, 2]: the fields of the stream "default" are: value. A list or dict'),
            ("storm.Emit({'left': 1, 'rihgt': 2}, 'pairs')", "are: left, right"),
            ("storm.Emit(1, 'pears')", '"pears" is not among its streams (default, pairs)'),
            ("{1}", "type set is not JSON serializable"),
        ]:
            with self.subTest(result):
                events = self.bolt("", f"yield {result}").feed(["a", 1])
                self.assertEqual(events, [("error", Containing("line 4, in work", reason)), ("fail", 1)])

    def test_an_exception_fails_that_input_alone(self):
        events = self.bolt("count", "return 1 // count").feed(["a", 0], ["b", 1])
        error = Containing("line 4, in work", "ZeroDivisionError")
        self.assertEqual(events, [("error", error), ("fail", 1), ("emit", [1], 2), ("ack", 2)])

    def test_a_parameter_that_matches_no_field_stops_the_run_at_once(self):
        parts = ["work (", "child.py:2)", '"wrod"', 'the stream "default" of "source"', "Its fields are: word, count."]
        self.assertEqual(self.bolt("wrod", "pass").events(), self.stopped(*parts))

    def test_functions_that_cannot_be_called_by_name_stop_the_run(self):
        self.assertEqual(self.bolt("*values", "pass").events(), self.stopped('takes "values" by position'))
        self.assertEqual(self.start("async def f(): pass\nstorm.bolt(f).run()").events(), self.stopped("is async"))
        child = self.start("storm.bolt(lambda: 0).run(tick=lambda word: 0)")
        self.assertEqual(child.events(), self.stopped('"word", but can take only conf and context'))

    def test_initialize_and_tick(self):
        child = self.start("""
            seen = []
            storm.bolt(lambda word: seen.append(word)).run(
                initialize=lambda conf: seen.append(conf["greeting"]), tick=lambda: iter(seen)
            )""")
        self.assertEqual(child.feed(["a", 1]), [("ack", 1)])
        self.assertEqual(child.tick(), [("emit", ["hello"], 2), ("emit", ["a"], 2), ("ack", 2)])

    def test_a_tick_does_not_reach_the_function(self):
        self.assertEqual(self.bolt("word", "return word").tick(), [("ack", 1)])

    def test_a_host_that_names_no_fields(self):
        self.assertEqual(self.bolt("tup", "return tup.values", {}).feed([1, 2]), [("emit", [1, 2], 1), ("ack", 1)])
        self.assertEqual(self.bolt("word", "pass", {}).feed([1]), self.stopped("none that the host names"))


class BoltBatched(Bolt):
    batched = True
