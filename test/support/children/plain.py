"""The least of a plain multilang client, for test children that bend the protocol."""

import collections
import json
import os
import sys

queued = collections.deque()


def write(text):
    sys.stdout.write(text)
    sys.stdout.flush()


def send(**message):
    write(json.dumps(message) + "\nend\n")


def read():
    lines = []
    while (line := sys.stdin.readline()) != "end\n":
        if not line:
            sys.exit(0)
        lines.append(line)
    return json.loads("".join(lines))


def command():
    return queued.popleft() if queued else read()


def handshake():
    setup = read()
    send(pid=os.getpid())
    return setup


def tuples():
    while True:
        message = command()
        if message["stream"] == "__heartbeat":
            send(command="sync")
        else:
            yield message


def emit(values, **fields):
    """Waits for the task ids, keeping what comes first, as the stock clients do."""
    send(command="emit", tuple=values, **fields)
    while not isinstance(reply := read(), list):
        queued.append(reply)
    return reply


def ack(message):
    send(command="ack", id=message["id"])


def echo(message):
    emit(message["tuple"], anchors=[message["id"]])
    ack(message)


def log(text):
    send(command="log", msg=text)


def first_life():
    """True in the first process that asks, and false in those that replace it."""
    try:
        os.close(os.open("first-life", os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True
