"""Human players: live games, recorded games, and bots replayed against them."""
