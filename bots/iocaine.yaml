description: Iocaine Powder, with six meta-strategies per predictor and six horizons
strategy: iocaine
