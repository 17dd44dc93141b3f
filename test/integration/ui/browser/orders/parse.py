import storm


@storm.bolt
def parse(order, note, conf):
    every = conf["parse.rejects.every"]
    if every and order % every == 0:
        raise ValueError(f"cannot read the note {note}")
    storm.log(f"order {order}: {note}")
    storm.metrics.count("orders.parsed")
    storm.metrics.histogram("note.length", len(note))
    return order, note


parse.run()
