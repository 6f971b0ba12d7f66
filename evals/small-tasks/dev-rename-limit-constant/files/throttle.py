"""Fixed-window rate limiter for the public API."""

MAX_REQ = 60
WINDOW_SECONDS = 30


class Throttle:
    def __init__(self):
        self.counts = {}

    def key(self, client, now):
        return (client, int(now // WINDOW_SECONDS))

    def used(self, client, now):
        return self.counts.get(self.key(client, now), 0)

    def allow(self, client, now):
        used = self.used(client, now)
        if used >= MAX_REQ:
            return False
        self.counts[self.key(client, now)] = used + 1
        return True

    def remaining(self, client, now):
        return MAX_REQ - self.used(client, now)

    def retry_after(self, now):
        return WINDOW_SECONDS - now % WINDOW_SECONDS

    def reset(self):
        self.counts.clear()
