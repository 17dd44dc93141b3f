import time

import storm


@storm.bolt
def geocode(order, conf):
    time.sleep(conf["geocode.ms"] / 1000)
    return order, "Doha"


geocode.run()
