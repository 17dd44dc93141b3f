"""The work that both hosts do for each record."""


def enrich(visit):
    return {**visit, "section": visit["path"].split("/")[1], "slow": visit["ms"] > 500}
