from host import CONTEXT, Containing, PlainTest

PAIRS = {**CONTEXT, "stream->outputfields": {"default": ["left", "right"]}}


class BatchBolt(PlainTest):
    def bolt(self, body, options="", context=CONTEXT):
        source = f"import array\n@storm.batch_bolt\ndef work(word, count):\n  {body}\nwork.run({options})"
        return self.start(source, context)

    def test_each_result_is_anchored_to_its_own_row(self):
        child = self.bolt("return [f'{each} of {len(word)}' if n else None for each, n in zip(word, count)]")
        expected = [("emit", ["a of 3"], 1), ("ack", 1), ("ack", 2), ("emit", ["c of 3"], 3), ("ack", 3)]
        self.assertEqual(child.feed(["a", 1], ["b", 0], ["c", 1]), expected)

    def test_columns_go_out_by_name_or_in_order(self):
        for result in "{'right': array.array('i', count), 'left': word}", "word, count", "zip(word, count)":
            with self.subTest(result):
                events = self.bolt(f"return {result}", context=PAIRS).feed(["a", 1], ["b", 2])
                self.assertEqual(events, [("emit", ["a", 1], 1), ("ack", 1), ("emit", ["b", 2], 2), ("ack", 2)])

    def test_a_row_may_emit_several(self):
        events = self.bolt("return [iter(each) for each in word]").feed(["ab", 1], ["", 1])
        self.assertEqual(events, [("emit", ["a"], 1), ("emit", ["b"], 1), ("ack", 1), ("ack", 2)])

    def test_emit_anchors_to_the_whole_batch_which_has_at_most_max_rows(self):
        events = self.bolt("storm.emit([sum(count)])", "max_rows=2").feed(["a", 1], ["b", 2], ["c", 4])
        self.assertEqual(events, [("emit", [3], [1, 2]), ("ack", 1), ("ack", 2), ("emit", [4], 3), ("ack", 3)])

    def test_after_an_exception_only_the_row_that_raises_alone_fails(self):
        events = self.bolt("return [6 // n for n in count]").feed(["a", 2], ["b", 0], ["c", 3])
        failure = [("error", Containing("line 5, in work", "ZeroDivisionError")), ("fail", 2)]
        self.assertEqual(events, [("emit", [3], 1), ("ack", 1), *failure, ("emit", [2], 3), ("ack", 3)])

    def test_a_result_of_the_wrong_length_is_not_emitted(self):
        events = self.bolt("return [sum(count)]").feed(["a", 1], ["b", 2])
        warning = ("log", Containing("none of them does alone", "gave [3] for a batch of 2"))
        self.assertEqual(events, [("emit", [1], 1), ("ack", 1), ("emit", [2], 2), ("ack", 2), warning])

    def test_an_unserializable_result_fails_its_row(self):
        events = self.bolt("return [n or {n} for n in count]").feed(["a", 0], ["b", 1])
        self.assertEqual(events, [("error", Containing("type set")), ("fail", 1), ("emit", [1], 2), ("ack", 2)])

    def test_streams_are_not_mixed_and_ticks_are_apart(self):
        child = self.bolt("return word", "tick=lambda: 'tick'")
        origin = {"comp": "source", "task": 1}
        child.send(
            {"id": "8", "stream": "default", "tuple": ["a", 1], **origin},
            {"id": "9", "stream": "other", "tuple": [1, "b"], **origin},
        )
        expected = [("emit", ["a"], 8), ("ack", 8), ("emit", ["b"], 9), ("ack", 9), ("emit", ["tick"], 1), ("ack", 1)]
        self.assertEqual(child.tick(), expected)


class BatchBoltBatched(BatchBolt):
    batched = True
