from rpsarena import Bot


class Gambler(Bot):
    def move(self, mine, theirs):
        return self.rng.choice("RRPS")
