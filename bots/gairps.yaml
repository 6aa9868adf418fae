description: Evolves 500 rule sets, one generation per round (Bédard-Couture and Kharma 2019)
strategy: gairps
